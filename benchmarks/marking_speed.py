"""Times the marking screen over HTTP, with 3,000 answers to one question.

    python benchmarks/marking_speed.py

The assessments are invented and stored directly: the grader does not run, and nor does any worker.
The database is SQLite, in a scratch folder. The server and the client share this process, so the
CPU time is that of both. A move is one mark saved and the next answer's page received.
"""

import logging
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from hashlib import sha256

import requests
from bs4 import BeautifulSoup
from sqlalchemy.orm import Session
from tqdm import tqdm
from werkzeug.serving import make_server

from grader.types import Finding, Reason, Verdict
from lti_app import models
from lti_app.app import create_app
from lti_app.cli.serving import set_up
from lti_app.core.clock import now
from lti_app.core.roles import Role
from lti_app.core.settings import Settings
from lti_app.core.tokens import hash_token
from lti_app.grades.assessments import FAILED, to_row
from lti_app.web.access import LAUNCH_LIFETIME, TOKEN_HEADER

ANSWERS = 3000
# The sizes of the groups of like answers. Every other answer is unlike the rest.
GROUPS = [300, 100, 100, *[30] * 5, *[10] * 10, *[3] * 30]
OPENINGS, MOVES = 10, 100
KEY, TOKEN = "benchmark", "benchmark-token"
REFERENCE = "Ice is less dense than liquid water."

# Milliseconds on the clock, and of CPU.
Timing = tuple[float, float]


def seed_question(session: Session) -> models.Question:
    """A course with one question, and a teacher's launch."""
    platform = models.Platform(issuer="", client_id="", auth_url="", token_url="", jwks_url="")
    session.add(platform)
    session.flush()
    institution = models.Institution(platform_id=platform.id, guid="")
    course = models.Course(institution=institution, lms_id="1")
    wording = models.Wording(prompt="Why does ice float?", references=[REFERENCE])
    question = models.Question(position=0, points=2, wordings=[wording])
    session.add(models.Quiz(course=course, title="Benchmark", questions=[question]))
    session.flush()
    teacher = models.Person(institution_id=institution.id, lms_id="teacher", name="Teacher")
    session.add(
        models.Launch(
            key=KEY,
            token_hash=hash_token(TOKEN),
            membership=models.Membership(course=course, person=teacher, role=Role.TEACHER),
            role=Role.TEACHER,
            platform=platform,
            deployment_id="1",
            expires_at=now() + LAUNCH_LIFETIME,
        )
    )
    return question


def seed_answers(session: Session, question: models.Question) -> None:
    """A third of the answers are flagged. Groups come first in the queue, so each is timed."""
    chance = random.Random(0)
    quiz, wording = question.quiz, question.wording
    sizes = [*GROUPS, *[1] * (ANSWERS - sum(GROUPS))]
    for group, size in enumerate(sizes):
        is_flagged = size > 1 or chance.random() < 0.1
        result = replace(
            FAILED,
            mark=0.5,
            confidence=0.5 if is_flagged else 0.9,
            reasons=(Reason.UNSURE,) if is_flagged else (),
            findings=(Finding(REFERENCE, Verdict.FOUND, ((0, 20),)),),
        )
        assessment = to_row(result, wording.id)
        for number in range(size):
            text = f"Ice floats because of the way that water freezes, in case {group}"
            text += "." * (number % 3)
            answer = models.Answer(
                question=question,
                wording=wording,
                text=text,
                text_hash=sha256(text.encode()).hexdigest(),
                assessment=assessment,
                latest=assessment,
                group=group,
                worth=chance.random() if size == 1 else 1.0,
            )
            student = models.Person(
                institution_id=quiz.course.institution_id,
                lms_id=f"{group}-{number}",
                name="Student",
            )
            attempt = models.Attempt(number=1, submission_key="1", answers=[answer], seen_at=now())
            participant = models.Participant(quiz=quiz, student=student, attempts=[attempt])
            session.add_all([participant, models.Delivery(participant=participant)])


def timed(request: Callable[[], requests.Response]) -> tuple[BeautifulSoup, Timing]:
    clock, cpu = time.perf_counter(), time.process_time()
    response = request()
    timing = 1000 * (time.perf_counter() - clock), 1000 * (time.process_time() - cpu)
    response.raise_for_status()
    return BeautifulSoup(response.text, "html.parser"), timing


def mark_class(url: str, question_id: int) -> dict[str, list[Timing]]:
    """Timings, by what was done."""
    timings = defaultdict(list)
    with requests.Session() as client:
        client.trust_env = False
        client.headers[TOKEN_HEADER] = TOKEN
        for _ in range(OPENINGS):
            page, timing = timed(
                partial(client.get, f"{url}/l/{KEY}/questions/{question_id}/marking")
            )
            timings["Open the page"].append(timing)
        for _ in tqdm(range(MOVES), "Marking"):
            [form] = page.select("form#marking")
            fields = [
                (str(field["name"]), str(field["value"]))
                for field in form.select("input[type=hidden], input[checked]")
            ]
            size = max(len(form.select(".moves li")), 1)
            post = partial(client.post, url + str(form["action"]), [*fields, ("share", "1")])
            page, timing = timed(post)
            timings["Move on, all"].append(timing)
            timings[f"Move on from {size:,} marked at once"].append(timing)
    return timings


def main() -> None:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as home:
        settings = Settings.from_environment({"SHORTMARK_HOME": home})
        print(f"Storing {ANSWERS:,} answers", file=sys.stderr)
        with set_up(settings).begin() as session:
            question = seed_question(session)
            with session.no_autoflush:
                seed_answers(session, question)
        server = make_server("127.0.0.1", 0, create_app(settings), threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        timings = mark_class(f"http://127.0.0.1:{server.port}", question.id)
        server.shutdown()

    print("| Step | Times | Median ms | Slowest ms | Median CPU ms |")
    print("|---|---|---|---|---|")
    for step, taken in timings.items():
        clock, cpu = zip(*taken, strict=True)
        print(
            f"| {step} | {len(clock)} | {statistics.median(clock):.0f} | {max(clock):.0f} "
            f"| {statistics.median(cpu):.0f} |"
        )


if __name__ == "__main__":
    main()
