"""Tries each limit through the web pages, at it and just past it, under caps on memory and time.

    python -m benchmarks.limits

Exits 1 if something at a limit fails, or something past one is not refused quickly and by name.
"""

import io
import resource
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from multiprocessing import get_context
from xml.sax.saxutils import escape

from sqlalchemy import select
from tqdm import tqdm

from grader.evaluation.metrics import markdown_table
from lti_app.app import create_app
from lti_app.cli.installation import set_up
from lti_app.core.settings import Settings
from lti_app.files.spreadsheet import write_xlsx
from lti_app.imports.tasks import import_next
from lti_app.models import Answer, Terms, Upload, UploadState
from lti_app.practice.visitor import Page
from lti_app.practice.visitor import Upload as File
from tests.support.imports import as_csv, march, moodle_rows
from tests.support.site import ICE, PlacedQuiz, Site, practice_lms, serving
from tests.support.students import boxes, submit

MEMORY_MB = 2048
CPU_SECONDS = 120
REFUSAL_CPU_SECONDS = 10
MB = 2**20

# The part that is timed. It returns the refusal, or None.
Action = Callable[[], str | None]


@dataclass(frozen=True)
class Limit:
    name: str
    size: int
    # What its refusal must say.
    words: str
    prepare: Callable[[Site, int], Action]


def prose(length: int) -> str:
    sentences = (f"Piece {n} of the ice floats, as it is less dense than water." for n in count())
    text = ""
    while len(text) < length:
        text += f"{next(sentences)} "
    return text[: length - 1] + "."


def refusal_on(page: Page) -> str | None:
    assert page.status < 500, page
    if page.status < 400:
        return None
    return " ".join(each.get_text() for each in page.soup.select("[role=alert]")) or page.text


def grade(site: Site) -> None:
    site.work()
    with site.database() as session:
        for answer in session.scalars(select(Answer)):
            assert answer.assessment and "error" not in answer.assessment.reasons, "not graded"


def answer(site: Site, size: int) -> Action:
    student, text = site.place_quiz().launch("student-1"), prose(size)

    def action() -> str | None:
        if refusal := refusal_on(submit(student, text)):
            assert boxes(student.page) == [text], "the student's text is gone"
        else:
            grade(site)
        return refusal

    return action


def add_question(quiz: PlacedQuiz, **fields: str) -> Action:
    teacher = quiz.launch("teacher")
    fields = {"prompt": ICE[0], "reference": ICE[1], "points": "1", **fields}
    return lambda: refusal_on(teacher.send(f"/quizzes/{quiz.id}/questions/new", **fields))


def question_field(name: str, site: Site, size: int) -> Action:
    quiz = site.place_quiz()
    add = add_question(quiz, **{name: prose(size)})

    def action() -> str | None:
        if not (refusal := add()):
            quiz.submit("student-1", "", "Ice floats because it is lighter than water.")
            grade(site)
        return refusal

    return action


def questions(site: Site, size: int) -> Action:
    quiz = site.place_quiz(*[ICE] * (size - 1))
    add = add_question(quiz)
    return lambda: add() or refusal_on(submit(quiz.launch("student-1"), *[ICE[1]] * size))


def submissions(site: Site, size: int) -> Action:
    quiz = site.place_quiz(terms=Terms(attempts=100))
    for _ in range(size - 1):
        quiz.submit("student-1", ICE[1])
    student = quiz.launch("student-1")
    student.visit(f"/quizzes/{quiz.id}/take")

    def action() -> str | None:
        refusal = refusal_on(submit(student, "Mine"))
        assert not refusal or boxes(student.page) == ["Mine"], "the student's text is gone"
        return refusal

    return action


def report(students: int, text: str) -> list[list[str]]:
    people = (("Student", str(n), f"{n}@school.example") for n in range(students))
    return moodle_rows(*((person, march(2), text, "Green") for person in people))


def file_of_bytes(size: int) -> File:
    return File("responses.csv", as_csv(report(size // 10_000, prose(9_750))).ljust(size, b"\n"))


def file_of_rows(size: int) -> File:
    return File("responses.csv", as_csv(report(size, "It is light.")))


def workbook_of_bytes(size: int) -> File:
    """Nearly all of it is text that has to be read."""
    sheet, out = "xl/worksheets/sheet1.xml", io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(write_xlsx([["A"]]))) as blank,
        zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        left = size
        for name in set(blank.namelist()) - {sheet}:
            archive.writestr(name, blank.read(name))
            left -= blank.getinfo(name).file_size
        with archive.open(sheet, "w") as stream:
            space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
            left -= stream.write(f'<worksheet xmlns="{space}"><sheetData>'.encode())
            for number, row in enumerate(report(size // 10_000, prose(9_750)), 1):
                cells = (f'<c t="inlineStr"><is><t>{escape(cell)}</t></is></c>' for cell in row)
                line = f'<row r="{number}">{"".join(cells)}</row>'.encode()
                if len(line) < left - 100:
                    left -= stream.write(line)
            stream.write(b"</sheetData></worksheet>".rjust(left))
    return File("responses.xlsx", out.getvalue())


def upload(make_file: Callable[[int], File], site: Site, size: int) -> Action:
    teacher, file = site.place_quiz().launch("teacher"), make_file(size)
    teacher.visit("/imports/answers")

    def action() -> str | None:
        if refusal := refusal_on(teacher.submit("Preview", {"file": file})):
            return refusal
        import_next(site.database)
        with site.database() as session:
            state, error = session.execute(select(Upload.state, Upload.error)).one()
        assert state in {UploadState.READY, UploadState.REFUSED}, "the file was not read"
        return error or None

    return action


LIMITS = [
    Limit("An answer", 10_000, "10,000 characters", answer),
    Limit("A reference", 10_000, "limit is 10,000", partial(question_field, "reference")),
    Limit("A prompt", 10_000, "limit is 10,000", partial(question_field, "prompt")),
    Limit("A source passage", 100_000, "limit is 100,000", partial(question_field, "passage")),
    Limit("Questions in a quiz", 200, "200 questions", questions),
    Limit("An upload's size", 50 * MB, "50 MB", partial(upload, file_of_bytes)),
    Limit("An upload's rows", 200_000, "200,000 rows", partial(upload, file_of_rows)),
    Limit("An archive, unpacked", 200 * MB, "200 MB", partial(upload, workbook_of_bytes)),
    Limit("One student's submissions", 30, "30 times a minute", submissions),
]


@contextmanager
def fresh_site() -> Iterator[Site]:
    with ExitStack() as exits:
        home = exits.enter_context(tempfile.TemporaryDirectory(prefix="shortmark-"))

        def settings(url: str) -> Settings:
            return Settings.from_environment({"SHORTMARK_HOME": home, "SHORTMARK_BASE_URL": url})

        url = exits.enter_context(serving(lambda url: create_app(settings(url)), "127.0.0.1"))
        lms = exits.enter_context(practice_lms("canvas"))
        site = Site(settings(url), set_up(settings(url)), lms, "canvas", exits)
        site.install()
        yield site


def capped(limit: Limit, size: int) -> tuple[str | None, float, float]:
    """The refusal, CPU seconds and peak MB. The browser, server and worker share this process."""
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_MB * MB, MEMORY_MB * MB))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with fresh_site() as site:
        action = limit.prepare(site, size)
        start = time.process_time()
        refusal = action()
        seconds = time.process_time() - start
    return refusal, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def try_size(limit: Limit, size: int) -> str:
    """A cell of the table, which is bold if something went wrong."""
    try:
        with ProcessPoolExecutor(1, get_context("fork")) as pool:
            refusal, seconds, megabytes = pool.submit(capped, limit, size).result()
    except Exception as error:
        return f"**Failed or broke a cap: {error!r:.200}**"
    cost = f"{seconds:.2f} s, {megabytes:,.0f} MB"
    if size <= limit.size:
        return f"**Refused: {refusal:.200}**" if refusal else f"Taken: {cost}"
    if limit.words not in (refusal or ""):
        return f"**Not refused by name: {refusal!s:.200}**"
    return f"Refused: {cost}" if seconds <= REFUSAL_CPU_SECONDS else f"**Refused slowly: {cost}**"


def main() -> None:
    rows = [
        [
            limit.name,
            f"{limit.size:,}",
            try_size(limit, limit.size),
            try_size(limit, limit.size + 1),
        ]
        for limit in tqdm(LIMITS, leave=False)
    ]
    print(markdown_table(["What", "Limit", "At it", "One past it"], rows))
    sys.exit(any(cell.startswith("**") for row in rows for cell in row))


if __name__ == "__main__":
    main()
