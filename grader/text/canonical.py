"""Reduces an answer to what could matter to its mark, so that like answers can be found."""

import re
import unicodedata
from collections.abc import Sequence

from grader.text.tokenising import Token, tokens

_OPENING = re.compile(
    r"^(?:(?:i think|i believe|the answer is|answer:|it is|it's|they are|because)"
    r"(?: that)? +)+(?=\w)",
    re.IGNORECASE,
)
_QUOTES_AND_STOPS = frozenset(".,;:!?\"'")


def canonical_form(answer: str, references: Sequence[str]) -> str:
    """The words in order, less articles, case and punctuation. Negations and numbers all stay."""
    # In code, and in symbols such as Co and CO, every character counts.
    if any(re.search(r"\w[(\[]|[{}=]|^\W+$", reference) for reference in references):
        return " ".join(re.findall(r"\w+|\S", answer.removesuffix(".")))
    cased = {
        token.word
        for reference in references
        for token in tokens(reference)
        if len(token.text) == 2
        and not token.text.islower()
        and (token.is_content or len(reference) <= 3)
    }
    answer = _OPENING.sub("", answer)
    words = [
        token.text if token.word in cased else token.word
        for token in tokens(answer)
        if not _is_ignorable(token, answer)
    ]
    return " ".join(words) or answer.lower()


def bare_words(text: str) -> str:
    """The words alone, without case, accents or symbols."""
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    return " ".join(re.findall(r"[^\W_]+", _OPENING.sub("", unaccented).lower()))


def _is_ignorable(token: Token, answer: str) -> bool:
    before, after = answer[token.start - 1 : token.start], answer[token.end : token.end + 2]
    if token.word in _QUOTES_AND_STOPS:
        # These make 5! and 1:2, and keep "No, it is" from "no it is".
        is_mathematical = before.isdigit() and (token.word == "!" or after[:1].isdigit())
        follows_negation = re.search(
            r"\b(?:no|not)$", answer[max(0, token.start - 4) : token.start], re.I
        )
        return not is_mathematical and not (follows_negation and after.strip())
    if token.word == "-":
        return before.isalpha() and after.isalpha() and len(after) == 2
    if token.word == "a":
        # A capital A may name an option, and "a few" is not "few".
        following = re.match(
            r" (?!(?:and|or|is|few|little)\b)[a-z]{3}", answer[token.end : token.end + 9]
        )
        return bool(following) and token.text == "a"
    return token.word in ("the", "an")


def identity_key(answer: str) -> str:
    """The same for texts that a reader could not tell apart."""
    return unicodedata.normalize("NFC", answer).replace("\r\n", "\n").strip()
