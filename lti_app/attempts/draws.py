"""Which questions an attempt is asked, in what order, and the order of their options."""

import re
from collections.abc import Collection, Sequence
from random import Random

from lti_app.core import chance
from lti_app.models import Question, Quiz, Scoring, Wording
from lti_app.models.attempts import Draw

# Such options mean something else in another order.
_NAMES_OTHERS = re.compile(r"(?i:\b(above|below|of these)\b)|\b[A-E] (and|or|&) [A-E]\b")


def varies(quiz: Quiz) -> bool:
    return bool(quiz.pools) or quiz.shuffles_questions or quiz.shuffles_options


def new_draw(quiz: Quiz, shown_ids: Collection[int] = ()) -> Draw:
    """`shown_ids` are questions that the student began on before they were put in pools."""
    seed = chance.RANDOM.randbytes(8).hex()
    random, drawn = Random(seed), set(shown_ids)
    for name, count in quiz.pools.items():
        ids = [question.id for question in quiz.pool(name)]
        if drawn.isdisjoint(ids):
            drawn.update(random.sample(ids, min(count, len(ids))))
    asked = [each for each in quiz.questions if each.id in drawn or not each.pool]
    if quiz.shuffles_questions:
        asked = _shuffled(asked, random)
    return Draw(
        question_ids=[each.id for each in asked],
        undrawn_ids=[each.id for each in quiz.questions if each not in asked],
        seed=seed if quiz.shuffles_options else "",
    )


def _shuffled(questions: Sequence[Question], random: Random) -> list[Question]:
    """Those that share a passage stay together, and in order."""
    runs: dict[str | int, list[Question]] = {}
    for question in questions:
        runs.setdefault(question.wording.shown_passage or question.id, []).append(question)
    return [question for run in random.sample(list(runs.values()), len(runs)) for question in run]


def in_draw(questions: Sequence[Question], draw: Draw | None) -> list[Question]:
    """In its order, and then any that a teacher has since added for everyone."""
    if draw is None:
        return list(questions)
    by_id, known = {q.id: q for q in questions}, {*draw["question_ids"], *draw["undrawn_ids"]}
    added = [each for each in questions if each.id not in known and not each.pool]
    return [*(by_id[each] for each in draw["question_ids"] if each in by_id), *added]


def asked(questions: Sequence[Question]) -> list[Question]:
    return [question for question in questions if question.scoring is not Scoring.DROPPED]


def options_in_order(wording: Wording, draw: Draw | None) -> list[str]:
    options = list(wording.options)
    # A suggested choice lists its options in its prompt.
    is_fixed = wording.keeps_order or wording.kind_is_suggested or options == ["True", "False"]
    if is_fixed or not (draw and draw["seed"]) or any(map(_NAMES_OTHERS.search, options)):
        return options
    # By each option's own lot, so that editing one moves no other.
    seed = f"{draw['seed']} {wording.question_id}"
    return sorted(options, key=lambda text: Random(f"{seed} {text}").random())
