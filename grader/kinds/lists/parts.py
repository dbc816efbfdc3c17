"""Marks a question in labelled parts. Each part has an equal share, and a marker of its own."""

import re
from collections.abc import Callable

from grader.kind_settings import ListSettings
from grader.kinds.lists.items import (
    Item,
    following,
    label_pattern,
    label_sets,
    labelled,
    read_lists,
)
from grader.kinds.results import Cause, Marker, Result, best
from grader.kinds.wording import ARTICLES, FILLER, stems
from grader.remarks import Sentence
from grader.text.markup import Text, plain
from grader.types import Finding, Question, Verdict


class PartsMarker:
    def __init__(
        self, question: Question, settings: ListSettings, marker_for: Callable[[Question], Marker]
    ) -> None:
        self.prompt = plain(question.prompt)
        self.versions = [
            (parts, [marker_for(self._question(parts, part)) for part in parts])
            for parts in read_lists(question.references, settings)
        ]

    def _question(self, parts: list[Item], part: Item) -> Question:
        """The prompt's opening, and its words for this part."""
        prompt = self.prompt.string
        first = label_pattern(parts[0].label).search(prompt) if not part.is_named else None
        if first and (own := labelled(self.prompt, [each.label for each in parts]).get(part.label)):
            prompt = f"{prompt[: first.start()]} {own.string}".strip()
        return Question(prompt, part.wordings)

    def mark(self, answer: str) -> Result:
        return best([self._result(answer, parts, markers) for parts, markers in self.versions])

    def _result(self, answer: str, parts: list[Item], markers: list[Marker]) -> Result:
        pieces, cause = self._pieces(plain(answer), parts)
        findings, marks, lacking = [], [], []
        for part, marker, piece in zip(parts, markers, pieces, strict=True):
            result = _mark_part(marker, part, parts, piece.string) if piece else Result(0.0)
            name = part.label if part.is_named else f"({part.label})"
            if result.mark:
                verdict = Verdict.FOUND
            else:
                verdict = Verdict.CONTRADICTED if piece and result.sure else Verdict.MISSING
            spans = (piece.span(),) if piece and verdict is not Verdict.MISSING else ()
            findings.append(Finding(f"{name} {part.text}", verdict, spans))
            marks.append(result.mark)
            cause = cause or result.cause
            # A name comes from the reference, so a student is told only of labels.
            if result.mark < 1 and not part.is_named:
                lacking.append(name)
        remarks = (Sentence.LOOK_AT_PARTS(parts=", ".join(lacking)),) if lacking else ()
        return Result(sum(marks) / len(parts), cause, tuple(findings), remarks)

    def _pieces(self, text: Text, parts: list[Item]) -> tuple[list[Text | None], Cause | None]:
        """The answer's piece for each part."""
        own = [part.label for part in parts]
        if parts[0].is_named:
            matches = {name: list(_name_pattern(name).finditer(text.string)) for name in own}
            if found := following(text, {name: each[-1] for name, each in matches.items() if each}):
                is_plain = all(len(each) == 1 for each in matches.values()) and all(found.values())
                return [found.get(name) for name in own], None if is_plain else Cause.UNLABELLED
        for labels in (
            label_sets(len(parts)) if parts[0].is_named else [own, *label_sets(len(parts))]
        ):
            found = labelled(text, labels)
            starts = [m.start() for n in labels if (m := label_pattern(n).search(text.string))]
            opening = text.string[: min(starts, default=0)]
            if found and (labels == own or len(found) == len(parts)):
                cause = Cause.UNLABELLED if set(stems(opening)) - FILLER else None
                return [found.get(label) for label in labels], cause
        # Labels without their brackets, as in "A nucleus B membrane".
        bare = {
            label: re.search(
                rf"(?i)(?<!\w){re.escape(label)}(?: ?= ?| (?=\w)|-?(?=[A-Z]\b))", text.string
            )
            for label in own
        }
        matched = {label: match for label, match in bare.items() if match}
        if len(matched) == len(own) and min(match.start() for match in matched.values()) == 0:
            return list(following(text, matched).values()), Cause.UNLABELLED
        text = text.cut(1, len(text) - 1) if re.fullmatch(r"\([^()]*\)", text.string) else text
        for separator in (r"\n", ";", r",(?!\d{3}\b)", r",(?!\d{3}\b)| and |&", r"\. ", " "):
            if len(pieces := text.split(separator)) == len(parts):
                cause = Cause.UNLABELLED if separator == " " else None
                return list(self._in_prompt_order(pieces)), cause
        return [text, *[None] * (len(parts) - 1)], Cause.UNLABELLED

    def _in_prompt_order(self, pieces: list[Text]) -> list[Text]:
        """Pieces that name themselves, as "area = 15" does, go in the order that the prompt has."""
        asked = stems(self.prompt.string)
        places = []
        for piece in pieces:
            name = re.match(r"(.{1,40}?)(?:[=:]| is )", piece.string)
            words = [
                word
                for word in stems(name[1] if name else "")
                if word in asked and word not in FILLER
            ]
            if not words:
                return pieces
            places.append(asked.index(words[-1]))
        return [
            piece for _, piece in sorted(zip(places, pieces, strict=True), key=lambda pair: pair[0])
        ]


def _name_pattern(name: str) -> re.Pattern[str]:
    """Not the x of "2x = 14" or of "y + x = 10". A word needs no sign after it."""
    sign = r" ?(?:[=:]|is\b)" + ("?" if len(name) > 2 else "")
    return re.compile(rf"(?i)(?<![\w+*/-])(?<![-+*/] ){re.escape(name)}\b(?:{sign})")


def _mark_part(marker: Marker, part: Item, parts: list[Item], piece: str) -> Result:
    result = marker.mark(piece)
    # The answer to another part is wrong here, however alike the two may seem.
    given = _key(piece)
    is_swapped = given != _key(part.text) and any(given == _key(each.text) for each in parts)
    return Result(0.0) if is_swapped and not result.sure else result


def _key(string: str) -> list[str]:
    return [word for word in stems(string) if word not in ARTICLES]
