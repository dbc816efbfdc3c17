from tests.marking.classes import UNSURE, Said, marks, open_answer, seed, start_marking


def notice(page):
    return page.soup.select_one(".notice[role=status]").text


def test_undoing_a_mark_that_was_replaced_says_whose_mark_stands(site):
    quiz = site.place_quiz()
    [answer] = seed(quiz, Said("air", 0, UNSURE))
    assistant = start_marking(quiz, "assistant")
    assistant.submit("Give 1 point")
    open_answer(quiz, answer).submit("Give 2 points")

    assert notice(assistant.submit("Undo")) == (
        "That mark had already been replaced, so no grade has changed. "
        "This answer has Tess Teacher's mark of 2 / 2."
    )
    assert marks(site) == {answer: 1}


def test_undoing_a_groups_mark_says_where_it_had_been_replaced(site):
    quiz = site.place_quiz()
    first, _ = seed(quiz, Said("air", 0, UNSURE, group=1), Said("Air", 0, UNSURE, group=1))
    assistant = start_marking(quiz, "assistant")
    assistant.submit("Give 1 point")
    open_answer(quiz, first, query="?alone=1").submit("Give 2 points")

    assert "undone only on 1 other answer" in notice(assistant.submit("Undo"))
    assert marks(site) == {first: 1}


def test_undoing_says_which_mark_is_back_and_a_second_undo_changes_nothing(site):
    quiz = site.place_quiz()
    [answer] = seed(quiz, Said("air", 0, UNSURE))
    for button in ("Give 1 point", "Give 2 points"):
        open_answer(quiz, answer).submit(button)
    one_tab, another = open_answer(quiz, answer), open_answer(quiz, answer)

    stands = "This answer has your mark of 1 / 2."
    assert notice(one_tab.submit("Undo")) == f"The mark is undone. {stands}"
    assert notice(another.submit("Undo")) == f"That mark had already been undone. {stands}"
    assert marks(site) == {answer: 0.5}
