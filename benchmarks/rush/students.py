"""Students who submit, and then poll as their page does. Cheap, as they share the cores."""

import asyncio
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from urllib.parse import urlencode, urlsplit

from tqdm import tqdm

from lti_app.web.access import TOKEN_HEADER

GIVE_UP_SECONDS = 3600
_REPLY_SECONDS = 120
_POLL = re.compile(r'<live-part id="feedback"[^>]* data-every="(\d+)"')


@dataclass(frozen=True)
class Student:
    url: str
    token: str
    fields: dict[str, str]


@dataclass(frozen=True)
class Waits:
    """Seconds from pressing Submit until the student has each."""

    acknowledged: float
    next_page: float
    feedback: float
    # The page says that the score was sent to the gradebook, or that a teacher must mark first.
    finished: float
    pages: int


def rush(students: Sequence[Student], seconds: float) -> list[Waits]:
    """Each submits at a random moment within these seconds, whether or not others have a reply."""
    random = Random(0)
    delays = [0.0, *(random.uniform(0, seconds) for _ in students[1:])]

    async def everyone() -> list[Waits]:
        start = time.monotonic()
        visits = [_submit(s, start + delay) for s, delay in zip(students, delays, strict=True)]
        done = asyncio.as_completed(visits, timeout=GIVE_UP_SECONDS)
        return [await each for each in tqdm(done, "Rush", len(visits), leave=False, disable=None)]

    return asyncio.run(everyone())


def submit_alone(student: Student) -> Waits:
    return asyncio.run(asyncio.wait_for(_submit(student, time.monotonic()), GIVE_UP_SECONDS))


def submit_and_leave(student: Student) -> None:
    asyncio.run(_post(student))


async def _submit(student: Student, start: float) -> Waits:
    await asyncio.sleep(start - time.monotonic())
    path = await _post(student)
    acknowledged = time.monotonic() - start
    times, feedback = [], None
    while True:
        page = await _request(student, "GET", path, 200)
        times.append(time.monotonic() - start)
        is_marking = "Marking your answers" in page
        if feedback is None and not is_marking:
            feedback = times[-1]
        if feedback is not None and not re.search("on its way to|not reached the gradebook", page):
            return Waits(acknowledged, times[0], feedback, times[-1], len(times))
        poll = _POLL.search(page)
        assert poll, "the page is waiting, and does not poll"
        await asyncio.sleep(int(poll[1]) / 1000)


async def _post(student: Student) -> str:
    """Returns the path of the student's next page."""
    reply = await _request(student, "POST", urlsplit(student.url).path, 303, student.fields)
    return re.findall(r"Location: (\S+)", reply)[0]


async def _request(
    student: Student, method: str, path: str, status: int, fields: dict[str, str] | None = None
) -> str:
    address, body = urlsplit(student.url), urlencode(fields or {})
    head = [f"{method} {path} HTTP/1.1", f"Host: {address.netloc}", "Connection: close"]
    head += [f"{TOKEN_HEADER}: {student.token}", f"Content-Length: {len(body)}"]
    head += ["Content-Type: application/x-www-form-urlencoded"]
    async with asyncio.timeout(_REPLY_SECONDS):
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        writer.write("\r\n".join([*head, "", body]).encode())
        reply = (await reader.read()).decode()
        writer.close()
    if not reply.startswith(f"HTTP/1.1 {status}"):
        raise RuntimeError(f"{method} {path} got {reply[:40]!r}")
    return reply
