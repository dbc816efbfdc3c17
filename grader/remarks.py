"""Feedback as data, so that a page can word it in the student's language."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, unique


def N_(template: str) -> str:
    """Marks text for the translators. The grader itself speaks only English."""
    return template


@unique
class Sentence(Enum):
    """Databases hold these names and their values' names, so none is renamed or removed."""

    # The teacher's own words, which are never translated.
    TEACHERS = "%(text)s"
    WAITING = N_("Your teacher will look at this answer.")

    CORRECT = N_("Correct.")
    PARTLY_RIGHT = N_("Partly right.")
    NO_CREDIT = N_("This does not earn credit.")
    NOT_QUITE = N_("Not quite.")
    COVERS_ALL = N_("Your answer covers what was asked.")
    COVERS_ENOUGH = N_("Your answer covers enough for full marks.")

    BLANK = N_("No answer was given.")
    NO_ATTEMPT = N_("This does not attempt the question. Write down what you do know.")
    REPEATS_PROMPT = N_("This repeats the question. Add what the question asks you for.")
    COMMON_MISTAKE = N_("This is a common mistake. Go back to the material and try again.")
    PARTLY_MISTAKEN = N_("One part of your answer is a common mistake.")
    OTHER_LANGUAGE = N_("This seems to be in another language, so your teacher will mark it.")
    FAILED = N_("This could not be marked automatically, so your teacher will mark it.")

    CREDIT_FOR = N_("You have credit for “%(words)s”.")
    CONFLICTS = N_("Look again at “%(words)s”, which conflicts with what was expected.")
    MAY_CONFLICT = N_("Look again at “%(words)s”, which may conflict with what was expected.")
    ONE_PART_ONLY = N_("You answer “%(answered)s”, but “%(part)s” still needs more.")
    PART_LACKING = N_("Look again at this part of the question: “%(part)s”.")
    POINTS_MADE = N_("You make %(made)s of the %(total)s expected points.")
    AT_LEAST_MADE = N_("You make at least %(made)s of the %(total)s expected points.")
    POINTS_EXPECTED = N_("A full answer makes %(total)s points.")
    MAY_LACK_PART = N_("This part of the question may need more: “%(part)s”.")
    MAY_MAKE = N_("You seem to make %(made)s of the %(total)s expected points.")
    MAY_APPLY = N_("This may apply: %(text)s")
    MAIN_POINT_MISSING = N_("The point that the question asks for was not found in your answer.")
    SOMETHING_MISSING = N_("Something is still missing.")
    CHECK_DETAILS = N_("Check the exact numbers, units, symbols and terms that you used.")

    LOOK_AT_WORDS = N_("Look again at “%(words)s”.")
    LOOK_AT_PARTS = N_("Look again at %(parts)s.")
    CHECK_ORDER = N_("Check the order.")
    CHECK_CAPITALS = N_("Check your capital letters.")
    CHECK_ACCENTS = N_("Check your accents.")
    CHECK_PUNCTUATION = N_("Check your punctuation.")
    CHECK_CONTRACTIONS = N_("Check whether a short or a full form is asked for.")
    SIMPLIFY = N_("Simplify it as far as it goes.")
    EXPAND = N_("Multiply out the brackets and collect the terms.")
    FACTORISE = N_("Factorise it fully.")
    SOLVE = N_("Get the letter that is asked for alone on one side.")
    CHECK_UNIT = N_("Check your unit.")
    GIVE_UNIT = N_("Give the unit.")
    IN_ASKED_UNIT = N_("Give it in the unit that is asked for.")
    TO_ONE_PLACE = N_("Give it to 1 decimal place.")
    TO_PLACES = N_("Give it to %(digits)s decimal places.")
    TO_ONE_FIGURE = N_("Give it to 1 significant figure.")
    TO_FIGURES = N_("Give it to %(digits)s significant figures.")
    IN_STANDARD_FORM = N_("Give it in standard form.")
    IN_LOWEST_TERMS = N_("Give it as a fraction in its lowest terms.")
    AS_FRACTION = N_("Give it as a fraction.")
    AS_MIXED_NUMBER = N_("Give it as a mixed number.")
    AS_DECIMAL = N_("Give it as a decimal.")
    AS_PERCENTAGE = N_("Give it as a percentage.")

    READ_AS = N_("Read as %(value)s")
    TOO_LONG_TO_READ = N_("This is too long to read.")
    NO_FORMULA = N_("No formula can be read in this. Check its brackets, and write powers with ^.")
    NO_NUMBER = N_("No final number can be read in this.")
    NO_DATE = N_("No final date can be read in this.")
    NO_TIME = N_("No final time can be read in this.")
    SEVERAL_NUMBERS = N_(
        "This has more than one number. End with “Answer:” and the one that you mean."
    )
    SEVERAL_DATES = N_("This has more than one date. End with “Answer:” and the one that you mean.")
    SEVERAL_TIMES = N_("This has more than one time. End with “Answer:” and the one that you mean.")

    def __call__(self, **values: str | int) -> "Remark":
        return Remark(self, tuple(values.items()))


# These follow from a mark that is in doubt, and are shown only where that mark is.
GUESSES = frozenset({Sentence.MAY_LACK_PART, Sentence.MAY_MAKE, Sentence.MAY_APPLY})


@dataclass(frozen=True)
class Remark:
    sentence: Sentence
    values: tuple[tuple[str, str | int], ...] = ()

    def __str__(self) -> str:
        return self.sentence.value % dict(self.values)


Remarks = tuple[Remark, ...]


def teachers_remarks(*texts: str) -> Remarks:
    return tuple(Sentence.TEACHERS(text=text) for text in dict.fromkeys(texts) if text)


def verdict_on(mark: float) -> Remark:
    sentence = Sentence.PARTLY_RIGHT if mark else Sentence.NO_CREDIT
    return (Sentence.CORRECT if mark == 1 else sentence)()


def in_english(remarks: Iterable[Remark]) -> str:
    return " ".join(map(str, remarks))
