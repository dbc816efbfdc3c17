"""The English around an answer: small words, denials and hedges."""

import re

from grader.text.markup import plain
from grader.text.words import without_accents

NEGATION = re.compile(
    r"\b(?:not|never|neither|nor|except|without|unlike|cannot|no(?= [a-z])|instead of|rather than"
    r"|other than|anything but|(?:is|are|was|were|does|do|did|ca|wo|could|would)n'?t)\b|≠|!=",
    re.IGNORECASE,
)
HEDGE = re.compile(r"\b(?:or|either|maybe|perhaps|possibly|alternatively)\b", re.IGNORECASE)
RETRACTION = re.compile(
    r"\b(?:wrong|incorrect|untrue|is false|a myth|a lie|kidding|scratch that|no,? wait"
    r"|(?:actually|wait),? no)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"(?:(?<![\w)])-)?\d+(?:\.\d+)?(?!\w)|\w+(?:'\w+)?(?:\+\+?(?!\w)|#)?")
ARTICLES = frozenset({"a", "an", "the"})
# Words that can stand around an answer without changing it.
_FILLER = """a an the it its it's this that these those they they're them there i we you my our is
are was were be been am has have had do does did will would should can of to in on at by for from
with as and so then also too both each all only just answer answers final ans think believe say
guess called named known include includes including contain contains consist consists made up
following first firstly second secondly third thirdly fourth fifth next last lastly finally
followed one two three four five another other example examples eg order thanks thank please
therefore thus hence total exactly altogether"""


def words(string: str) -> list[re.Match[str]]:
    return list(_WORD.finditer(string))


def stem(word: str) -> str:
    """The same for a word, its plural, and its British and American spellings."""
    word = without_accents(word).casefold().removesuffix("'s")
    if len(word) <= 3:
        return word
    word = re.sub(r"(?<=..)ies$", "y", word)
    word = re.sub(r"(?:(?<=[sxz])|(?<=[cs]h))es$|(?<![sui])s$", "", word)
    return re.sub(r"(?<=...)our", "or", re.sub(r"(?<=...)iz(?=[ea])", "is", word))


def stems(string: str) -> list[str]:
    return [stem(word[0]) for word in words(string)]


FILLER = frozenset(stems(_FILLER))


def is_denied(string: str, start: int) -> bool:
    """Whether a denial comes before `start` in its clause."""
    clause = re.split(
        r"[,;:\n(=]|\. |\b(?:but|so|it is|it's(?! not))\b", string[max(0, start - 60) : start]
    )
    return bool(NEGATION.search(clause[-1] + string[start : start + 1]))


def literal_form(string: str) -> str:
    """The wording, less its markup, spacing and last full stop."""
    return " ".join(plain(string).string.split()).removesuffix(".")
