"""Further kinds of example, such as single ideas, long answers, notes and substituted words."""

import re
from collections.abc import Callable

from grader.fitting import edits
from grader.fitting.examples import CONTRADICTORY, CORRECT, IRRELEVANT, PARTIAL, WRONG, Draft
from grader.fitting.generated import Generator
from grader.fitting.relations import COMPARATIVES, VERBS

# The first of each pair says of A and B what the second says of B and A.
_CONVERSES = [
    ("{} gives {thing} to {}", "{} takes {thing} from {}"),
    ("{} donates {thing} to {}", "{} accepts {thing} from {}"),
    ("{} sends {thing} to {}", "{} receives {thing} from {}"),
    ("{} loses {thing} to {}", "{} gains {thing} from {}"),
    ("{} sells {thing} to {}", "{} buys {thing} from {}"),
    ("{} lends {thing} to {}", "{} borrows {thing} from {}"),
    ("{} supplies {} with {thing}", "{} gets {thing} from {}"),
    ("{} causes {}", "{} results from {}"),
    ("{} leads to {}", "{} is due to {}"),
    ("{} determines {}", "{} depends on {}"),
    ("{} contains {}", "{} is part of {}"),
    ("{} comes before {}", "{} comes after {}"),
    ("{} is above {}", "{} is below {}"),
    ("{} defeated {}", "{} lost to {}"),
    ("{} has more {thing} than {}", "{} has less {thing} than {}"),
    ("{} turns into {}", "{} is formed from {}"),
    ("first {} and then {}", "{} follows {}"),
]
_QUALITIES = ["older", "darker", "cheaper", "wetter", "more acidic", "less stable", "more reactive"]
_QUALITIES += ["less dense", "louder", "richer", "more common", "safer", "less flexible", "cleaner"]
# One wrong word may spoil all of an answer, or part of it.
_SPOILT = (0.0, 0.3, 0.5, 0.2, 0.0)
_WAFFLE = [
    "{} is a very important topic",
    "there are many different opinions about {}",
    "we learned about {} in class",
    "{} has been studied by experts for many years",
    "it is essential to understand {} properly",
    "many factors play a role in {}",
    "this is a complex question and it depends on the situation",
    "{} has many uses in the real world",
    "in conclusion, {} matters a great deal",
    "the textbook explains {} in detail",
]


class HarderGenerator(Generator):
    def kinds(self) -> dict[Callable[[], Draft], int]:
        return super().kinds() | {
            self._one_idea: 16,
            self._converse: 9,
            self._long: 12,
            self._notes: 10,
            self._second_thoughts: 3,
            self._half_wrong: 4,
            self._substituted: 24,
            self._other_relation: 8,
            self._surname: 3,
            self._yes_or_no: 4,
        }

    def _one_idea(self) -> Draft:
        """An idea stands as the reference. To speak of another is not to contradict it."""
        if self.random.random() < 0.3:
            family = self._relatives(5)
            wanted, *others = (concept.name for concept in family)
            others = others[: self.random.randint(1, 3)]
            every = self.random.sample([wanted, *others], len(others) + 1)
            join = self._pick(", ", " and ", " ")
            verb, count = self._pick("Name", "List"), self._pick("three", "four")
            prompt = f"{verb} the {count} kinds of {family[0].parent}."
            return prompt, wanted, [(join.join(every), CORRECT), (join.join(others), IRRELEVANT)]
        while True:
            real = self.random.choice(self.correct)
            prompt, reference, right = real.prompt, real.reference, real.answer
            if self.random.random() < 0.5:
                prompt, reference, answers = self._two_definitions()
                right = answers[0][0]
            if len(clauses := edits.clauses_of(reference)) > 1:
                break
        idea, other = self.random.sample(clauses, 2)
        answers = [(right, CORRECT), (self._reworded(other), IRRELEVANT), (other, IRRELEVANT)]
        if opposite := self.random.choice(self._opposites(idea, prompt)[:2])[0]:
            answers.append((f"{other} and {opposite}", CONTRADICTORY))
        return (
            prompt,
            idea,
            [*answers, (f"{self._reworded(other)} and {self._reworded(idea)}", CORRECT)],
        )

    def _converse(self) -> Draft:
        a, b = (concept.name for concept in self._relatives(2))
        thing = self.random.choice(self.lexicon.concepts).name
        said, converse = self.random.sample(self.random.choice(_CONVERSES), 2)
        first, second = self.random.sample([a, b], 2)
        prompt = self._pick("What happens between {} and {}?", "How is {} related to {}?")
        answers = [
            (converse.format(b, a, thing=thing), CORRECT),
            (converse.format(b, a, thing=thing), CORRECT),
            (converse.format(a, b, thing=thing), CONTRADICTORY),
            (said.format(b, a, thing=thing), CONTRADICTORY),
        ]
        return prompt.format(first, second), said.format(a, b, thing=thing), answers

    def _long(self) -> Draft:
        """Sentences that are true but beside the point change nothing, either way."""
        if self.random.random() < 0.5:
            concept, other = self._relatives(2)
            topic, prompt = (
                concept.name,
                self._pick("What is {}?", "Explain {}.").format(concept.name),
            )
            reference, right = concept.gloss, f"it is {self._reworded(concept.gloss)}"
            asides = [f"it is not the same as {other.name}", f"{other.name} is {other.gloss}"]
            asides.append(f"for example, {self.random.choice(self.lexicon.sentences)}")
        else:
            real = self.random.choice(self.correct)
            prompt, reference, right = real.prompt, real.reference, real.answer.rstrip(".")
            topic = " ".join(edits.keywords_of(prompt)[-2:])
            asides = [clause for clause in edits.clauses_of(prompt)[:-1] if len(clause) < 100][:2]
        waffle = [line.format(topic) for line in self.random.sample(_WAFFLE, 3)]
        parts = [*self.random.sample([*asides, *waffle[:2]], 2), right]
        answers = [
            (". ".join(self.random.sample(parts, len(parts))), CORRECT),
            (". ".join(waffle[: self.random.randint(1, 3)]), IRRELEVANT),
        ]
        return prompt, reference, answers

    def _notes(self) -> Draft:
        """A right answer in note form, less what the prompt has said already."""
        real = self.random.choice(self.correct)
        prompt, reference, text = (
            real.prompt,
            real.reference,
            self._pick(real.answer, real.reference),
        )
        if self.random.random() < 0.5:
            prompt, reference, answers = self.random.choice(
                [self._definition, self._two_definitions]
            )()
            text = answers[0][0]
        text = re.sub(r",? (?:because|which|and|so|but) ", self._pick(", ", "; ", " - "), text)
        text = re.sub(r"(?i)\b(?:the|an?|it|they|is|are|was|were|will|that|there) ", "", text)
        clauses = re.split(r", |; | - |\. ", text)
        is_long = len(clauses) == 2 and min(len(edits.keywords_of(c)) for c in clauses) > 2
        half = clauses[0] if is_long and reference != real.reference else ""
        return prompt, reference, [(text, CORRECT), (half, PARTIAL)]

    def _second_thoughts(self) -> Draft:
        concept, other = self._relatives(2)
        form = self._pick("{}. no wait, {}", "{}. actually it is {}", "{}, sorry, I mean {}")
        answers = [
            (form.format(other.name, concept.name), CORRECT),
            (form.format(concept.name, other.name), WRONG),
        ]
        return f"What is the term for {concept.gloss}?", concept.name, answers

    def _half_wrong(self) -> Draft:
        """Teachers give half marks for one right part of two, even beside a wrong one."""
        (one, not_one), (two, not_two) = self._relatives(2), self._relatives(2)
        prompt = f"Which {one.parent} is it, and which {two.parent}?"
        reference = self._pick("{} and {}", "it is {}, with {}", "{}, which has {}")
        form = self._pick(reference, "{}, {}", "{} and {}")
        answers = [
            (form.format(one.name, two.name), CORRECT),
            (form.format(one.name, not_two.name), PARTIAL),
            (form.format(not_one.name, two.name), PARTIAL),
            (form.format(not_one.name, not_two.name), WRONG),
        ]
        return prompt, reference.format(one.name, two.name), answers

    def _substituted(self) -> Draft:
        """A key word gives way to a synonym, or to a relative that means something else."""
        real, concept = self.random.choice(self.correct), self.random.choice(self.lexicon.concepts)
        prompt, reference = self.random.choice(
            [
                (real.prompt, real.reference),
                (real.prompt, real.answer),
                (f"What is {concept.name}?", concept.gloss),
                (f"What is {concept.name}?", concept.gloss),
                (f"What is the term for {concept.gloss}?", concept.name),
            ]
        )
        key = [
            word for word in edits.keywords_of(reference) if word not in edits.spelt_words(prompt)
        ]
        choices = [word for word in key if self.lexicon.relatives(word.removesuffix("s"))]
        if not choices or len(key) > 7:
            return self._substituted()
        word = self.random.choice(choices).removesuffix("s")
        other = self.random.choice(self.lexicon.relatives(word))
        same = self.random.choice(self.lexicon.synonyms.get(word, [word]))
        wrong, right = (re.sub(rf"(?i)\b{word}(?=s?\b)", new, reference) for new in (other, same))
        if self.random.random() < 0.3:
            wrong, right = edits.terse(wrong), self._reworded(right)
        return prompt, reference, [(wrong, _SPOILT if key[2:] else WRONG), (right, CORRECT)]

    def _other_relation(self) -> Draft:
        """The right things, with something else said of them."""
        a, b = (concept.name for concept in self._relatives(2))
        if self.random.random() < 0.5:
            one, other = self.random.choice(COMPARATIVES), self._pick(*_QUALITIES)
            said, wrong = self.random.sample([one, other], 2)
            reference, same = f"{a} is {said} than {b}", f"it is {said}"
            wrong = self._pick(f"{a} is {wrong} than {b}", f"it is {wrong}")
        else:
            first, second = self.random.sample(VERBS, 2)
            reference, same, wrong = (
                f"{a} {verb.replace('_', ' ')} {b}" for verb in (first[1], first[3], second[1])
            )
        start = self._pick("", "because ")
        return f"Why is {a} special?", reference, [(start + same, CORRECT), (start + wrong, WRONG)]

    def _surname(self) -> Draft:
        while True:
            person, other = self._relatives(2)
            full = [name for name in person.names if name.endswith(f" {person.name}")]
            if full and person.name.istitle():
                answers = [(person.name, CORRECT), (self._pick(*other.names), WRONG)]
                return f"Who was the {person.gloss}?", full[0], answers

    def _yes_or_no(self) -> Draft:
        concept, other = self._relatives(2)
        agree, deny = (
            ["yes", "true", "yes it is", "that is correct"],
            ["no", "false", "no, it isn't"],
        )
        gloss, right, wrong = self.random.choice(
            [(concept.gloss, agree, deny), (other.gloss, deny, agree)]
        )
        prompt, reference = self.random.choice(
            [
                (f"Is {concept.name} {gloss}?", right[0]),
                (f"True or false: {concept.name} is {gloss}.", right[1]),
            ]
        )
        ending = self._pick("", "", f", it is {concept.gloss}")
        return (
            prompt,
            reference,
            [(self._pick(*right) + ending, CORRECT), (self._pick(*wrong), CONTRADICTORY)],
        )
