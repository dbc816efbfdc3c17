"""Two markers on one answer: nothing that either gave or typed is lost."""

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from lti_app.models import Answer, PulledOut
from tests.marking.classes import UNSURE, Said, marks, open_answer, seed, shown, start_marking
from tests.marking.keys import open_in_browser, press
from tests.support.browser import check_page
from tests.support.site import ICE
from tests.support.students import rows

TEN_POINTS = (*ICE[:2], 10)
THEIRS = (0.5, "Say why.", "Asa Assistant")


def given(site, answer_id):
    with site.database() as session:
        mark = session.scalars(select(Answer).filter_by(id=answer_id)).one().mark
        return mark and (mark.share, mark.comment, mark.marker.name)


def mark_behind(quiz, answer_id, user_id="assistant", **fields):
    fields = {"points": "5", "comment": "Say why.", **fields}
    assert open_answer(quiz, answer_id, user_id).submit("Give", fields).status == 200


def test_after_a_clash_enter_keeps_the_colleagues_mark_and_comment(site, page):
    quiz = site.place_quiz(TEN_POINTS)
    first, _, second = seed(quiz, *(Said(f"air {n}", 1, UNSURE) for n in range(3)))
    open_in_browser(page, quiz, first)

    mark_behind(quiz, first)
    press(page, page, "f")
    expect(page.get_by_role("alert")).to_contain_text("Their mark stands")
    press(page, page, "Enter")
    assert given(site, first) == THEIRS

    expect(page.locator("#shown .answer")).to_have_text("air 2")
    page.keyboard.type("cWell put.")
    page.get_by_label("Other").fill("8")
    mark_behind(quiz, second)
    press(page, page, "Enter")
    expect(page.get_by_label("Comment C")).to_have_value("Well put.")
    expect(page.get_by_role("button", name="Replace with your 8")).to_be_visible()
    check_page(page, "marking-clash")
    press(page, page, "Enter")
    assert given(site, second) == THEIRS
    expect(page.get_by_role("status").first).to_contain_text("not added: “Well put.”")

    # Back at it, the refused comment is on offer, and Enter still keeps theirs.
    page.go_back()
    expect(page.locator("#unsaved")).to_contain_text("Well put.")
    expect(page.get_by_label("Comment C")).to_have_value("Say why.")
    check_page(page, "marking-unsaved")
    page.get_by_role("button", name="Put back what you typed").click()
    expect(page.get_by_label("Comment C")).to_have_value("Well put.")


def test_a_typed_comment_outlives_a_reload_a_skip_and_an_undo(site, page):
    quiz = site.place_quiz(TEN_POINTS)
    first, _ = seed(quiz, Said("air", 1, UNSURE), Said("cold", 1, UNSURE))
    open_in_browser(page, quiz, first)
    comment = page.get_by_label("Comment C")
    page.keyboard.type("cThink of density.")
    page.reload()
    expect(comment).to_have_value("Think of density.")
    press(page, page, "s")
    expect(comment).to_have_value("")
    press(page, page, "b")
    expect(comment).to_have_value("Think of density.")

    press(page, page, "0")
    assert given(site, first) == (0, "Think of density.", "Tess Teacher")
    press(page, page, "u")
    assert marks(site) == {}
    expect(comment).to_have_value("Think of density.")


@pytest.mark.parametrize(
    ("typed", "button", "outcome"),
    [
        ("Well put.", "Keep 5", THEIRS),
        ("Well put.", "Replace with your 8", (0.8, "Well put.", "Tess Teacher")),
        ("", "Replace with your 8", (0.8, "Say why.", "Tess Teacher")),
        ("Well put.", "add your comment", (0.5, "Say why.\nWell put.", "Tess Teacher")),
    ],
)
def test_each_way_out_of_a_clash_does_what_it_says_even_after_a_slip(site, typed, button, outcome):
    quiz = site.place_quiz(TEN_POINTS)
    [answer] = seed(quiz, Said("air", 1, UNSURE))
    teacher = start_marking(quiz)
    mark_behind(quiz, answer)
    assert teacher.submit("Give", {"points": "8", "comment": typed}).status == 409
    assert teacher.submit("Give", {"points": "88"}).status == 400
    teacher.submit(button)
    assert given(site, answer) == outcome


def test_an_assistant_who_may_not_replace_the_mark_still_has_their_comment(site):
    quiz = site.place_quiz(TEN_POINTS)
    [answer] = seed(quiz, Said("air", 1, UNSURE))
    assistant = start_marking(quiz, "assistant")
    mark_behind(quiz, answer, "teacher")
    page = assistant.submit("Give 10 points", {"comment": "Well put."})
    assert "Well put." in page.text
    assert "Replace" not in page.text
    assistant.submit("Keep 5")
    assert given(site, answer) == (0.5, "Say why.", "Tess Teacher")


@pytest.mark.parametrize("clashed", [0, 1])
def test_a_clash_on_one_wording_shows_which_and_leaves_the_rest_to_mark(site, clashed):
    quiz = site.place_quiz(TEN_POINTS)
    texts = ["air", "Air", "AIR"]
    ids = seed(quiz, *(Said(text, 1, UNSURE, group=1) for text in texts))
    assistant = open_answer(quiz, ids[0], "assistant")
    teacher = open_answer(quiz, ids[clashed], query="?alone=1")
    teacher.submit("Give 5 points", {"comment": "Say why."})

    ticked = {"included": [str(each) for each in ids[:2]], "comment": "Well put."}
    page = assistant.submit("Give 10 points", ticked)
    assert shown(assistant) == texts
    assert [each.text for each in page.soup.select("#verdict q")] == [texts[clashed]]
    assistant.submit("Give your 10 to the rest only")
    assert given(site, ids[clashed]) == (0.5, "Say why.", "Tess Teacher")
    assert given(site, ids[1 - clashed]) == (1, "Well put.", "Asa Assistant")
    assert (given(site, ids[2]), len(rows(site, PulledOut))) == (None, 1)


def test_a_second_tab_does_not_erase_ones_own_comment_and_a_repeated_post_is_no_clash(site):
    quiz = site.place_quiz(TEN_POINTS)
    [answer] = seed(quiz, Said("air", 1, UNSURE))
    stale, repeating = open_answer(quiz, answer), open_answer(quiz, answer)
    mark_behind(quiz, answer, "teacher")
    assert repeating.submit("Give 5 points", {"comment": "Say why."}).status == 200
    assert "You marked this answer on another page" in stale.submit("Accept").text
    stale.submit("Keep 5")
    assert given(site, answer) == (0.5, "Say why.", "Tess Teacher")
