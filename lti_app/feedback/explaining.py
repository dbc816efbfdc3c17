"""What a student may be told about one answer. The macro in feedback.html shows it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import isclose

from grader.kind_settings import AnswerKind, ListMode, ListSettings
from grader.remarks import GUESSES, Sentence, teachers_remarks
from grader.types import Reason, Verdict
from lti_app.feedback.ideas import IdeaOutcome, as_found, as_ticked, beside_mark
from lti_app.feedback.remarks import worded
from lti_app.grades.rubrics import Rubric, ticked_keys
from lti_app.models import Answer, Assessment, Mark, Scoring, Wording
from lti_app.web.highlights import highlighted, with_marks


class Standing(StrEnum):
    HELD = "held"
    BEING_MARKED = "being_marked"
    # The grader could not judge it, or its mark is in doubt and kept back.
    WAITS_FOR_TEACHER = "waits_for_teacher"
    GUESSED = "guessed"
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
    # From an assessment that has no remarks, and was worded as if its guess were sure.
    guessed_explanation: str = ""
    comment: str = ""
    hints: Sequence[str] = ()
    # Each with the student's words for it.
    ideas: Sequence[tuple[IdeaOutcome, str]] = ()
    missing_items: Sequence[str] = ()
    references: Sequence[str] = ()
    is_code: bool = False
    is_choice: bool = False


@dataclass(frozen=True)
class Explainer:
    """Explains marks on one text. The rows that it is given need not be stored."""

    text: str
    wording: Wording
    points: float
    reveals: bool = False

    def by_grader(self, assessment: Assessment, *, shows_guess: bool = True) -> Feedback:
        if assessment.reasons:
            return self.in_doubt(assessment, shows_guess=shows_guess and assessment.judged)
        return replace(
            self._with(as_found(self.wording, assessment), assessment.mark),
            words=highlighted(self.text, assessment),
            explanation=worded(assessment.said),
            missing_items=self._missing_items(assessment),
        )

    def in_doubt(self, assessment: Assessment, *, shows_guess: bool) -> Feedback:
        """Only what the grader noted while it knew of the doubt, and the teacher's hints."""
        observed = assessment if assessment.reasons and _has_observations(assessment) else None
        ideas = as_found(self.wording, observed)
        feedback = replace(self._with(ideas, None), standing=Standing.WAITS_FOR_TEACHER)
        if observed:
            left_out = {Sentence.WAITING, *(() if shows_guess else GUESSES)}
            remarks = (each for each in observed.said if each.sentence not in left_out)
            found = (each for each in observed.findings if each["verdict"] == Verdict.FOUND)
            credited = [s for each in found if shows_guess or each["sure"] for s in each["spans"]]
            words = with_marks(self.text, credited, observed.false_spans)
            feedback = replace(feedback, words=words, explanation=worded(remarks))
        if not shows_guess:
            return feedback
        guessed = "" if _is_guarded(assessment) else assessment.feedback
        return replace(
            feedback, standing=Standing.GUESSED, share=assessment.mark, guessed_explanation=guessed
        )

    def by_teacher(self, mark: Mark, assessment: Assessment | None) -> Feedback:
        observed = assessment if assessment and _has_observations(assessment) else None
        found = as_found(self.wording, observed)
        if (rubric := Rubric.of(self.wording)) and mark.ticks and rubric.applies_to(mark.ticks):
            made = (item for item in rubric.mistakes if item.key in ticked_keys(mark.ticks))
            feedback = replace(
                self._with(as_ticked(self.wording, found, mark.ticks), mark.share),
                explanation=worded(teachers_remarks(*(item.feedback for item in made))),
            )
        elif assessment and not assessment.reasons and isclose(assessment.mark, mark.share):
            feedback = self.by_grader(assessment)
        else:
            # The grader's explanation is of its own mark, and could contradict this one.
            feedback = self._with(beside_mark(found, mark.share), mark.share)
        return replace(feedback, standing=Standing.MARKED_BY_TEACHER, comment=mark.comment)

    def _with(self, ideas: Sequence[IdeaOutcome], share: float | None) -> Feedback:
        """A mark, with what the teacher wrote for the question and for its ideas."""
        hints = [*(idea.hint for idea in ideas if not idea.is_made), self.wording.hint]
        credited = [span for idea in ideas if idea.is_made for span in idea.spans]
        # A lone idea that the grader took from a reference would only repeat it.
        shown = ideas if self.reveals and (self.wording.ideas or len(ideas) > 1) else ()
        return Feedback(
            with_marks(self.text, credited, ()),
            self.points,
            Standing.MARKED_BY_PROGRAM,
            share=share,
            hints=list(dict.fromkeys(filter(None, hints))) if share != 1 else (),
            ideas=[(i, " … ".join(self.text[slice(*s)] for s in i.spans)) for i in shown],
            references=self.wording.full_answers if self.reveals else (),
            is_code=self.wording.kind is AnswerKind.CODE,
            is_choice=self.wording.kind is AnswerKind.CHOICE,
        )

    def _missing_items(self, assessment: Assessment) -> list[str]:
        """What these kinds find contradicted, such as a wrong option, is not something left out."""
        settings = self.wording.kind_settings
        takes_any = isinstance(settings, ListSettings) and settings.mode is ListMode.ANY
        if takes_any or assessment.mark == 1 or not (self.reveals and settings.kind.is_final):
            return []
        # Where nothing was found, they would only repeat the reference.
        if all(each["verdict"] != Verdict.FOUND for each in assessment.findings):
            return []
        return [f["idea"] for f in assessment.findings if f["verdict"] == Verdict.MISSING]


def _is_guarded(assessment: Assessment) -> bool:
    """Highlights would teach a better trick, or say which of several guesses was the right one."""
    return bool(assessment.cause) or Reason.SUSPECTED_TRICK in assessment.reasons


def _has_observations(assessment: Assessment) -> bool:
    """Whether its findings say which of them hold, and may be shown whatever the mark."""
    says_which = assessment.remarks is not None or not assessment.reasons
    return says_which and not _is_guarded(assessment)


def explaining_assessment(answer: Answer) -> Assessment | None:
    """The applied one, unless a newer one is sure of the same mark.

    No regrade is offered for that, so the mark would stay a guess for ever.
    """
    applied, latest = answer.assessment, answer.latest
    if applied and latest and applied.judged and not latest.reasons and latest.mark == applied.mark:
        return latest
    return applied


def feedback_on(answer: Answer, *, reveals: bool, provisional: bool) -> Feedback:
    """The feedback on an answer in an attempt that has been assessed, and is not all held."""
    question, assessment = answer.question, explaining_assessment(answer)
    text, points = answer.text, question.points
    if question.scoring is Scoring.DROPPED:
        return Feedback(text, points, Standing.DROPPED)
    if question.scoring is Scoring.CREDITED:
        return Feedback(text, points, Standing.CREDITED, share=1.0)
    explainer = Explainer(text, question.wording, points, reveals)
    if answer.mark and answer.is_seen:
        return explainer.by_teacher(answer.mark, assessment)
    if assessment is None:
        return Feedback(text, points, Standing.BEING_MARKED)
    if not answer.is_seen:
        return explainer.in_doubt(assessment, shows_guess=False)
    latest = answer.latest or assessment
    if assessment.judged and (answer.flagged or (latest.judged and latest.mark != assessment.mark)):
        # The grader has come to doubt a mark that the student has seen.
        feedback = explainer.in_doubt(assessment, shows_guess=True)
    else:
        feedback = explainer.by_grader(assessment)
    return replace(feedback, provisional=provisional and feedback.share is not None)
