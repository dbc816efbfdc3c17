"""Finding questions in the bank."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.db.rows import is_id
from lti_app.models import BankQuestion

MAX_WORDS = 10


@dataclass(frozen=True)
class Search:
    course_id: int
    words: str = ""
    tag: str = ""

    def ids(self, session: Session) -> list[int]:
        """In the order in which they came."""
        query = select(BankQuestion.id, BankQuestion.tags).filter_by(course_id=self.course_id)
        for word in self.words.casefold().split()[:MAX_WORDS]:
            query = query.where(BankQuestion.search_text.contains(word, autoescape=True))
        rows = session.execute(query.order_by(BankQuestion.id))
        return [row_id for row_id, tags in rows if not self.tag or self.tag in tags]


def tags_in(session: Session, course_id: int) -> list[tuple[str, int]]:
    """Each with its number of questions."""
    lists = session.scalars(select(BankQuestion.tags).filter_by(course_id=course_id))
    return sorted(Counter(tag for tags in lists for tag in tags).items())


def load(session: Session, course_id: int, ids: Sequence[int]) -> Sequence[BankQuestion]:
    wanted = BankQuestion.id.in_([each for each in ids if is_id(each)])
    query = select(BankQuestion).filter_by(course_id=course_id).where(wanted)
    return session.scalars(query.order_by(BankQuestion.id)).all()
