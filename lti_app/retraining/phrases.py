"""How versions and reports are put into words, on their pages and on the command line."""

from collections.abc import Mapping, Sequence
from typing import Any

from lti_app.core.formatting import counted
from lti_app.models import ModelVersion, Origin

# Each comparison's title, and what it measures.
COMPARISONS = {
    "answers": (
        "New answers",
        "More answers to questions that have been marked. Both models also learn from the other "
        "marks that teachers gave on each question.",
    ),
    "questions": (
        "New questions",
        "Questions that neither model had seen, in a quiz with no marks yet.",
    ),
    "next_term": (
        "The same questions next term",
        "The same answers as the first, graded before anyone has marked the question.",
    ),
    "sample": (
        "Random checks",
        "Only those new answers that were drawn as random checks.",
    ),
}
# Each figure's name and format.
FIGURES = {
    "error": ("Mean error", ".1%"),
    "bias": ("Bias", "+z.1%"),
    "exact": ("Exact agreement", ".0%"),
    "kappa": ("Quadratic weighted kappa", "z.2f"),
    "correlation": ("Correlation", "z.2f"),
}
NO_CHANGE = "No existing grade changes until a teacher confirms a regrade."
LEANING = (
    "Teachers mostly mark the answers that the grader doubted, so these marks lean toward the hard "
    "ones, and the errors here are likely to be higher than over the whole class."
)


def title_of(number: int) -> str:
    return f"version {number}" if number else "the base model"


def activated(number: int) -> str:
    return f"New answers are now graded by {title_of(number)}. {NO_CHANGE}"


def rolled_back(number: int) -> str:
    return f"Rolled back to {title_of(number)}. {NO_CHANGE}"


def refit_offer(number: int) -> str:
    return (
        f"Shortmark has a newer way of reading answers than version {number} uses. That version "
        "marks as it always did. Retrain to refit its marks on the newer one, and compare the two."
    )


def figure(estimate: Sequence[float | None], style: str) -> tuple[str, str]:
    """The value, and its interval."""
    value, lowest, highest = estimate
    if value is None:
        return "–", ""
    # Where every answer gave the same, resampling cannot say how sure the value is.
    if lowest == highest:
        return format(value, style), ""
    return format(value, style), f"{format(lowest, style)} to {format(highest, style)}"


def verdict(change: Sequence[float]) -> str:
    """Of the change in mean error."""
    _, lowest, highest = change
    return "Better" if highest < 0 else "Worse" if lowest > 0 else "No clear difference"


def source_of(version: ModelVersion) -> str:
    settings = version.settings
    if version.origin in (Origin.IMPORTED, Origin.INHERITED):
        return f"{version.origin.title()} from {settings['source']}"
    parts = [
        counted(settings[key], noun, plural)
        for key, noun, plural in [
            ("given", "teacher's mark", "teachers' marks"),
            ("uploaded", "uploaded mark", ""),
            ("inherited", "inherited mark", ""),
        ]
        if settings[key]
    ]
    return f"{version.origin.title()} on {' and '.join(parts)}"


def head_start(rival: str) -> str:
    return (
        f"{rival.capitalize()} learnt from marks that this course does not have, such as those of "
        "a removed upload. If any of the same answers are tested here, its figures are too good."
    )


def tricks_verdict(tricks: Sequence[Mapping[str, Any]], rival: str) -> str:
    if not tricks:
        return "The course had no question to try the standard tricks on."
    tried, before, after = (
        sum(trick[column] for trick in tricks) for column in ("count", "current", "candidate")
    )
    return (
        f"Of {tried} answers written to fool a grader, {after} fooled this version "
        f"and {before} fooled {rival}."
    )


def readers_verdict(errors: Mapping[str, Any]) -> str:
    return (
        f"On the {errors['count']:,} new answers that {errors['name']} also read, this version's "
        f"mean error was {errors['together']:.1%} with its opinions and {errors['local']:.1%} "
        f"without. The opinions alone had {errors['second']:.1%}."
    )


def words_verdict(words: Mapping[str, Any] | None) -> str:
    if words is None:
        return "None: it was not trained with course material."
    if not words["vocabulary"]:
        return "Left out: there was too little material, or too few marks to test them on."
    return (
        f"{'Used' if words['used'] else 'Left out'}: the mean error on held-out marks was "
        f"{words['with']:.1%} with them and {words['without']:.1%} without."
    )
