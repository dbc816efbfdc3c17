"""Examples in which the same words are right or wrong according to who does what to whom."""

from random import Random

from grader.fitting.edits import OPPOSITES
from grader.fitting.examples import (
    CONTRADICTORY,
    CORRECT,
    IRRELEVANT,
    PARTIAL,
    WRONG,
    Draft,
)
from grader.fitting.lexicon import Lexicon

# Each verb as base form, third person and participle, then one that means the same and one that
# means the opposite.
VERBS = [
    line.split()
    for line in """cause causes caused leads_to prevents
produce produces produced makes destroys
absorb absorbs absorbed takes_in gives_off
release releases released gives_off takes_in
increase increases increased raises reduces
reduce reduces reduced lowers boosts
activate activates activated switches_on inhibits
block blocks blocked stops allows
attract attracts attracted pulls_in repels
contain contains contained holds lacks
control controls controlled regulates ignores
protect protects protected shields harms
defeat defeats defeated beats loses_to
support supports supported backs opposes
store stores stored keeps discards
heat heats heated warms cools
weaken weakens weakened undermines strengthens
create creates created generates removes
consume consumes consumed uses_up produces
precede precedes preceded comes_before follows
appoint appoints appointed chooses dismisses
orbit orbits orbited goes_around avoids
require requires required needs excludes
damage damages damaged harms repairs""".splitlines()
]
COMPARATIVES = [
    word for word in OPPOSITES if word.endswith("er") and word not in ("after", "never")
]
_RISES = ["increases", "rises", "goes up", "grows", "gets higher", "gets bigger", "will increase"]
_FALLS = ["decreases", "falls", "goes down", "drops", "gets lower", "is reduced", "will decrease"]
_STEADY = ["stays the same", "does not change", "is constant", "is unaffected"]
_CHANGES = ["converts {} into {}", "turns {} into {}", "changes {} to {}", "makes {1} from {0}"]
_MOVES = ["carries it from {} to {}", "moves it out of {} and into {}", "takes it to {1} from {0}"]


def relation(lexicon: Lexicon, random: Random) -> Draft:
    concept = random.choice(lexicon.concepts)
    first, second = random.sample(
        [*lexicon.siblings(concept), *random.sample(lexicon.concepts, 2)], 2
    )
    article = random.choice(["", "the "])
    names = [article + each.name for each in (concept, first, second)]
    kind = random.choice([_action, _action, _comparison, _trend, _direction, _two_actions, _reason])
    return kind(random, *random.sample(names, 3))


def _verb(random: Random) -> list[str]:
    return [form.replace("_", " ") for form in random.choice(VERBS)]


def _action(random: Random, a: str, b: str, c: str) -> Draft:
    base, does, done, same, opposite = _verb(random)
    reference = random.choice([f"{a} {does} {b}", f"{a} {does} {b}", f"{b} is {done} by {a}"])
    verb = random.choice([does, same])
    answers = [
        (f"{a} {same} {b}", CORRECT),
        (f"{b} is {done} by {a}", CORRECT),
        (f"{b} {verb} {a}", CONTRADICTORY),
        (f"{a} is {done} by {b}", CONTRADICTORY),
        (random.choice([f"{a} {opposite} {b}", f"{a} does not {base} {b}"]), CONTRADICTORY),
    ]
    prompt, right, wrong = random.choice(
        [
            (f"What does {a} {base}?", b, c),
            (f"What {does} {b}?", a, c),
            (f"What does {a} do?", f"it {verb} {b}", f"it {verb} {c}"),
            (f"What is the role of {a}?", f"to {base} {b}", f"it {opposite} {b}"),
            (f"How are {a} and {b} related?", f"{a} {does} {b}", f"{a} and {b} are related"),
        ]
    )
    return prompt, reference, [*answers, (right, CORRECT), (right, CORRECT), (wrong, WRONG)]


def _comparison(random: Random, a: str, b: str, c: str) -> Draft:
    more = random.choice(COMPARATIVES)
    less = OPPOSITES[more]
    one, two = random.sample([a, b], 2)
    answers = [
        (f"{b} is {less} than {a}", CORRECT),
        (f"{a} is {more}", CORRECT),
        (f"{b} is {more} than {a}", CONTRADICTORY),
        (
            random.choice([f"{a} is {less} than {b}", f"{one} and {two} are the same"]),
            CONTRADICTORY,
        ),
    ]
    prompt = f"How does {one} compare with {two}?"
    if random.random() < 0.4:
        prompt = f"Which is {more}, {one} or {two}?"
        answers += [(a, CORRECT), (b, CONTRADICTORY)]
    return prompt, f"{a} is {more} than {b}", answers


def _trend(random: Random, a: str, b: str, c: str) -> Draft:
    pick = random.choice
    cause, reverse = random.sample([_RISES, _FALLS], 2)
    effect, opposite = random.sample([_RISES, _FALLS], 2)
    prompt = f"What happens to {b} when {a} {pick(cause)}?"
    reference = pick([f"{b} {pick(effect)}", f"as {a} {pick(cause)}, {b} {pick(effect)}"])
    answers = [
        (f"it {pick(effect)}", CORRECT),
        (pick(effect), CORRECT),
        (f"if {a} {pick(cause)} then {b} {pick(effect)}", CORRECT),
        (f"{pick(['it', b])} {pick(opposite + _STEADY)}", CONTRADICTORY),
        (f"{b} {pick(opposite)} when {a} {pick(cause)}", CONTRADICTORY),
        pick(
            [
                (f"{b} {pick(effect)} when {a} {pick(reverse)}", CONTRADICTORY),
                (f"it {pick(effect)} or it {pick(opposite)} or it {pick(_STEADY)}", WRONG),
                (f"{a} {pick(cause)}", IRRELEVANT),
            ]
        ),
    ]
    return prompt, reference, answers


def _direction(random: Random, a: str, b: str, c: str) -> Draft:
    forms = random.choice([_CHANGES, _MOVES])
    reference, first, second = (
        f"{random.choice(['it', c])} {form}" for form in random.choices(forms, k=3)
    )
    answers = [(first.format(a, b), CORRECT), (second.format(b, a), CONTRADICTORY)]
    return f"What does {c} do?", reference.format(a, b), answers


def _two_actions(random: Random, a: str, b: str, c: str) -> Draft:
    (_, first, _, first_again, _), (_, second, _, second_again, _) = _verb(random), _verb(random)
    prompt = random.choice([f"What does {a} do?", f"Give two functions of {a}.", f"Describe {a}."])
    reference = f"{random.choice(['it', a])} {first} {b} and {second} {c}"
    if {first, first_again} & {second, second_again}:
        return prompt, reference, []
    verbs = [random.choice([first, first_again]), random.choice([second, second_again])]
    one, two = random.sample([f"{verbs[0]} {b}", f"{verbs[1]} {c}"], 2)
    start = random.choice(["it ", f"{a} ", ""])
    answers = [
        (f"{start}{one}{random.choice([' and ', ', ', '. It also '])}{two}", CORRECT),
        (start + one, PARTIAL),
        (f"{start}{verbs[0]} {c} and {verbs[1]} {b}", CONTRADICTORY),
    ]
    return prompt, reference, answers


def _reason(random: Random, a: str, b: str, c: str) -> Draft:
    base, does, done, same, opposite = _verb(random)
    effect = f"{c} {random.choice(_RISES + _FALLS)}"
    reference = random.choice([f"{effect} because {a} {does} {b}", f"{a} {does} {b}, so {effect}"])
    answers = [
        (f"{random.choice(['because ', ''])}{a} {same} {b}", CORRECT),
        (f"{b} is {done} by {a}", CORRECT),
        (f"{effect} since {a} {same} {b}", CORRECT),
        (f"{effect} because {b} {does} {a}", CONTRADICTORY),
        (f"because {a} {random.choice([opposite, f'cannot {base}'])} {b}", CONTRADICTORY),
        (f"because {effect}", IRRELEVANT),
    ]
    return f"Explain why {effect}.", reference, answers
