"""The whole product as separate processes: gunicorn, Celery workers and the scheduler."""

import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from sqlalchemy import func, select, update

from lti_app.core.clock import now
from lti_app.models import Answer, Assessment
from tests.support.browser import open_tool
from tests.support.site import ICE, LEAVES, wait_until


def test_a_teacher_sets_a_quiz_and_a_students_mark_reaches_the_gradebook(deployed_site, page):
    lms = deployed_site.lms
    tool = open_tool(page, lms.add_quiz_url("teacher"))
    tool.locator("[name=title]").fill("Water")
    tool.locator("[name=prompt]").fill(ICE[0])
    tool.locator("[name=reference]").first.fill(ICE[1])
    tool.locator("[name=points]").fill("4")
    tool.get_by_role("button", name="Save and place").click()
    page.wait_for_url(lms.course_url("teacher"))
    (activity,) = lms.activities()
    assert (activity.title, activity.points) == ("Water", 4)

    tool = open_tool(page, lms.activity_url(activity.id, "student-1"))
    tool.locator("textarea[name^=answer-]").fill("Because ice is less dense than liquid water.")
    tool.evaluate("window.neverReloaded = true")
    tool.get_by_role("button", name="Submit answers").dblclick()
    expect(tool.locator(".outcome")).to_contain_text("4 out of 4")
    expect(tool.locator(".answer mark.found").first).to_contain_text("dense")
    expect(tool.locator(".outcome")).to_contain_text("This score was sent to the gradebook")
    assert tool.evaluate("window.neverReloaded")

    tool = open_tool(page, lms.activity_url(activity.id, "teacher"))
    tool.get_by_role("link", name="Ada Acorn").click()
    tool.locator("[name=points]").fill("3")
    tool.get_by_role("button", name="Save mark").click()
    assert lms.wait_for_grade(activity.id, "student-1", 3, timeout=120).attempts == 1
    page.goto(lms.gradebook_url("student-1"))
    expect(page.get_by_role("row", name="Ada Acorn")).to_contain_text("3")

    log = deployed_site.deployment.log.read_text()
    messages = [json.loads(line)["message"] for line in log.splitlines() if line.startswith("{")]
    assert any(message.startswith("Assessed 1 answers") for message in messages)
    for private in ("less dense", "Acorn", "Tess", "eyJ"):
        assert private not in log


@pytest.mark.long
def test_a_worker_killed_while_grading_leaves_one_right_score(deployed_site):
    site = deployed_site
    quiz = site.place_quiz(ICE, LEAVES)
    # Long enough that the worker is still at it when it is killed.
    rambling = " ".join(f"My bicycle number {n} has a flat tyre." for n in range(100))
    quiz.submit("student-1", rambling, LEAVES[1])

    def first_answer():
        with site.database() as session:
            return session.scalars(select(Answer).order_by(Answer.id)).first()

    wait_until(lambda: first_answer().grading_tries, "a worker takes the answer")
    graders = [name for name in site.deployment.programs if name.startswith("grading")]
    for name in graders:
        site.deployment.kill(name)
    assert first_answer().assessment is None

    with site.database.begin() as session:
        # As if the dead worker's lease had run out.
        session.execute(update(Answer).filter_by(assessment_id=None).values(grading_due_at=now()))
    site.deployment.start("grading")
    site.lms.wait_for_grade(quiz.activity.id, "student-1", timeout=180)
    with site.database() as session:
        assert session.scalar(select(func.count(Assessment.id))) == 2
        long, right = session.scalars(select(Answer).order_by(Answer.id))
    assert right.grade == 1
    sent = [score.body["scoreGiven"] for score in site.lms.received_scores()]
    assert sent == [long.grade * ICE[2] + LEAVES[2]]


def test_the_web_process_loads_nothing_heavy(environment):
    heavy = {"torch", "onnxruntime", "nltk", "spacy", "sklearn", "gensim", "transformers"}
    code = f"import sys, lti_app.wsgi; print(sorted({heavy!r} & set(sys.modules)))"
    run = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )
    assert run.stdout == "[]\n", run.stderr
