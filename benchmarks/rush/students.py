"""Students who submit, and then poll as their page does."""

import asyncio
import json
import re
import time
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass
from random import Random

from tqdm import tqdm

from benchmarks.rush.client import Student
from lti_app.attempts.polling import MAX_SECONDS

GIVE_UP_SECONDS = 3600
_POLL = re.compile(r'(?:data-probe="(\S+)" data-until="(\d+)" )?data-every="(\d+)"')
# As in shortmark.js.
_PROBE_BACKOFF = 1.5


@dataclass(frozen=True)
class Waits:
    """Seconds from pressing Submit, or from the end of their time, until the student has each."""

    attempt_id: int
    started_at: float
    acknowledged: float
    next_page: float
    feedback: float
    # The page says that the score was sent to the gradebook, or that a teacher must mark first.
    finished: float
    pages: int
    probes: int


def rush(students: Sequence[Student], seconds: float) -> list[Waits]:
    """Each submits at a random moment within these seconds, whether or not others have a reply."""
    random, start = Random(0), time.time()
    delays = [0.0, *(random.uniform(0, seconds) for _ in students[1:])]
    return together([submit(s, start + delay) for s, delay in zip(students, delays, strict=True)])


def together(visits: Sequence[Coroutine[None, None, Waits]]) -> list[Waits]:
    async def everyone() -> list[Waits]:
        done = asyncio.as_completed(visits, timeout=GIVE_UP_SECONDS)
        return [await each for each in tqdm(done, "Rush", len(visits), leave=False, disable=None)]

    return asyncio.run(everyone())


def submit_alone(student: Student) -> Waits:
    return asyncio.run(asyncio.wait_for(submit(student, time.time()), GIVE_UP_SECONDS))


def submit_and_leave(student: Student) -> None:
    asyncio.run(student.post(student.path(), student.fields, 303))


async def submit(student: Student, at: float) -> Waits:
    await asyncio.sleep(at - time.time())
    reply = await student.post(student.path(), student.fields, 303)
    return await wait_for_feedback(student, reply.location, at)


async def wait_for_feedback(student: Student, path: str, start: float) -> Waits:
    acknowledged = time.time() - start
    times, feedback, probes = [], None, 0
    while True:
        page = (await student.get(path)).body
        times.append(time.time() - start)
        if feedback is None and "Marking your answers" not in page:
            feedback = times[-1]
        if feedback is not None and not re.search("on its way to|not reached the gradebook", page):
            break
        poll = _POLL.search(page)
        assert poll, "the page is waiting, and does not poll"
        until, every = time.time() + int(poll[2] or 0) / 1000, int(poll[3]) / 1000
        await asyncio.sleep(every)
        while time.time() < until:
            probes += 1
            if not json.loads((await student.get(poll[1])).body)["is_current"]:
                break
            await asyncio.sleep(every := min(every * _PROBE_BACKOFF, MAX_SECONDS))
    attempt_id = int(path.rpartition("/")[2])
    return Waits(attempt_id, start, acknowledged, times[0], feedback, times[-1], len(times), probes)
