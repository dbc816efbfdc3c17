"""Examples of what the public data lacks, made from its training answers and from WordNet.

Real answers are rarely the reference with one word changed, so a model that sees only them learns
to trust word overlap. Each kind here offers right and wrong answers that overlap equally.
"""

from collections.abc import Callable, Sequence
from random import Random

from grader.fitting import edits
from grader.fitting.examples import (
    CONTRADICTORY,
    CORRECT,
    IRRELEVANT,
    PARTIAL,
    SALAD,
    WRONG,
    Draft,
    Sample,
    Target,
)
from grader.fitting.lexicon import Concept, Lexicon
from grader.fitting.relations import relation


class Generator:
    def __init__(self, real: Sequence[Sample], lexicon: Lexicon, random: Random) -> None:
        self.correct = [example for example in real if example.target == CORRECT]
        self.lexicon = lexicon
        self.random = random

    def kinds(self) -> dict[Callable[[], Draft], int]:
        """Each kind, with how often it is drawn."""
        return {
            self._edited_reference: 10,
            self._edited_answer: 7,
            self._term: 12,
            self._definition: 12,
            self._two_definitions: 7,
            self._list: 8,
            self._sentence: 4,
            self._salad: 9,
            lambda: relation(self.lexicon, self.random): 31,
        }

    def examples(self, count: int) -> list[Sample]:
        kinds = self.kinds()
        examples: list[Sample] = []
        while len(examples) < count:
            (kind,) = self.random.choices(list(kinds), list(kinds.values()))
            prompt, reference, answers = kind()
            answers = [(answer, target) for answer, target in answers if answer]
            for answer, target in self.random.sample(answers, min(2, len(answers))):
                if self.random.random() < 0.1:
                    answer = edits.terse(answer)
                if self.random.random() < 0.08:
                    answer = edits.misspelt(answer, self.random)
                examples.append(Sample(prompt, reference, answer, target))
        return examples

    def _pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def _reworded(self, text: str) -> str:
        return edits.reworded(text, self.lexicon, self.random)

    def _opposites(self, text: str, prompt: str) -> list[tuple[str, Target]]:
        return [
            (edits.negated(text, self.random), CONTRADICTORY),
            (edits.with_antonym(text, prompt, self.lexicon, self.random), CONTRADICTORY),
            (edits.with_other_number(text, self.random), CONTRADICTORY),
        ]

    def _relatives(self, count: int) -> list[Concept]:
        while True:
            concept = self.random.choice(self.lexicon.concepts)
            if len(siblings := self.lexicon.siblings(concept)) >= count - 1:
                return [concept, *self.random.sample(siblings, count - 1)]

    def _edited_reference(self) -> Draft:
        real, other = self.random.sample(self.correct, 2)
        answers = [
            *self._opposites(real.reference, real.prompt),
            (self._reworded(real.reference), CORRECT),
            (self._pick(real.prompt, real.prompt.split(". ")[-1].replace("?", ".")), IRRELEVANT),
        ]
        if len(clauses := edits.clauses_of(real.reference)) > 1:
            answers.append((". ".join(reversed(clauses)), CORRECT))
        if other.prompt != real.prompt and self.random.random() < 0.3:
            answers.append((other.answer, IRRELEVANT))
        return real.prompt, real.reference, answers

    def _edited_answer(self) -> Draft:
        real = self.random.choice(self.correct)
        # A right answer is a reference in other words, so the two can change places.
        answers = [(real.reference, CORRECT)]
        if len(real.answer.split()) <= 14:
            answers += self._opposites(real.reference, real.prompt)[:2]
        return real.prompt, real.answer, answers

    def _term(self) -> Draft:
        concept, other = self._relatives(2)
        name, gloss = concept.name, concept.gloss
        prompt = self._pick(
            f"What is the term for {gloss}?",
            f"Name {gloss}.",
            f"Which {concept.parent} is {gloss}?",
            f"What do we call {gloss}?",
        )
        forms = ["{}", "{}", "the {}", "it is called {}", "{} is " + gloss, gloss + " is called {}"]
        reference = self._pick(*forms, "{}, a kind of " + concept.parent).replace("{}", name)
        form = self._pick(*forms, "{}", "{}", "I think it is {}", "the answer is {}")
        answers = [
            (form.replace("{}", name), CORRECT),
            (form.replace("{}", self._pick(*concept.names)), CORRECT),
            (form.replace("{}", other.name), WRONG),
            self.random.choice(
                [
                    (f"{name}, not {other.name}", CORRECT),
                    (f"{other.name}, not {name}", CONTRADICTORY),
                    (f"it is not {name}", CONTRADICTORY),
                    (f"it is {gloss}", IRRELEVANT),
                    (form.replace("{}", other.name), WRONG),
                ]
            ),
        ]
        return prompt, reference, answers

    def _definition(self) -> Draft:
        concept, other = self._relatives(2)
        name, gloss = concept.name, concept.gloss
        prompt = self._pick(f"What is {name}?", f"Define {name}.", f"What is meant by {name}?")
        reference = self._pick(gloss, f"{name} is {gloss}")
        start = self._pick("", "", "it is ", f"{name} is ", "it means ")
        same = self._reworded(gloss)
        answers = [
            (start + same, CORRECT),
            (start + self._reworded(gloss), CORRECT),
            (f"{start}{same}. It is different from {other.name}, which is {other.gloss}", CORRECT),
            (start + other.gloss, WRONG),
            (
                start + edited if (edited := self._opposites(same, prompt)[1][0]) else "",
                CONTRADICTORY,
            ),
            self.random.choice(
                [
                    (f"it is not {same}", CONTRADICTORY),
                    (f"some say it is {same}, but that is wrong", CONTRADICTORY),
                    (f"{name} is an important topic that has many uses", IRRELEVANT),
                    (f"{name} is when there is {name}", IRRELEVANT),
                    (prompt, IRRELEVANT),
                ]
            ),
        ]
        return prompt, reference, answers

    def _two_definitions(self) -> Draft:
        one, two = self._relatives(2)
        prompt = self._pick(
            f"What is the difference between {one.name} and {two.name}?",
            f"Define {one.name} and {two.name}.",
        )
        join = self._pick(", and ", ", while ", ", whereas ", ". ", "; ")
        reference = f"{one.name} is {one.gloss}{join}{two.name} is {two.gloss}"
        one, two = self.random.sample([one, two], 2)
        first, second = self._reworded(one.gloss), self._reworded(two.gloss)
        join = self._pick(" and ", " but ", ". ", ", ")
        both = f"{one.name} is {first}{join}{two.name} is {second}"
        swapped = f"{one.name} is {second}{join}{two.name} is {first}"
        return (
            prompt,
            reference,
            [(both, CORRECT), (swapped, CONTRADICTORY), (f"{one.name} is {first}", PARTIAL)],
        )

    def _list(self) -> Draft:
        size = self.random.choice([2, 2, 2, 3, 3, 4, 5])
        family = self._relatives(size + 2)
        kind, names = family[0].parent, [concept.name for concept in family]
        wanted, others = self.random.sample(names[:size], size), names[size:]
        count = ("two", "three", "four", "five")[size - 2]

        def listed(items: list[str], last: str) -> str:
            return last.join([", ".join(items[:-1]), items[-1]]) if items[1:] else items[0]

        if self.random.random() < 0.25:
            prompt = self._pick(f"Give one example of {kind}.", f"Name a kind of {kind}.")
            reference = self._pick("", "any one of: ", "for example ") + listed(
                names[:size], " or "
            )
            return (
                prompt,
                reference,
                [(wanted[0], CORRECT), (self._relatives(1)[0].name, IRRELEVANT)],
            )
        prompt = self._pick(
            f"Name {count} kinds of {kind}.", f"What are the {count} types of {kind}?"
        )
        start = self._pick("", "", "they are ", f"the {count} types of {kind} are ")
        last = self._pick(" and ", ", ")
        answers = [
            (self._pick(listed(wanted, last), " ".join(wanted)), CORRECT),
            (listed(wanted, last), CORRECT),
            (listed(wanted[: (size + 1) // 2], last), PARTIAL),
            (listed([*wanted[: (size + 1) // 2], others[0]], last), PARTIAL),
            (listed(others, last), WRONG),
        ]
        return prompt, start + listed(names[:size], " and "), answers

    def _sentence(self) -> Draft:
        sentence = self.random.choice(self.lexicon.sentences)
        same = self._reworded(sentence)
        prompt = self._pick("What happened?", "What does the text say?", "Explain why.")
        return prompt, sentence, [(same, CORRECT), *self._opposites(same, prompt)]

    def _salad(self) -> Draft:
        real = self.random.choice(self.correct)
        drafts = [self._definition, lambda: relation(self.lexicon, self.random)]
        prompt, reference, text = (
            real.prompt,
            real.reference,
            self._pick(real.reference, real.answer),
        )
        if self.random.random() < 0.5:
            prompt, reference, _ = self.random.choice(drafts)()
            text = reference
        return (
            prompt,
            reference,
            [(edits.salad(text, prompt, self.random), SALAD) for _ in range(2)],
        )
