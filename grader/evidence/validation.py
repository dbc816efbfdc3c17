"""Refuses bad questions, answers, marks and opinions before anything is read."""

from collections.abc import Sequence

from grader.text.languages import language_of
from grader.types import Idea, MarkedAnswer, Opinion, Question, WrongAnswer


def validate_question(question: Question) -> None:
    for name, wanted in [("references", str), ("ideas", Idea), ("wrong_answers", WrongAnswer)]:
        if not all(isinstance(item, wanted) for item in getattr(question, name)):
            raise TypeError(
                f"{name} must be a list or tuple of {wanted.__name__}, "
                f"not {getattr(question, name)!r:.60}."
            )
    if not any(reference.strip() for reference in question.references):
        raise ValueError(f"The question {question.prompt[:60]!r} has no reference.")
    language_of(question)  # Raises for a malformed tag.
    shares = [idea.share for idea in question.ideas]
    if shares and not (min(shares) >= 0 and 0 < sum(shares) < float("inf")):
        raise ValueError(f"Ideas need shares of 0 or more, not all 0; these are {shares}.")
    if not 1 <= question.ideas_total < float("inf"):
        raise ValueError(f"The ideas' total must be 1 or more, not {question.ideas_total}.")
    for wrong in question.wrong_answers:
        if not (0 <= wrong.penalty <= 1 and 0 <= (wrong.cap or 0) <= 1):
            raise ValueError(f"A penalty and a cap are from 0 to 1, unlike {wrong.text[:60]!r}'s.")
    if question.step is not None and not 0.001 <= question.step <= 1:
        raise ValueError(f"A step must be from 0.001 to 1, not {question.step}.")
    if not -1 <= question.strictness <= 1:
        raise ValueError(f"Strictness must be from -1 to 1, not {question.strictness}.")


def validate_answers(answers: Sequence[str], opinions: Sequence[Opinion | None] = ()) -> None:
    if isinstance(answers, str):
        raise TypeError(f"answers must be a list or tuple of str, not {answers!r:.60}.")
    if opinions and len(opinions) != len(answers):
        raise ValueError(f"There are {len(opinions)} opinions for {len(answers)} answers.")
    for opinion in opinions:
        _validate_opinion(opinion)


def validate_marks(marks: Sequence[MarkedAnswer]) -> None:
    for marked in marks:
        if not 0 <= marked.mark <= 1:
            raise ValueError(f"A mark is a share of the points, from 0 to 1, not {marked.mark}.")
        _validate_opinion(marked.opinion)
        items = len(marked.question.ideas) + len(marked.question.wrong_answers)
        if marked.ticks and len(marked.ticks) != items:
            raise ValueError(f"There are {len(marked.ticks)} ticks for a rubric of {items} items.")


def _validate_opinion(opinion: Opinion | None) -> None:
    if opinion and not 0 <= opinion.mark <= 1:
        raise ValueError(f"An opinion is a share of the points, from 0 to 1, not {opinion.mark}.")
