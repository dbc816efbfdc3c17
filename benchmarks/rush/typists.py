"""Students who type without a pause until they submit, or until their time ends."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random

from benchmarks.rush.client import Student
from benchmarks.rush.students import Waits, submit, together, wait_for_feedback

# In seconds, as in drafts.js and clock.js.
BETWEEN_SAVES, LAST_SAVES, AFTER_END = 4.5, (1.5, 0.6, 0.2), 1.5
# The kernel dates a request to within this long.
_TICK = 0.02


@dataclass
class Sitting:
    """Everyone's timer ends at once. Half of them submit within the seconds before that."""

    ends_at: float
    submitting_seconds: float
    # For each save that was taken, when it was due and the seconds until its reply.
    saves: list[tuple[float, float]] = field(default_factory=list)

    def run(self, students: Sequence[Student]) -> list[Waits]:
        random, visits = Random(0), []
        for number, student in enumerate(students):
            if number % 2:
                early_by = random.uniform(BETWEEN_SAVES, self.submitting_seconds)
                visits.append(_Typist(self, student, random.random(), early_by).submit())
            else:
                visits.append(_Typist(self, student, random.random(), LAST_SAVES[0]).time_out())
        return together(visits)


class _Typist:
    """The student's `fields` end as the last text that Shortmark took from them."""

    def __init__(self, sitting: Sitting, student: Student, phase: float, early_by: float) -> None:
        self.sitting, self.student, self.phase = sitting, student, phase
        self.start, self.until = time.time(), sitting.ends_at - early_by
        self.whole = dict(student.fields)

    async def submit(self) -> Waits:
        # Submit waits for no save.
        last = replace(self.student, fields=self._typed(self.until))
        _, waits = await asyncio.gather(self._type(), submit(last, self.until))
        self.student.fields.update(last.fields)
        return waits

    async def time_out(self) -> Waits:
        student, ends_at = self.student, self.sitting.ends_at
        # The last saves wait for no reply.
        await asyncio.gather(self._type(), *(self._save(ends_at - lead) for lead in LAST_SAVES))
        await asyncio.sleep(ends_at + AFTER_END - time.time())
        await student.get(student.path("clock?number=1"))
        reply = await student.get(student.path("take?ended=1"), 302)
        return await wait_for_feedback(student, reply.location, ends_at)

    async def _type(self) -> None:
        saves_at = self.start + self.phase * BETWEEN_SAVES
        while saves_at < self.until:
            await self._save(saves_at)
            saves_at = max(saves_at + BETWEEN_SAVES, time.time())

    async def _save(self, at: float) -> None:
        await asyncio.sleep(at - time.time())
        student, fields = self.student, self._typed(at)
        reply = await student.post(student.path("draft"), fields, 200, 409)
        if reply.status == 200:
            self.sitting.saves.append((at, time.time() - at))
            if int(fields["edits"]) >= int(student.fields["edits"]):
                student.fields.update(fields)
        # This process shares the cores, and can itself be late.
        elif reply.sent_at < self.sitting.ends_at - _TICK and "submitted" not in reply.body:
            raise RuntimeError(f"A save that was sent in time was refused: {reply.body}")

    def _typed(self, at: float) -> dict[str, str]:
        share = min((at - self.start) / (self.until - self.start), 1)
        answers = {name: text for name, text in self.whole.items() if name.startswith("answer-")}
        begun = {name: text[: round(share * len(text))] for name, text in answers.items()}
        return self.whole | begun | {"edits": str(round(1000 * (at - self.start)))}
