"""Students who type without a pause until they submit, or until their time ends."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random

from benchmarks.rush.client import Student
from benchmarks.rush.students import Waits, submit, together, wait_for_feedback

# In seconds, as in drafts.js and clock.js.
BETWEEN_SAVES, LAST_SAVES, ASK_EVERY, AFTER_END = 4.5, (1.5, 0.6, 0.2), 60, 1.5


@dataclass
class Sitting:
    """Everyone's timer ends at once. Half of them submit within the seconds before that."""

    ends_at: float
    submitting_seconds: float
    # For each save, when it was sent and the seconds until its reply.
    saves: list[tuple[float, float]] = field(default_factory=list)

    def run(self, students: Sequence[Student]) -> list[Waits]:
        random = Random(0)
        return together(
            [
                self._sit(student, random.random(), random.random() if n % 2 else None)
                for n, student in enumerate(students)
            ]
        )

    async def _sit(self, student: Student, phase: float, early_by: float | None) -> Waits:
        if early_by is not None:
            submits_at = self.ends_at - 2 - early_by * (self.submitting_seconds - 2)
            edits = await self._type(student, phase, submits_at)
            return await submit(replace(student, fields=_typed(student, 1, edits)), submits_at)

        edits = await self._type(student, phase, self.ends_at - LAST_SAVES[0])
        # The first of the last saves has all their text, and the others may come too late.
        await asyncio.gather(
            *(
                self._save(student, self.ends_at - lead, 1, edits + n, 200, *[409] * bool(n))
                for n, lead in enumerate(LAST_SAVES)
            )
        )
        await asyncio.sleep(self.ends_at + AFTER_END - time.time())
        await student.get(student.path("clock?number=1"))
        reply = await student.get(student.path("take?ended=1"), 302)
        return await wait_for_feedback(student, reply.location, self.ends_at)

    async def _type(self, student: Student, phase: float, until: float) -> int:
        """Returns the number of their next edit."""
        start, edits = time.time(), 1
        saves_at, asks_at = start + phase * BETWEEN_SAVES, start + phase * ASK_EVERY
        while saves_at < until:
            await self._save(student, saves_at, (saves_at - start) / (until - start), edits, 200)
            if asks_at < time.time():
                await student.get(student.path("clock?number=1"))
                asks_at += ASK_EVERY
            saves_at, edits = max(saves_at + BETWEEN_SAVES, time.time()), edits + 1
        return edits

    async def _save(
        self, student: Student, at: float, share: float, edits: int, *statuses: int
    ) -> None:
        await asyncio.sleep(at - time.time())
        await student.post(student.path("draft"), _typed(student, share, edits), *statuses)
        self.saves.append((at, time.time() - at))


def _typed(student: Student, share: float, edits: int) -> dict[str, str]:
    """The form, with this share of each answer in it."""
    answers = {name: text for name, text in student.fields.items() if name.startswith("answer-")}
    begun = {name: text[: round(share * len(text))] for name, text in answers.items()}
    return student.fields | begun | {"edits": str(edits)}
