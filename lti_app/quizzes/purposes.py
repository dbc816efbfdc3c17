"""The one choice that sets a new quiz's defaults. Each can be changed afterwards."""

from dataclasses import dataclass

from lti_app.core.errors import BadField
from lti_app.models import Quiz, ReleasePolicy, Terms


@dataclass(frozen=True)
class Purpose:
    label: str
    description: str
    attempts: int | None
    max_tries: int
    release: ReleasePolicy
    tolerance: float

    def put_on(self, quiz: Quiz) -> None:
        quiz.terms, quiz.max_tries = Terms(attempts=self.attempts), self.max_tries
        quiz.release, quiz.tolerance = self.release, self.tolerance


PURPOSES = {
    "practice": Purpose(
        "Practice",
        "Any number of attempts, checked question by question. Doubtful marks count, as guesses.",
        attempts=None,
        max_tries=3,
        release=ReleasePolicy.AT_ONCE,
        tolerance=0.1,
    ),
    "coursework": Purpose(
        "Coursework",
        "One attempt. Sure marks show at once. Doubtful ones, and the score, wait for you.",
        attempts=1,
        max_tries=0,
        release=ReleasePolicy.EACH_WHEN_SURE,
        tolerance=0.05,
    ),
    "exam": Purpose(
        "Exam",
        "One attempt. Students see nothing until you release the marks.",
        attempts=1,
        max_tries=0,
        release=ReleasePolicy.AFTER_REVIEW,
        tolerance=0.02,
    ),
}
DEFAULT_PURPOSE = "coursework"


def purpose_named(name: str | None) -> Purpose:
    if purpose := PURPOSES.get(name or DEFAULT_PURPOSE):
        return purpose
    raise BadField("Choose what the quiz is for.", "purpose")
