"""`shortmark demo`: the tool and a practice LMS, in a scratch folder that no other command uses."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from sqlalchemy import select

from lti_app.cli.installation import set_up
from lti_app.cli.processes import Supervisor, claim_port
from lti_app.cli.programs import Program, all_workers, web_program
from lti_app.cli.serving import prepare
from lti_app.core.errors import Refusal
from lti_app.core.settings import DEFAULT_PORT, Settings
from lti_app.db.actor import Actor
from lti_app.db.database import Database
from lti_app.grades.totals import total_of
from lti_app.lti.platforms import add_platform
from lti_app.models import Attempt, Launch
from lti_app.practice.control_client import Control
from lti_app.practice.sample import Question, Sample, load_sample
from lti_app.practice.visitor import Visitor
from lti_app.quizzes.operations import create_quiz
from lti_app.quizzes.questions import add_question
from lti_app.quizzes.values import QuestionValues

HOST = "127.0.0.1"
CHECK_SECONDS = 180
# All else is left out, so that the practice LMS is never trusted by a real database.
_KEPT_SETTINGS = {"SHORTMARK_CACHE", "SHORTMARK_ENCODERS"}


@click.command()
@click.option("--check", is_flag=True, help="Play one student through, print the score and exit.")
@click.option(
    "--manner", type=click.Choice(["canvas", "moodle"]), default="canvas", show_default=True
)
@click.pass_context
def demo(context: click.Context, check: bool, manner: str) -> None:
    """Try Shortmark with a practice LMS. Nothing is kept afterwards."""
    context.invoke(prepare)
    lms_port, port = _two_ports(() if check else (DEFAULT_PORT, DEFAULT_PORT + 1))
    lms = Control(f"http://{HOST}:{lms_port}")
    lms_options = [f"--port={lms_port}", f"--manner={manner}", f"--base-url={lms.base_url}"]
    programs = [
        Program("practice LMS", ["lti_app.practice", *lms_options]),
        web_program(HOST, port),
    ]
    with TemporaryDirectory(prefix="shortmark-demo-") as home:
        environment = _environment(Path(home), port)
        settings = Settings.from_environment(environment)
        database = set_up(settings)
        with Supervisor([*programs, *all_workers(settings)], environment) as supervisor:
            supervisor.wait_for(settings.url("/readyz"))
            supervisor.wait_for(lms.base_url)
            sample = load_sample()
            _install(database, settings, lms)
            activity_id = _place(database, lms, sample.title, sample.questions, "coursework")
            if check:
                _check(database, lms, activity_id, sample)
                return
            _place(database, lms, sample.practice_title, sample.practice_questions, "practice")
            with click.progressbar(
                sample.answers.items(), label="A class is answering", file=sys.stderr
            ) as students:
                for student, answers in students:
                    _answer(lms, activity_id, student, answers)
            click.echo(f"\nOpen {lms.base_url} to try Shortmark. Press Ctrl-C to stop.")
            supervisor.watch()
    if check:
        raise click.Abort


def _two_ports(preferred: Sequence[int]) -> list[int]:
    ports: list[int] = []
    wishes = iter(preferred)
    while len(ports) < 2:
        try:
            port = claim_port(HOST, next(wishes, 0))
        except Refusal:
            port = claim_port(HOST, 0)
        if port not in ports:
            ports.append(port)
    return ports


def _environment(home: Path, port: int) -> dict[str, str]:
    return {
        **{k: v for k, v in os.environ.items() if k in _KEPT_SETTINGS or "SHORTMARK_" not in k},
        "SHORTMARK_HOME": str(home),
        "SHORTMARK_BASE_URL": f"http://{HOST}:{port}",
        "SHORTMARK_LOG_LEVEL": "WARNING",
        "no_proxy": HOST,
    }


def _install(database: Database, settings: Settings, lms: Control) -> None:
    url = settings.url
    tool = lms.register_tool(url("/lti/login"), [url("/lti/launch")], url("/lti/jwks"))
    with database.begin() as session:
        add_platform(
            session,
            issuer=tool.issuer,
            client_id=tool.client_id,
            auth_url=tool.auth_url,
            token_url=tool.token_url,
            jwks_url=tool.jwks_url,
            deployment_ids=[tool.deployment_id],
            allow_loopback=True,
        )


def _place(
    database: Database, lms: Control, title: str, questions: Sequence[Question], purpose: str
) -> int:
    """Write a quiz as the teacher, and place it by deep linking."""
    with Visitor() as teacher:
        teacher.open(lms.add_quiz_url())
        with database.begin() as session:
            launch = session.scalars(select(Launch).order_by(Launch.id.desc()).limit(1)).one()
            actor = Actor(launch.membership.person, launch.role)
            quiz = create_quiz(session, actor, launch.membership.course, title, purpose)
            for question in questions:
                values = QuestionValues(
                    prompt=question.prompt,
                    references=question.references,
                    points=question.points,
                    ideas=[
                        {"text": i.text, "share": i.share, "hint": i.hint} for i in question.ideas
                    ],
                )
                add_question(session, actor, quiz, values)
        teacher.follow("Quizzes")
        teacher.submit("Place in the course")
    return lms.activities()[-1].id


def _answer(lms: Control, activity_id: int, student: str, answers: Sequence[str]) -> None:
    with Visitor() as visitor:
        page = visitor.open(lms.activity_url(activity_id, student))
        boxes = [str(box["name"]) for box in page.soup.select("textarea[name^=answer-]")]
        page = visitor.submit("Submit answers", dict(zip(boxes, answers, strict=True)))
        if "Submit anyway" in page.text:
            visitor.submit("Submit anyway")


def _check(database: Database, lms: Control, activity_id: int, sample: Sample) -> None:
    _answer(lms, activity_id, "student-1", [question.right_answer for question in sample.questions])
    try:
        grade = lms.wait_for_grade(activity_id, "student-1", timeout=CHECK_SECONDS)
    except TimeoutError:
        raise click.ClickException(
            f"No score reached the gradebook in {CHECK_SECONDS} s."
        ) from None
    click.echo(f"Score in the gradebook: {grade.score:g} / {grade.maximum:g}")
    with database() as session:
        total = total_of(session.scalars(select(Attempt)).one())
    if not total or not total.earned or total.earned != grade.score:
        raise click.ClickException(f"That is wrong: right answers were given, and we have {total}.")
