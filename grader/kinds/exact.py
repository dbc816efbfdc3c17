"""Marks wording: spelling, grammar, vocabulary and symbols."""

import re
from dataclasses import replace

from grader.kind_settings import ExactSettings
from grader.kinds.references import alternatives, read_scheme
from grader.kinds.results import Cause, Result, single
from grader.kinds.wording import FILLER, HEDGE, NEGATION, stems
from grader.remarks import Sentence
from grader.text.markup import Text, plain
from grader.text.words import without_accents
from grader.types import Question

_CONTRACTIONS = [
    (r"\b([Cc])an(?:'t|not)\b", r"\1an not"),
    (r"\b([Ww])on't\b", r"\1ill not"),
    (r"n't\b", " not"),
    (r"'m\b", " am"),
    (r"'re\b", " are"),
    (r"'ve\b", " have"),
    (r"'ll\b", " will"),
]
# Each of these stands for one of two words.
_TWO_WAY = [("is", "would"), ("has", "had"), ("is", "had"), ("has", "would")]
_PRONOUN = r"(?i)\b(I|you|he|she|it|we|they|that|there|who|what)"
_GAP = re.compile(r"(?:_{2,}|\.{3,})(?: ?\([^()]*\))?")
_LEAD_IN = re.compile(
    r"(.{0,200}(?:\b(?:is|are|be|[Ii]t's|returns|prints|gives)\b:?|[:=]|->)) ?(.+)"
)
# An article or a pronoun that a translation may add.
_LITTLE_WORD = re.compile(r"(?i)^(?:el|la|los|las|le|les|une?|der|die|das|il|yo|je|io|ich) ")
_ADVICE = {
    "case": Sentence.CHECK_CAPITALS,
    "accents": Sentence.CHECK_ACCENTS,
    "punctuation": Sentence.CHECK_PUNCTUATION,
    "contractions": Sentence.CHECK_CONTRACTIONS,
}


class ExactMarker:
    def __init__(self, question: Question, settings: ExactSettings) -> None:
        self.settings = settings
        self.prompt = plain(question.prompt).string
        self.references = accepted_wordings(question)

    def mark(self, answer: str) -> Result:
        text = plain(answer)
        readings = self._readings(text)
        for reference in self.references:
            for reading in readings:
                if self._matches(reading.string, reference, self.settings):
                    return single(reference, reading.span(), 1.0)
            if self._fills_gap(text.string, reference):
                return single(reference, text.span(), 1.0)
        first = self.references[0]
        for name, advice in _ADVICE.items():
            lenient = replace(self.settings, **{name: False})
            if any(self._matches(r.string, x, lenient) for r in readings for x in self.references):
                return single(first, text.span(), 0.0, remarks=(Sentence.NOT_QUITE(), advice()))
        bare = _LITTLE_WORD.sub("", text.string) if self.settings.review_others else ""
        if bare and any(self._matches(bare, each, self.settings) for each in self.references):
            return single(first, text.span(), 1.0, Cause.EXTRA_WORDS)
        return single(first, text.span(), 0.0, self._doubt(text.string))

    def _readings(self, text: Text) -> list[Text]:
        """The whole answer, and what follows a harmless opening such as "The plural is"."""
        if (match := _LEAD_IN.fullmatch(text.string)) and not (
            NEGATION.search(match[1]) or HEDGE.search(match[1])
        ):
            known = FILLER | {"word", "output", "result", "return", "print", *stems(self.prompt)}
            # An opening that is a sentence's own subject and verb would be part of the answer.
            is_frame = re.search(r"(?i)^(?:the|it|ans)|[:=>]$", match[1]) or self.settings.case
            if set(stems(match[1])) <= known and is_frame:
                return [text, text.cut(*match.span(2))]
        return [text]

    def _matches(self, given: str, reference: str, settings: ExactSettings) -> bool:
        wanted = _unquoted(reference)
        given = given if wanted != reference and settings.punctuation else _unquoted(given)
        if wanted != reference and settings.punctuation:
            wanted = reference
        # A last full stop counts only where the student had to supply it.
        if not wanted.endswith(".") or self.prompt.rstrip("\"'").endswith((".", ")")):
            given, wanted = (_unquoted(each.removesuffix(".")) for each in (given, wanted))
        return not _forms(given, settings).isdisjoint(_forms(wanted, settings))

    def _fills_gap(self, given: str, reference: str) -> bool:
        """Whether the answer is the prompt's sentence, with the reference in its gap."""
        for sentence in re.split(r"[:\n]|(?<=[^.][.?!]) ", self.prompt):
            before, *after = _GAP.split(sentence.strip())
            if len(after) == 1 and self._matches(
                given, before + reference + after[0], self.settings
            ):
                return True
        return False

    def _doubt(self, given: str) -> Cause | None:
        lenient = replace(self.settings, punctuation=False, contractions=True)
        padded = f" {_canonical(given.replace('/', ' '), lenient)} "
        if any(f" {_canonical(each, lenient)} " in padded for each in self.references):
            return Cause.SEVERAL_ANSWERS if HEDGE.search(given) else Cause.EXTRA_WORDS
        # A part, such as a verb without its pronoun, may be all that was wanted.
        is_part = any(padded in f" {_canonical(each, lenient)} " for each in self.references)
        return Cause.OTHER_WORDING if self.settings.review_others or is_part else None


def accepted_wordings(question: Question) -> list[str]:
    found = []
    for text in read_scheme(question.references).accepted or question.references:
        for each in alternatives(plain(text).string or text.strip()):
            # Words in brackets may be left out, as in "(yo) tengo".
            bare = re.sub(r"(?:^| )\([^()]*\)(?= |\.?$)", "", each).strip()
            found += [each, bare] if bare else [each]
            if len(choices := each.split(" or ")) == len(each.split()) // 2 + 1:
                found += choices
    return list(dict.fromkeys(filter(None, found)))


def _unquoted(string: str) -> str:
    return string[1:-1] if re.fullmatch(r"""(["'])[^"]+\1""", string) else string


def _forms(string: str, settings: ExactSettings) -> set[str]:
    if settings.contractions or "'" not in string.replace("cannot", "'"):
        return {_canonical(string, settings)}
    full = string
    for pattern, replacement in _CONTRACTIONS:
        full = re.sub(pattern, replacement, full)
    spelt_out = [
        re.sub(f"{_PRONOUN}'d\\b", rf"\1 {d}", re.sub(f"{_PRONOUN}'s\\b", rf"\1 {s}", full))
        for s, d in _TWO_WAY
    ]
    return {_canonical(each, settings) for each in [string, *spelt_out]}


def _canonical(string: str, settings: ExactSettings) -> str:
    # A formula's lowered digits are typed in several ways: H₂O, H_2O, H2O.
    string = re.sub(r"(?<=[A-Za-z)])_(\d+) ?", r"\1", string)
    string = re.sub(r"(?<=\d) ?: ?(?=\d)", ":", string)
    if not settings.case:
        string = string.lower()
    if not settings.accents:
        string = without_accents(string)
    if not settings.punctuation:
        # Signs and decimal points belong to their numbers, and a lone mark is the answer itself.
        bare = re.sub(r"""(?!(?<=\d)[.,:]\d)[.,;:!?¿¡"()。、]|(?<=\w)-(?=[^\W\d])""", " ", string)
        string = bare.replace("'", "").strip() or string
    return re.sub(r" ?([^\w\s']) ?", r"\1", " ".join(string.split()))
