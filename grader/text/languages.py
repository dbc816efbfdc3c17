"""The language that a question is answered in. Light enough for the web process."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from threading import Lock
from typing import Any

from grader.text.english import is_foreign
from grader.text.spelling import is_known_word
from grader.text.words import words_of
from grader.types import Question

ENGLISH = "en"
# Those that both the multilingual encoders and the library that identifies languages know.
NAMES = {
    "ar": "Arabic",
    "hy": "Armenian",
    "bg": "Bulgarian",
    "my": "Burmese",
    "ca": "Catalan",
    "zh": "Chinese",
    "hr": "Croatian",
    "cs": "Czech",
    "da": "Danish",
    "nl": "Dutch",
    "en": "English",
    "et": "Estonian",
    "fi": "Finnish",
    "fr": "French",
    "gl": "Galician",
    "ka": "Georgian",
    "de": "German",
    "el": "Greek",
    "gu": "Gujarati",
    "he": "Hebrew",
    "hi": "Hindi",
    "hu": "Hungarian",
    "id": "Indonesian",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "lv": "Latvian",
    "lt": "Lithuanian",
    "mk": "Macedonian",
    "ms": "Malay",
    "mr": "Marathi",
    "mn": "Mongolian",
    "no": "Norwegian",
    "fa": "Persian",
    "pl": "Polish",
    "pt": "Portuguese",
    "ro": "Romanian",
    "ru": "Russian",
    "sr": "Serbian",
    "sk": "Slovak",
    "sl": "Slovenian",
    "es": "Spanish",
    "sv": "Swedish",
    "th": "Thai",
    "tr": "Turkish",
    "uk": "Ukrainian",
    "ur": "Urdu",
    "vi": "Vietnamese",
}
# A sentence or two seldom tells these apart.
_KIN = ({"id", "ms"}, {"pt", "gl"}, {"hr", "sr", "sl"}, {"da", "no"}, {"cs", "sk"}, {"bg", "mk"})
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*", re.IGNORECASE)
# A text with this share of English words is English, and the library need not be loaded.
_MIN_SHARE_ENGLISH = 0.75
# A few words are another language only if it is this many times as likely as the expected one.
_MIN_ODDS_FOR_A_QUESTION, _MIN_ODDS_FOR_AN_ANSWER = 20, 100
_MIN_WORDS = 3
_LOADING = Lock()


def language_of(question: Question) -> str:
    if question.answer_language:
        return primary_language(question.answer_language)
    return suggest_language(question.prompt, question.references)


def primary_language(tag: str) -> str:
    """The "pt" of "pt-BR"."""
    if not (found := _TAG.fullmatch(tag.strip())):
        raise ValueError(f"{tag[:40]!r} is not a language tag, such as en, de or pt-BR.")
    return found[1].lower()


@lru_cache(1000)
def suggest_language(prompt: str, references: tuple[str, ...]) -> str:
    """That of the references, or where they say too little, of the prompt with them."""
    wanted = " ".join(references)
    if len(_prose(wanted)) > _MIN_WORDS and _is_plainly_english(wanted):
        return ENGLISH
    # Latin names and chemical terms are in no dictionary, but seldom fill a whole question.
    texts = [wanted] if is_foreign(wanted, frozenset()) and len(_prose(wanted)) > 5 else []
    for text in [*texts, f"{prompt} {wanted}"]:
        if not _is_plainly_english(text) and (
            found := _other(text, ENGLISH, _MIN_ODDS_FOR_A_QUESTION)
        ):
            return found
    return ENGLISH


def is_in_another_language(answer: str, language: str, known: Sequence[str]) -> bool:
    """`known` are the question's own words, which belong to it in whatever language they are."""
    own = set(known)
    if sum(word not in own for word in _prose(answer)) < _MIN_WORDS or language not in NAMES:
        return False
    if language == ENGLISH and _is_plainly_english(answer):
        return False
    return bool(_other(answer, language, _MIN_ODDS_FOR_AN_ANSWER))


def _other(text: str, expected: str, min_odds: float) -> str | None:
    """The text's language, if it is clearly neither the expected one nor its kin."""
    if len(_prose(text)) < _MIN_WORDS:
        return None
    with _LOADING:
        ranked = dict(_identifier().rank(text[:1000]))
    kin = next((kin for kin in _KIN if expected in kin), {expected})
    best = max(ranked, key=ranked.__getitem__)
    return str(best) if ranked[best] > min_odds * max(ranked[each] for each in kin) else None


def _prose(text: str) -> list[str]:
    """Words, less numbers and the single letters of formulas."""
    return [w for w in words_of(text) if not re.search(r"[\d_]", w) and (w[1:] or w > "\u04ff")]


def _is_plainly_english(text: str) -> bool:
    words = _prose(text)
    share = sum(map(is_known_word, words)) / max(1, len(words))
    return share >= _MIN_SHARE_ENGLISH and not is_foreign(text, frozenset())


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(list(NAMES))
    return identifier
