import pytest

from grader import Grader, Question
from grader.kinds.marking import mark
from grader.kinds.suggestion import suggest


@pytest.fixture(scope="session")
def assess():
    return Grader().assess


@pytest.fixture(scope="session")
def marked(assess):
    """Marks one answer, by the suggested settings unless others are given."""

    def marked(prompt, reference, answer, settings=None, **question):
        references = (reference,) if isinstance(reference, str) else reference
        settings = settings or suggest(prompt, references)
        return mark(Question(prompt, references, **question), settings, [answer], assess)[0]

    return marked
