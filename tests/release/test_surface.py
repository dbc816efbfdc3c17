"""A program written against a release keeps working."""

import inspect
import json
import pkgutil
import shlex
import subprocess
import sys

import click
import pytest

import grader
from grader.ideas import suggest_ideas
from lti_app.cli import main
from tests.support.site import ICE
from tests.support.strict_course import MARKED, as_table

URLS = " ".join(f"--{name}-url https://lms.example/{name}" for name in ("auth", "token", "jwks"))
# In order, on the release's own database.
SCRIPT = """
restore {backup}
migrate
prepare
doctor database --queue grading
backup {out}/backup
platform invite --note Trial
platform add --issuer https://lms.example --client-id 7 --deployment-id 1 {urls}
platform add --issuer https://lms.example --client-id 8 --any-deployment {urls}
platform list
keys rotate
keys replace --yes
admin add robin
admin list
admin courses
admin queues
admin deliveries
admin resend 1
admin invitations
admin withdraw 1
admin audit --limit 3
admin remove robin
model list 1
model report 1 1 --json
model export 1 1 --out {out}/model.zip
model rollback 1
model activate 1 1 --insist
model settings 1 --teachers --inherited --every 50
model upload 1 {marks}
model upload 1 {notes} --material
model uploads 1 --remove 2
model retrain 1 --queue
model cancel 1
model import 1 {release}/course-model.zip --queue
student find Acorn
student export {student}
student erase {student} --yes
train {marks} --out {out}/trained
grade {marks} --model {release}/trained --marks {marks} --out {out}/graded.xlsx
check-questions {questions}
"""
# These ask, run until stopped, or need data or a second LMS. Other tests run them.
ONLY_PARSED = """
admin add robin --ask
benchmark cases --data {out} --cache {out}/c --word-vectors {marks} --forest-runs 1 --plot {out}/p
demo --check --manner moodle
platform link 2 1
scheduler
serve --host 127.0.0.1 --port 8000
train {marks} --out {out}/scratch --from-scratch
web --host 127.0.0.1 --port 8000 --processes 2
worker --queue grading --processes 2
"""


def test_the_scripts_use_every_command_and_flag(recorded):
    lines = (SCRIPT + ONLY_PARSED).replace("{urls}", URLS)
    for command, flags in recorded("surface.json")["commands"].items():
        uses = [line for line in lines.splitlines() if f"{line} ".startswith(f"{command} ")]
        assert uses and set(flags) <= set(" ".join(uses).split()), command


def test_every_command_and_flag_still_works(shortmark, release, backup, tmp_path):
    (marks := tmp_path / "marks.csv").write_bytes(as_table())
    (notes := tmp_path / "notes.txt").write_text(ICE[1])
    (questions := tmp_path / "q.csv").write_text(f"question,answer,passage\n{ICE[0]},Air,Air")
    values = {"backup": backup, "marks": marks, "notes": notes, "out": tmp_path}
    values |= {"release": release, "questions": questions, "student": 2, "urls": URLS}

    for line in SCRIPT.format(**values).strip().splitlines():
        result = shortmark(*shlex.split(line))
        assert result.exit_code == 0, (line, result.output)
        if line.startswith("student export"):
            assert json.loads(result.stdout)["quizzes"][0]["attempts"]

    for line in ONLY_PARSED.format(**values).strip().splitlines():
        command, words = main, shlex.split(line)
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        assert command.make_context(line, words).args == []


def test_every_public_name_takes_the_same_arguments(recorded):
    surface = recorded("surface.json")
    assert all(hasattr(grader, name) for name in surface["names"])
    for name, members in surface["members"].items():
        assert {each: getattr(grader, name)[each].value for each in members} == members
    for name, then in surface["parameters"].items():
        now = [
            f"{each.name}{'' if each.default is each.empty else '='}"
            for each in inspect.signature(pkgutil.resolve_name(name)).parameters.values()
        ]
        assert now[: len(then)] == then, name
        assert all(added.endswith("=") for added in now[len(then) :]), name


class Cache(dict):
    put = dict.__setitem__


def test_a_program_that_uses_the_whole_library_still_runs(tmp_path):
    cache, progress = Cache(), []
    model = grader.train(MARKED, cache=cache, progress=lambda *done: progress.append(done))
    model.save(tmp_path)
    assert cache and progress[-1] == (len(MARKED), len(MARKED))
    assert grader.Model.load(tmp_path).version == model.version != grader.Model.base().version
    with pytest.raises(grader.ModelError):
        grader.Model.load(tmp_path / "none")

    wrong = grader.WrongAnswer("Ice is heavier.", "Weigh it.")
    question = grader.Question(ICE[0], (ICE[1],), (grader.Idea(ICE[1], 1),), (wrong,), 0.5, 0.0)
    marks = [grader.MarkedAnswer(question, "It has air", 0, grader.Label.IRRELEVANT)]
    answers = [ICE[1], "Ice is heavier.", "x" * (grader.MAX_TEXT_LENGTH + 1)]
    marker = grader.Grader(model, cache)
    right, mistaken, too_long = marker.assess(question, answers, marks)
    assert (right.mark, right.label, right.needs_review) == (1, grader.Label.CORRECT, False)
    assert right.findings[0].verdict is grader.Verdict.FOUND
    assert (mistaken.mark, "Weigh it." in mistaken.feedback) == (0, True)
    assert (too_long.judged, too_long.reasons) == (False, (grader.Reason.ERROR,))
    assert len(marker.worth_marking(question, answers, marks)) == len(answers)
    assert len(set(marker.group(question, answers))) == len(answers)
    assert len(suggest_ideas("Oxygen, nitrogen and argon")) == 3


def test_the_encoders_can_still_be_prepared_as_a_module():
    assert subprocess.run([sys.executable, "-m", "grader.prepare"]).returncode == 0


def test_each_stable_route_is_still_there(web_app):
    lti = {f"/lti/{name}" for name in ("login", "launch", "jwks", "register", "canvas.json")}
    routes = {rule.rule.rstrip("/") for rule in web_app.url_map.iter_rules()}
    assert lti | {"/healthz", "/readyz", "/metrics", "/admin"} <= routes
