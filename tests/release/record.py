"""Records what a release stores and offers, for the tests beside this file. See README.md."""

import inspect
import json
import lzma
import os
from enum import Enum
from pathlib import Path

import click
from sqlalchemy import select

import grader
from grader.ideas import suggest_ideas
from lti_app.cli import main
from lti_app.grades.totals import gradebook_total
from lti_app.models import Answer, Participant, ReleasePolicy
from tests.support import imports, strict_course
from tests.support.site import ICE, LEAVES
from tests.support.staff import mark
from tests.support.students import form_fields

OUT = Path(os.environ["RECORD_INTO"])
NEW_ANSWERS = [
    (ICE, "Water in its solid form has the lower density."),
    (ICE, "Ice is heavier than water."),
    (ICE, "There are bubbles of air in it."),
    (LEAVES, "Chlorophyll makes them so, by reflecting green light."),
    (LEAVES, "They absorb green light."),
    (strict_course.BOILING, strict_course.UNMARKED_ANSWER),
    (strict_course.BOILING, "The water gets hot."),
    (strict_course.BOILING, "The lid is loose."),
]


def write_json(name, value):
    (OUT / name).write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def test_record_a_database(site, servers, shortmark, tmp_path):
    def run(*arguments):
        result = shortmark(*arguments)
        assert result.exit_code == 0, result.output
        return result.stdout

    quiz = strict_course.answered_quiz(site)
    site.work()
    strict_course.mark_all(site, quiz)
    mark(site, quiz.attempts[0], 1, comment="Well put, Ada: “less dense”.")
    for student_id in ("student-8", "student-9"):
        student = quiz.launch(student_id)
        student.follow("Ask for another look")
        student.submit("Send request", {"message": "I meant that it is pushed up."})
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/appeals")
    teacher.submit("Send reply", {"reply": "Partly so.", "points": "0.5"})
    strict_course.request_retraining(site)
    site.work()
    strict_course.activate(site, 1)

    held = strict_course.next_quiz(site, release=ReleasePolicy.AFTER_REVIEW)
    student = held.launch("student-3")
    fields = form_fields(student.page, "Because the wat") | {"edits": 1}
    assert student.send(f"/quizzes/{held.id}/draft", **fields).status < 300

    importer = imports.Importer(site)
    report = imports.moodle_report(
        (imports.ADA, imports.march(2), "It is less dense.", "-"),
        (imports.BEN, imports.march(2), "It is cold.", "-"),
        (imports.STRANGER, imports.march(3), "Lower density.", "-"),
    )
    importer.run(report, imports.ICE_ONLY)
    site.work()
    importer.release("Ada Acorn")
    site.work()

    kind = "postgresql" if servers else "sqlite"
    run("backup", tmp_path / "backup")
    (OUT / f"{kind}.backup.xz").write_bytes(lzma.compress((tmp_path / "backup").read_bytes()))
    with site.database() as session:
        totals = {each.id: gradebook_total(each) for each in session.scalars(select(Participant))}
        grades = {
            "sample_secret": (site.settings.home / "secret.key").read_text(),
            "answers": {each.id: each.grade for each in session.scalars(select(Answer))},
            "gradebook": {key: each and each.earned for key, each in totals.items()},
        }
    write_json(f"{kind}.grades.json", grades)
    if not servers:
        (OUT / "course-model.zip").unlink(missing_ok=True)
        run("model", "export", 1, 1, "--out", OUT / "course-model.zip")


def test_record_models():
    from grader.courses.model import CourseModel

    exported = CourseModel.from_bytes((OUT / "course-model.zip").read_bytes(), "exported")
    models = {"course-model.zip": exported.model}
    for name, from_scratch in [("trained", False), ("from-scratch", True)]:
        models[name] = grader.train(strict_course.MARKED, from_scratch=from_scratch)
        models[name].save(OUT / name)

    def marked_by(model, question, answer):
        (said,) = grader.Grader(model).assess(grader.Question(question[0], question[1:2]), [answer])
        return [*question[:2], answer, said.mark, said.expected_mark]

    write_json(
        "marks.json",
        {
            name: {
                "version": model.version,
                "marks": [marked_by(model, *pair) for pair in NEW_ANSWERS],
            }
            for name, model in models.items()
        },
    )


def test_record_the_public_surface():
    def commands(command, path):
        if isinstance(command, click.Group):
            for name in command.list_commands(None):
                yield from commands(command.get_command(None, name), [*path, name])
        else:
            options = [each for each in command.params if isinstance(each, click.Option)]
            yield " ".join(path), [flag for each in options for flag in each.opts]

    def parameters(function):
        return [
            f"{each.name}{'' if each.default is each.empty else '='}"
            for each in inspect.signature(function).parameters.values()
        ]

    public = {name: getattr(grader, name) for name in grader.__all__}
    enums = {name: each for name, each in public.items() if isinstance(each, type(Enum))}
    callables = {f"grader:{name}": each for name, each in public.items() if name not in enums}
    del callables["grader:MAX_TEXT_LENGTH"], callables["grader:ModelError"]
    del callables["grader:Cache"], callables["grader:Model"]
    for name in ("assess", "worth_marking", "group"):
        callables[f"grader:Grader.{name}"] = getattr(grader.Grader, name)
    for name in ("base", "load", "save"):
        callables[f"grader:Model.{name}"] = getattr(grader.Model, name)
    callables["grader.ideas:suggest_ideas"] = suggest_ideas
    surface = {
        "names": grader.__all__,
        "members": {name: {each.name: each.value for each in enum} for name, enum in enums.items()},
        "parameters": {name: parameters(each) for name, each in callables.items()},
        "commands": dict(commands(main, [])),
    }
    write_json("surface.json", surface)
