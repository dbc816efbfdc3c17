"""The metrics of an answer's place in a passage, put into plain words."""

from collections.abc import Iterator

from grader.difficulty.locating import Place
from grader.difficulty.passage import Field
from grader.difficulty.types import Metrics, QuestionRemark

# One shared word is usually just the topic.
_MIN_CLUSTER = 2
_MAX_DISTANCE_BESIDE = 3
_MIN_SHARE_OF_PEAK = 0.75
_LONG_ANSWER = 4
# Nearly all of the passages that the regression was fitted on are shorter.
_LONG_PASSAGE = 400


def passage_remarks(metrics: Metrics, field: Field, place: Place) -> Iterator[QuestionRemark]:
    yield _on_density(metrics, field)
    if metrics.get("competing_ner") == 1:
        yield QuestionRemark(
            "only_candidate",
            "The answer is the only name, date or amount of its kind in the passage.",
            "It can be picked out without reading. Use a passage with others like it.",
        )
    if not place.is_literal:
        share = "all" if place.coverage == 1 else f"{place.coverage:.0%}"
        yield _note(
            "loose_match",
            "The reference is not in the passage word for word. The closest part has "
            f"{share} of its key words.",
            "Check that this part is the answer: the figures rest on it.",
        )
    if metrics["answer_length"] >= _LONG_ANSWER:
        yield _note(
            "long_answer",
            f"The answer takes {metrics['answer_length']:,.0f} words of the passage, which by "
            "itself raises the difficulty.",
            "Programs seldom pick out a long answer exactly. A student could still copy it.",
        )
    if len(field.counts) > _LONG_PASSAGE:
        yield _note(
            "long_passage",
            "The passage is far longer than the single paragraphs that the check was measured on.",
            "Trust the shading more than the difficulty.",
        )


def _on_density(metrics: Metrics, field: Field) -> QuestionRemark:
    peak = max(field.counts)
    if not peak:
        return _note(
            "no_shared_words",
            "The question shares no key words with the passage.",
            "A text search has nothing to go on.",
        )
    is_near_the_peak = (
        metrics["proximity"] <= _MAX_DISTANCE_BESIDE
        or metrics["density"] >= _MIN_SHARE_OF_PEAK * peak
    )
    if is_near_the_peak and peak >= _MIN_CLUSTER:
        where = "right beside" if metrics["nearest"] <= _MAX_DISTANCE_BESIDE else "close to"
        return QuestionRemark(
            "beside_question_words",
            f"The answer sits {where} the question's own words.",
            "A text search leads to it. To test understanding, use other words, or ask for "
            "something that joins two parts of the passage.",
        )
    if peak < _MIN_CLUSTER:
        return _note(
            "few_shared_words",
            "The question's words do not gather anywhere in the passage.",
            "A text search has little to go on.",
        )
    return _note(
        "away_from_question_words",
        f"The question's words are thickest {metrics['proximity']:,.0f} words from the answer.",
        "A text search leads elsewhere first.",
    )


def _note(name: str, text: str, advice: str) -> QuestionRemark:
    return QuestionRemark(name, text, advice, is_warning=False)
