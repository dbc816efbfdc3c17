"""What a student may be told about one answer. The macro in feedback.html shows it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import isclose

from grader.kind_settings import AnswerKind
from grader.types import Reason, Verdict
from lti_app.grades.rubrics import Rubric, ticked_keys
from lti_app.models import Answer, Assessment, Mark, Scoring, Wording
from lti_app.web.highlights import highlighted


class Standing(StrEnum):
    HELD = "held"
    BEING_MARKED = "being_marked"
    WAITS_FOR_TEACHER = "waits_for_teacher"
    MARKED_BY_PROGRAM = "marked_by_program"
    MARKED_BY_TEACHER = "marked_by_teacher"
    DROPPED = "dropped"
    CREDITED = "credited"


@dataclass(frozen=True)
class Feedback:
    """Everything here is shown, so what must not leak is never put in."""

    # The answer: plain text, or Markup with highlights.
    words: str
    points: float
    standing: Standing
    share: float | None = None
    provisional: bool = False
    explanation: str = ""
    comment: str = ""
    hints: Sequence[str] = ()
    missing_ideas: Sequence[str] = ()
    references: Sequence[str] = ()
    is_code: bool = False


def explain(
    text: str,
    assessment: Assessment,
    wording: Wording,
    points: float,
    *,
    reveals: bool = False,
    provisional: bool = True,
) -> Feedback:
    """The feedback on a text that the grader has assessed. The rows need not be stored."""
    if not assessment.judged:
        is_code = wording.kind is AnswerKind.CODE
        return Feedback(text, points, Standing.WAITS_FOR_TEACHER, is_code=is_code)
    bare = _bare(text, assessment.mark, wording, points, reveals)
    bare = replace(bare, provisional=provisional)
    # Saying which words worked, or what gave them away, would teach a better trick.
    if Reason.SUSPECTED_TRICK in assessment.reasons:
        return bare
    # Highlights would say which of several guesses was the right one.
    if assessment.cause:
        return replace(bare, explanation=assessment.feedback)

    missing = [
        finding["idea"]
        for finding in assessment.findings
        if finding["verdict"] != Verdict.FOUND and assessment.mark < 1
    ]
    ideas = [] if wording.kind.is_final else wording.ideas
    hints = [idea["hint"] for idea in ideas if idea["text"] in missing and idea["hint"]]
    # Ideas that the grader took from a reference would, all together, only repeat it.
    repeats_reference = not ideas and len(missing) == len(assessment.findings)
    if wording.kind.is_final:
        # What these kinds find contradicted, such as a wrong option, is not something left out.
        missing = [f["idea"] for f in assessment.findings if f["verdict"] == Verdict.MISSING]
        repeats_reference |= assessment.mark == 1
    return replace(
        bare,
        words=highlighted(text, assessment),
        explanation=assessment.feedback,
        hints=list(dict.fromkeys([*hints, *bare.hints])),
        missing_ideas=missing if reveals and not repeats_reference else (),
    )


def explaining_assessment(answer: Answer) -> Assessment | None:
    """The applied one, unless a newer one has the same mark and has lost its cause for doubt.

    No regrade is offered for that, so the student would wait for a teacher for ever.
    """
    applied, latest = answer.assessment, answer.latest
    if applied and latest and applied.cause and not latest.reasons and latest.mark == applied.mark:
        return latest if applied.judged else applied
    return applied


def feedback_on(answer: Answer, *, reveals: bool, provisional: bool) -> Feedback:
    """The feedback on an answer in an attempt that is not held."""
    question, assessment, mark = answer.question, explaining_assessment(answer), answer.mark
    text, wording, points = answer.text, question.wording, question.points
    if question.scoring is Scoring.DROPPED:
        return Feedback(text, points, Standing.DROPPED)
    if question.scoring is Scoring.CREDITED:
        return Feedback(text, points, Standing.CREDITED, share=1.0)
    if mark is None:
        if assessment is None:
            return Feedback(text, points, Standing.BEING_MARKED)
        if answer.is_accepted and assessment.judged and assessment.cause:
            # Its explanation says that a teacher will look.
            return replace(
                _bare(text, assessment.mark, wording, points, reveals), provisional=provisional
            )
        return explain(text, assessment, wording, points, reveals=reveals, provisional=provisional)
    if (rubric := Rubric.of(wording)) and rubric.applies_to(mark.ticks):
        return _by_ticks(_bare(text, mark.share, wording, points, reveals), rubric, mark, reveals)

    # The grader's explanation is of its own mark, and would contradict any other. With a cause,
    # it says only that a teacher will look.
    is_explained = assessment and assessment.judged and not assessment.cause
    if assessment and is_explained and isclose(assessment.mark, mark.share):
        feedback = explain(text, assessment, wording, points, reveals=reveals, provisional=False)
    else:
        feedback = _bare(text, mark.share, wording, points, reveals)
    return replace(feedback, standing=Standing.MARKED_BY_TEACHER, comment=mark.comment)


def _by_ticks(bare: Feedback, rubric: Rubric, mark: Mark, reveals: bool) -> Feedback:
    """What the teacher wrote for each idea that they left unticked, and each mistake."""
    made = [item for item in rubric.mistakes if item.key in ticked_keys(mark.ticks)]
    weighed = rubric.ideas if rubric.question.ideas and mark.share < 1 else []
    missing = [item for item in weighed if (mark.ticks or {}).get(item.key) is False]
    return replace(
        bare,
        standing=Standing.MARKED_BY_TEACHER,
        comment=mark.comment,
        explanation="\n".join(item.feedback for item in made if item.feedback),
        hints=list(dict.fromkeys([*(i.feedback for i in missing if i.feedback), *bare.hints])),
        missing_ideas=[item.text for item in missing] if reveals else (),
    )


def _bare(text: str, share: float, wording: Wording, points: float, reveals: bool) -> Feedback:
    """A mark, with only what the teacher wrote for the whole question."""
    return Feedback(
        text,
        points,
        Standing.MARKED_BY_PROGRAM,
        share=share,
        hints=[wording.hint] if wording.hint and share < 1 else (),
        references=wording.full_answers if reveals else (),
        is_code=wording.kind is AnswerKind.CODE,
    )
