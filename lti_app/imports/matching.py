"""Finds a report's students in the course's roster, where there is no doubt who they are."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.names import folded
from lti_app.courses.roster import students_of
from lti_app.imports.outlines import Identity
from lti_app.models import Course, ImportedStudent, Participant, Person, Quiz


@dataclass(frozen=True)
class Match:
    person: Person | None = None
    by: str = ""
    # Why nobody was found, and someone whom the teacher might mean.
    doubt: str = ""
    guess: Person | None = None


class Roster:
    def __init__(self, session: Session, course: Course, quiz: Quiz | None) -> None:
        self._was_read = course.roster_read_at is not None
        self._taken = taken_people(session, quiz) if quiz else set()
        self._by_sis_id: dict[str, list[Person]] = defaultdict(list)
        self._by_email: dict[str, list[Person]] = defaultdict(list)
        self._by_name: dict[frozenset[str], list[Person]] = defaultdict(list)
        students = students_of(session, course)
        self.free = [person for person in students if person.id not in self._taken]
        for person in students:
            self._by_sis_id[person.sis_id].append(person)
            self._by_email[person.email.casefold()].append(person)
            self._by_name[_words(person.name)].append(person)

    def match(self, identities: Sequence[Identity]) -> list[Match]:
        """One match for each student. They are taken together, as two may claim one person."""
        found = [self._holders(identity) for identity in identities]
        claims = Counter(person for holders in found for person in holders)
        return [
            self._decide(identity, holders, claims)
            for identity, holders in zip(identities, found, strict=True)
        ]

    def _holders(self, identity: Identity) -> dict[Person, str]:
        by_email = self._by_email.get(identity.email.casefold(), []) if identity.email else []
        by_sis_id = self._by_sis_id.get(identity.sis_id, []) if identity.sis_id else []
        return dict.fromkeys(by_email, "email") | dict.fromkeys(by_sis_id, "SIS id")

    def _decide(
        self, identity: Identity, holders: dict[Person, str], claims: Counter[Person]
    ) -> Match:
        person, by = next(iter(holders.items()), (None, ""))
        if not self._was_read:
            doubt = "The roster could not be read."
        elif not identity.sis_id and not identity.email:
            doubt = "The file gives no SIS id or email."
        elif person is None:
            doubt = f"Nobody in the roster has this {'email' if identity.email else 'SIS id'}."
        elif len(holders) > 1:
            doubt = "More than one student in the roster fits."
        elif claims[person] > 1 or person.id in self._taken:
            doubt = f"Another imported student also fits {person.display_name}."
        elif identity.sis_id and person.sis_id and identity.sis_id != person.sis_id:
            doubt = f"The email is {person.display_name}'s, but the SIS id is not."
        elif not names_agree(identity.name, person.name):
            doubt = f"In the roster, this {by} is {person.display_name}'s."
        else:
            return Match(person, by)
        namesakes = self._by_name.get(_words(identity.name), []) if identity.name else []
        is_free = len(namesakes) == 1 and namesakes[0].id not in self._taken
        return Match(doubt=doubt, guess=namesakes[0] if is_free else None)


def taken_people(session: Session, quiz: Quiz) -> set[int]:
    """The ids of those who have an imported student's attempts."""
    query = select(Participant.student_id).join(ImportedStudent)
    return set(session.scalars(query.where(Participant.quiz_id == quiz.id)))


def names_agree(first: str, second: str) -> bool:
    """Loosely, since names are shortened and changed. It can only cast doubt on an id."""
    ours, theirs = _words(first), _words(second)
    # Names in some scripts are written with or without a space.
    is_respaced = sorted("".join(ours)) == sorted("".join(theirs))
    return not ours or not theirs or bool(ours & theirs) or is_respaced


def _words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", folded(name)))
