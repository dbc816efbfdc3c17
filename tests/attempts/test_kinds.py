import requests

from lti_app.files.answers import read_answers
from lti_app.files.spreadsheet import write_csv
from lti_app.models import Answer, Participant, Quiz, RevealPolicy, Terms
from lti_app.results.export import answers_table
from tests.support.drafts import lock, sweep
from tests.support.kinds import BOILING, CAPITAL, answer, edit, options, quiz_of, ticked
from tests.support.site import ICE
from tests.support.staff import mark
from tests.support.students import form_fields, rows

PRIMES = "Which of these are prime?"


def post(url, fields):
    return requests.post(url, fields, headers={"Accept": "application/json"}, timeout=60)


def save_choice(page, *texts):
    name = page.soup.select_one("choice-box input")["name"]
    fields = form_fields(page) | {name: ["", *texts], "edits": 1}
    assert post(page.url.replace("/take", "/draft"), fields).status_code == 200


def newest(site):
    """What a regrade would give each answer. None is left to a person."""
    site.work()
    return [each.latest.mark if each.latest.judged else None for each in rows(site, Answer)]


def test_a_sure_mark_is_final_and_only_a_flagged_one_waits_with_its_cause(site):
    quiz = quiz_of(site, *BOILING, hint="Below water's.", marking_notes="Kelvin is fine.")
    pages = []
    for number, text in enumerate(["78 °C", "90 °C", "78 °C or 90 °C"], 1):
        student = quiz.launch(f"student-{number}")
        assert "Kelvin" not in student.page.html and "78 °C" not in student.page.html
        url = answer(student, text).url
        site.work()
        pages.append(student.get(url))
    right, wrong, hedged = pages
    assert "2 / 2" in right.text and "Provisional" not in right.text + wrong.text
    assert "Below water's." in wrong.text and "78 °C" not in wrong.html
    assert "A guess" in hedged.text and "several possible" not in hedged.html
    assert "<mark" not in hedged.html
    assert not any("Kelvin" in page.html for page in pages)

    teacher = quiz.launch("teacher")
    flagged = rows(site, Answer)[-1]
    teacher.visit(f"/quizzes/{quiz.id}/edit")
    assert "to go" not in teacher.follow("Mark").text
    queue = teacher.follow("Mark question 1")
    for page in (queue, teacher.visit(f"/results/{flagged.attempt_id}")):
        assert "several possible answers" in page.text and "Kelvin is fine." in page.text
    mark(site, flagged.attempt_id, flagged.latest.mark)
    site.work()
    done = teacher.visit(f"/questions/{flagged.question_id}/marking")
    assert "leave no room for doubt" in done.text and "at random" not in done.text
    assert "will look" not in student.get(url).text


def test_confirming_a_suggestion_ends_the_doubt_that_a_student_has_seen(site):
    quiz = quiz_of(site, "Complete the table.", "76-80")
    student = quiz.launch("student-1")
    url = answer(student, "78").url
    site.work()
    assert "A guess 2 / 2" in student.get(url).text
    edit(quiz, kind="number")
    site.work()
    page = student.get(url)
    assert "Correct." in page.text and "guess" not in page.text and "Provisional" not in page.text


def test_a_change_of_kind_moves_a_seen_grade_only_through_a_regrade(site):
    quiz = quiz_of(site, "Spell the capital of France.", "Paris", kind="exact", exact_case=True)
    student = quiz.launch("student-1")
    url = answer(student, "PARIS").url
    site.work()
    student.get(url)
    student.follow("Ask for another look")
    student.submit("Send request", {"message": "My keyboard stuck."})

    edit(quiz, marking_notes="Shouting is allowed.", **options("Lyon", "*Paris"))
    site.work()
    assert quiz.score("student-1") == 0
    teacher = quiz.launch("teacher")
    assert "Shouting is allowed." in teacher.follow("Appeals").text
    teacher.follow("Results")
    teacher.follow("Preview the regrade")
    teacher.submit("Apply all")
    site.work()
    assert quiz.score("student-1") == 2


def test_several_options_are_saved_submitted_at_the_lock_and_carried_on_with(site):
    quiz = quiz_of(site, PRIMES, **options("*2", "*3", "4", "9", choice_several=True))
    student = quiz.launch("student-1")
    assert "You have not answered question 1" in student.submit("Submit answers").text
    save_choice(quiz.launch("student-1").page, "2", "4")
    assert ticked(quiz.launch("student-1").page) == ["2", "4"]
    lock(quiz)
    assert sweep(site) == ["2\n4"]

    with site.database.begin() as session:
        session.get_one(Quiz, quiz.id).terms = Terms(attempts=1)
    student = quiz.launch("student-1")
    assert "carry on" in student.page.text and ticked(student.page) == ["2", "4"]
    answer(student, "2", "3")
    site.work()
    assert quiz.score("student-1") == 2


def test_the_page_does_not_tell_which_option_is_right_until_references_may_be_shown(site):
    typed = options("Lyon", "*Paris", option_feedback=["Too far south.", "Well done."])
    quiz = quiz_of(site, CAPITAL, **typed)
    student = quiz.launch("student-1")
    lyon, paris = student.page.soup.select("choice-box label:not([hidden])")
    assert str(lyon).replace("Lyon", "Paris") == str(paris)
    assert "south" not in student.page.html and student.page.html.count("Paris") == 2
    url = answer(student, "Lyon").url
    site.work()
    page = student.get(url)
    assert "Too far south." in page.text
    assert "Paris" not in page.html and "Well done" not in page.html
    with site.database.begin() as session:
        session.get_one(Quiz, quiz.id).reveal = RevealPolicy.WITH_FEEDBACK
    page = student.get(url)
    assert "A full answer Paris" in page.text and "What was missing" not in page.text


def test_a_reworded_option_keeps_its_answers_drafts_and_follows_a_corrected_key(site):
    quiz = quiz_of(site, CAPITAL, **options("Pairs", "*Lyon", "Nice"))
    for number, text in enumerate(["Pairs", "Lyon", "Nice"], 1):
        answer(quiz.launch(f"student-{number}"), text)
    save_choice(quiz.launch("student-4").page, "Pairs")
    assert newest(site) == [0, 1, 0]

    edit(quiz, **options("Paris", "*Lyon"))
    assert newest(site) == [0, 1, 0]
    edit(quiz, **options("Lyon", "*Paris"))
    late = quiz.launch("student-4")
    assert "changed this question's options" in late.page.text and ticked(late.page) == ["Pairs"]
    late.submit("Submit answers")
    assert newest(site) == [1, 0, 0, 1]
    # These grades are in the gradebook, so they wait for a regrade.
    assert [each.grade for each in rows(site, Answer)] == [0, 1, 0, 1]

    teacher = quiz.launch("teacher")
    insight = teacher.visit(f"/quizzes/{quiz.id}/insight").text
    assert "Pairs Since changed Chosen by 2 students" in insight


def test_nobody_loses_marks_for_an_option_that_they_were_not_offered(site):
    quiz = quiz_of(site, PRIMES, **options("*2", "*3", "4", "9", choice_several=True))
    answer(quiz.launch("student-1"), "2", "3")
    answer(quiz.launch("student-2"), "9")
    edit(quiz, **options("*2", "*3", "4", "9", "*5"))
    assert newest(site) == [1, 0]

    # Is 19 a new option, or was 9 a slip? And one text cannot have two marks.
    edit(quiz, **options("*2", "*3", "4", "*19", "*5"))
    answer(quiz.launch("student-3"), "2", "3")
    site.work()
    site.skip_waiting()
    assert newest(site) == [None, None, None]
    first, second, _ = rows(site, Answer)
    assert (first.grade, second.grade) == (1, 0) and "options have changed" in first.latest.cause


def test_typed_work_outlives_a_change_of_kind(site):
    quiz = site.place_quiz(ICE)
    answer(quiz.launch("student-1"), "It is less dense than water.")
    student = quiz.launch("student-2")
    fields = form_fields(student.page, "Air is\ntrapped") | {"edits": 1}
    post(student.page.url.replace("/take", "/draft"), fields)
    site.work()
    grade = rows(site, Answer)[0].grade

    edit(quiz, **options("*Density", "Magic"))
    assert newest(site) == [None] and rows(site, Answer)[0].grade == grade
    student = quiz.launch("student-2")
    student.submit("Submit answers")
    assert rows(site, Answer)[1].text == "Air is\ntrapped"


def test_a_reading_says_nothing_of_the_reference_and_is_only_for_an_open_quiz(site):
    quiz, other = quiz_of(site, *BOILING), quiz_of(site, *BOILING)
    student = quiz.launch("student-1")

    def read(text, path="/questions/1/reading"):
        url = f"{site.url}/l/{student.key}{path}"
        return post(url, {"launch_token": student.token, "text": text})

    assert student.page.soup.select_one("answer-reading")["data-url"].endswith("/1/reading")
    for text in ("78 °C", "90 °C", "3 kg"):
        assert read(text).json() == {"reading": f"Read as {text}"}
    assert read("").json() == {"reading": ""}
    assert "too long" in read("1 + " * 200).json()["reading"]
    assert read("1", f"/questions/{other.id}/reading").status_code == 404
    assert read("1", "/questions/1/preview-reading").status_code == 403
    lock(quiz)
    assert read("78").status_code == 409

    teacher = quiz.launch("teacher")
    box = teacher.visit(f"/quizzes/{quiz.id}/preview").soup.select_one("answer-reading")
    reply = post(site.url + box["data-url"], {"launch_token": teacher.token, "text": "1.5 km"})
    assert reply.json() == {"reading": "Read as 1.5 km"}
    assert len(rows(site, Participant)) == 1


def test_an_exported_choice_reads_back_as_one(site):
    typed = options("*2", "*3", "4", choice_several=True, marking_notes="1 is not.")
    quiz = quiz_of(site, PRIMES, **typed)
    answer(quiz.launch("student-1"), "2")
    with site.database() as session:
        table = [*answers_table(session, session.get_one(Quiz, quiz.id))]
    [row] = read_answers(write_csv(table), "answers.csv")[1]
    assert row.question.prompt == f"{PRIMES}\n(a) 2\n(b) 3\n(c) 4"
    assert (row.question.answer_kind, row.question.marking_notes) == ("choice", "1 is not.")
