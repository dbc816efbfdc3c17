"""Sentences, tokens, tags and stems, with offsets into the text as typed.

Everything here takes time in proportion to the text and needs no downloaded data.
"""

import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from threading import Lock


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


NEGATIONS = word_set("not no never none nothing nobody nowhere neither nor without")

# Words of direction, order and amount (up, before, more, only) often are the answer, so they stay.
STOP_WORDS = word_set(
    """a an the this that these those such some any each other another own
    i me my mine myself we us our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves
    what which who whom whose when where why how there here
    am is are was were be been being have has had having do does did doing
    will would shall should can could may might must 's 'd
    and or but so if then than because as while since also too very just really
    of to in on at by for with from into onto about through during"""
)

_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
PLAIN_CHARACTERS = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ´", "'")
    | dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("⁄∕", "/")
    | dict.fromkeys(_INVISIBLE, "")
)
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ"
_FRACTIONS = "¼½¾⅐-⅞"
_POWER = re.compile(f"[{_RAISED}]+")
_MIXED_FRACTION = re.compile(rf"(?<=\d)(?=[{_FRACTIONS}])")

_LETTER = rf"[^\W\d_{_RAISED}{_FRACTIONS}]"
_IN_WORD = rf"(?:[^\W{_RAISED}{_FRACTIONS}]|[\u0300-\u036f{_INVISIBLE}])"
_TOKEN = re.compile(
    rf"""(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?(?:(?:st|nd|rd|th)\b)?
    | (?<![\w.])\.\d+
    | {_LETTER}{_IN_WORD}*(?:['‘’´`](?:t|s|d|m|re|ve|ll)\b)?
    | [{_RAISED}]+
    | [<>=!]= | -> | && | \|\| | \+\+
    | [^\s{_INVISIBLE}]""",
    re.VERBOSE | re.IGNORECASE,
)
_NEGATED = re.compile(
    r"(do|does|did|is|are|was|were|has|have|had|would|could|should|must|need|ca|wo|sha|ai)n'?t"
)
_CLIPPED = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_CLITICS = {"s": "'s", "d": "'d", "m": "am", "re": "are", "ve": "have", "ll": "will", "t": "'t"}

_BREAK = re.compile(
    r"""(?<![.!?…])[.!?…]++["'”’)\]]*+(?=\s|$)|(?<=[a-z]{2})\.(?=[A-Z][a-z])|\n"""
    # Chinese, Japanese, Hindi and Arabic have their own stops, and need no space after them.
    r"|[。！？।؟]++|(?<=[\u3040-\u9fff])[!?]++"
)
_NOT_AN_END = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|cf|approx|fig|eq|mr|mrs|dr|prof|st|u\.s|u\.k))$", re.IGNORECASE
)
_MAX_STEMMED_LENGTH = 40
_LOADING = Lock()


@dataclass(frozen=True, slots=True)
class TypedSentence:
    """`text` is exactly what was typed from `start` to `end`."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Token:
    """`text` is what was typed from `start` to `end`; `word` is its plain, lower-case form."""

    text: str
    start: int
    end: int
    word: str
    tag: str  # Penn Treebank

    @property
    def stem(self) -> str:
        return stem(self.word)

    @property
    def is_word(self) -> bool:
        """True of words and numbers, false of punctuation and symbols."""
        return self.word.isalnum() or any(character.isalnum() for character in self.word)

    @property
    def is_negation(self) -> bool:
        return self.word in NEGATIONS

    @property
    def is_content(self) -> bool:
        return self.is_word and self.word not in STOP_WORDS and not self.is_negation


def normalise(text: str) -> str:
    """Make typography plain and collapse white space. Case is kept."""
    # Left to Unicode's own folding, 10² would become 102 and 1½ would become 11/2.
    text = _MIXED_FRACTION.sub(" ", _POWER.sub(r"^\g<0>", text.translate(PLAIN_CHARACTERS)))
    text = unicodedata.normalize("NFKC", text).translate(PLAIN_CHARACTERS)
    return " ".join(text.encode(errors="replace").decode().split())


def sentences(text: str) -> list[TypedSentence]:
    """Split at full stops and line breaks, whether or not a capital follows."""
    ends = [
        match.end()
        for match in _BREAK.finditer(text)
        if match[0] != "." or not _NOT_AN_END.search(text, max(0, match.start() - 8), match.start())
    ]
    found = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        piece = text[start:end]
        if trimmed := piece.strip():
            first = end - len(piece.lstrip())
            found.append(TypedSentence(trimmed, first, first + len(trimmed)))
    return found


@lru_cache(maxsize=1024)
def tokens(text: str) -> tuple[Token, ...]:
    """Words, numbers and symbols in order. "Can't", "cant" and "cannot" give "can" and "not"."""
    found = []
    for sentence in sentences(text):
        pieces = list(_pieces(text, sentence))
        # The tagger takes a capital for a name, so it sees one only where the case says something.
        forms = [
            text[start:end] if index and text[start:end] == word.title() else word
            for index, (start, end, word) in enumerate(pieces)
        ]
        for (start, end, word), (_, tag) in zip(pieces, _tagger()(forms), strict=True):
            found.append(Token(text[start:end], start, end, word, tag))
    return tuple(found)


def content_tokens(text: str) -> list[Token]:
    """The tokens left without punctuation, stop words and negations."""
    return list(_content_tokens(text))


@lru_cache(maxsize=1024)
def _content_tokens(text: str) -> tuple[Token, ...]:
    return tuple(token for token in tokens(text) if token.is_content)


def content_stems(text: str) -> set[str]:
    return {token.stem for token in content_tokens(text)}


def has_negation(text: str) -> bool:
    return any(token.is_negation for token in tokens(text))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return _stemmer()(word) if len(word) <= _MAX_STEMMED_LENGTH else word


def is_in_lexicon(word: str) -> bool:
    """Whether the tagger knows the word. It has the function words that WordNet lacks."""
    from textblob.en import lexicon

    _tagger()
    return word in lexicon


@lru_cache(maxsize=20_000)
def _plain_word(word: str) -> str:
    return normalise(word).lower()


def _pieces(text: str, sentence: TypedSentence) -> Iterator[tuple[int, int, str]]:
    for match in _TOKEN.finditer(text, sentence.start, sentence.end):
        start, end = match.span()
        word = _plain_word(match[0])
        if len(word) > 1:
            word = word.replace("`", "'")
        head, _, clitic = word.rpartition("'")
        if negated := _NEGATED.fullmatch("cant" if word == "cannot" else word):
            cut = end - (3 if clitic == "t" or word == "cannot" else 2)
            yield start, cut, _CLIPPED.get(negated[1], negated[1])
            yield cut, end, "not"
        elif head and clitic in _CLITICS:
            cut = end - len(clitic) - 1
            yield start, cut, head
            yield cut, end, _CLITICS[clitic]
        elif word:
            yield start, end, word


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.snowball import EnglishStemmer

    return EnglishStemmer().stem


@cache
def _tagger() -> Callable[[list[str]], list[list[str]]]:
    from textblob.en import parser

    # The lock keeps a second thread from a lexicon that is half read.
    # TextBlob reads its lexicon on first use and leaves the files for the collector to close.
    with _LOADING, warnings.catch_warnings():
        warnings.simplefilter("ignore", ResourceWarning)
        parser.find_tags(["load", "the", "lexicons"])
    return parser.find_tags
