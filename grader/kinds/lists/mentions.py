"""Finds what an answer offers as items, and which of the reference's items each one is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.kind_settings import NumberSettings
from grader.kinds.lists.items import BULLET, Item, both_signs
from grader.kinds.number.final import is_operand
from grader.kinds.number.marker import AmountMarker
from grader.kinds.number.quantities import MAX_QUANTITIES, numeric_text, quantities
from grader.kinds.number.targets import AmountTarget, read_target
from grader.kinds.results import Assess, Cause
from grader.kinds.wording import ARTICLES, FILLER, is_denied, stem, stems, words
from grader.text.markup import Text, plain
from grader.types import Question, Span

# Each piece that is read for its meaning costs a reading against every item.
MAX_READ_PIECES = 8
MAX_ITEM_WORDS = 4
_SEPARATOR = re.compile(
    r"(?i)[,;:\n&/<>→]|[-=]+>|\.(?!\w)| [-+] |\b(?:and|or|then|but|as well as)\b"
)
_JOINING = frozenset(stems("but or plus well before after followed"))


@dataclass(frozen=True)
class Mention:
    span: Span
    # Which item it is; None if it is a wrong one.
    index: int | None
    cause: Cause | None = None
    # False for what earns and costs nothing, such as a remark.
    counts: bool = True
    is_known_wrong: bool = False


def as_amounts(items: Sequence[Item]) -> list[list[AmountTarget]] | None:
    """Each item's values, if all the items are plain numbers."""
    targets = [[read_target("", wording) for wording in item.wordings] for item in items]
    amounts = [[t for t in row if isinstance(t, AmountTarget) and not t.label] for row in targets]
    return amounts if amounts == targets else None


class NumberFinder:
    def __init__(self, amounts: list[list[AmountTarget]]) -> None:
        self.markers = [AmountMarker("", each, NumberSettings()) for each in amounts]
        self.has_thousands = any(abs(each[0].low) >= 1000 for each in amounts)

    def mentions(self, answer: str) -> list[Mention]:
        text = plain(answer).sub(r"(?m)(?:^|(?<=\s))\d{1,2}\) |^\d{1,2}\. ", "")
        if not self.has_thousands:
            text = text.sub(r"(?<=\d)(?:,| (?=\d{3}))(?=[\d.-])", ", ")
        conclusions = list(
            re.finditer(r"(?i)\b(?:so|therefore|thus|hence|answers?)\b|=>|∴|:", text.string)
        )
        text = text.cut(conclusions[-1].end() if conclusions else 0, len(text)).strip()
        text = both_signs(numeric_text(text))
        found = quantities(text.string)
        if len(found) > MAX_QUANTITIES:
            return [Mention(text.span(), None, Cause.TOO_COMPLEX)]
        offered = [each for each in found if not is_operand(text.string, (each.start, each.end))]
        cause = Cause.SEVERAL_ANSWERS if len(offered) < len(found) else None
        named = [
            q
            for q in offered
            if re.search(r"(?:^|[\n,;]|or|and) ?[a-z]\d? ?= ?$", text.string[: q.start][-12:])
        ]
        if cause and len(named) > 1:
            offered, cause = named, None
        mentions: list[Mention] = []
        for quantity in offered:
            span = text.span(quantity.start, quantity.end)
            results = dict(enumerate(marker.judge(quantity, text) for marker in self.markers))
            right = [index for index, result in results.items() if result.mark]
            # The same value may be in the list twice.
            index = min(right, key=lambda i: any(m.index == i for m in mentions), default=None)
            doubt = next(
                (r.cause for i, r in results.items() if r.cause and index in (i, None)), cause
            )
            if is_denied(text.string, quantity.start):
                mentions.append(Mention(span, None, Cause.NEGATED, counts=False))
            else:
                mentions.append(Mention(span, index, doubt))
        return mentions


class WordFinder:
    def __init__(
        self, prompt: str, items: Sequence[Item], rejected: Sequence[str], assess: Assess | None
    ) -> None:
        """Without `assess`, only the teacher's own wordings match."""
        self.prompt, self.items, self.assess = prompt, items, assess
        wordings = [wording for item in items for wording in item.wordings]
        self.is_cased = len(set(map(str.lower, wordings))) < len(set(wordings))
        self.skipped = ARTICLES - set(map(str.lower, wordings))
        self.phrases: dict[tuple[str, ...], int | None] = {
            self._phrase(each): None for each in rejected
        }
        for index, item in enumerate(items):
            self.phrases |= dict.fromkeys(map(self._phrase, item.wordings), index)
        self.max_length = max(map(len, self.phrases))
        # The prompt's own words are harmless, but not the candidates that it lists.
        asking = re.sub(
            r"(?s):.*|[\w-]+(?=,)|(?:,|\bor) (?:(?:and|or|the|an?) )*[\w-]+", " ", prompt
        )
        self.harmless = FILLER | _JOINING | set(stems(asking))
        # In "left and right lungs", the prompt's noun is not part of the last item.
        *rest, noun = self._phrase(items[-1].text) or ("",)
        if rest and assess and noun in self.harmless:
            self.phrases.setdefault(tuple(rest), len(items) - 1)

    def mentions(self, answer: str) -> list[Mention]:
        text = plain(answer).sub(BULLET, "\n")
        hits = self._hits(text.string)
        masked = list(text.string)
        for start, end in hits:
            masked[start:end] = "\0" * (end - start)
        # A bracket that names no item is a remark, unless it offers another.
        masked_text = re.sub(
            r"\((?!or )[^()\0]{1,200}\)", lambda aside: " " * len(aside[0]), "".join(masked)
        )
        mentions: list[Mention] = []
        unread: list[tuple[Text, Mention]] = []
        for piece in Text.typed(masked_text).split(_SEPARATOR):
            start, end = piece.span()
            own = [
                self._hit(text, span, index)
                for span, index in hits.items()
                if start <= span[0] < end
            ]
            rest = [word for word in words(piece.string) if stem(word[0]) not in self.harmless]
            whole = text.cut(start, end)
            if not rest or not all(each.counts and not each.is_known_wrong for each in own):
                mentions += own
            elif len(own) > 1:
                # With no small words, what stands between the items is more items.
                is_bare = FILLER.isdisjoint(stems(piece.string))
                spans = [text.span(start + word.start(), start + word.end()) for word in rest]
                mentions += own + [
                    Mention(span, None, Cause.EXTRA_WORDS, is_bare) for span in spans
                ]
            elif own:
                unread.append((whole, replace(own[0], cause=Cause.EXTRA_WORDS)))
            else:
                is_item = len(rest) <= MAX_ITEM_WORDS and not re.match(
                    r"(?i)because|which|since|sorry|not\b", whole.string
                )
                # The meaning grader knows few abbreviations.
                is_short = self.assess and re.fullmatch(
                    r"(?:the )?(?:[A-Z]\.?){2,5}|[A-Za-z]{1,3}\d\w?", whole.string
                )
                cause = Cause.OTHER_ITEM if is_short else None if is_item else Cause.EXTRA_WORDS
                unread.append((whole, Mention(whole.span(), None, cause, is_item)))
        given = {each.index for each in mentions}
        for each in self._read(unread):
            # What only seems like an item that is already there is more likely a wrong one.
            is_extra = each.cause is Cause.UNSURE_MEANING and each.index in given
            mentions.append(replace(each, index=None) if is_extra else each)
        return sorted(mentions, key=lambda mention: mention.span)

    def _hit(self, text: Text, span: Span, index: int | None) -> Mention:
        if is_denied(text.string, span[0]):
            return Mention(
                text.span(*span), None, None if index is None else Cause.NEGATED, counts=False
            )
        return Mention(text.span(*span), index, is_known_wrong=index is None)

    def _read(self, unread: list[tuple[Text, Mention]]) -> list[Mention]:
        """Settles by their meaning the pieces that are not just an item's own words."""
        mentions = [mention for _, mention in unread]
        if not self.assess or not unread:
            return mentions
        if len(unread) > MAX_READ_PIECES:
            return [replace(mention, cause=Cause.SEVERAL_ANSWERS) for mention in mentions]
        verdicts: list[dict[int, tuple[float, float, bool]]] = [{} for _ in unread]
        for index, item in enumerate(self.items):
            rows = [row for row, mention in enumerate(mentions) if mention.index in (None, index)]
            found = (
                self.assess(
                    Question(self.prompt, item.wordings), [unread[r][0].string for r in rows]
                )
                if rows
                else []
            )
            for row, each in zip(rows, found, strict=True):
                verdicts[row][index] = (each.mark, each.expected_mark, not each.needs_review)
        return list(map(_settled, mentions, verdicts))

    def _hits(self, string: str) -> dict[Span, int | None]:
        """Where the answer has an item's own words. The longest phrase wins."""
        found = [word for word in words(string) if word[0].lower() not in self.skipped]
        keys = [self._key(word[0]) for word in found]
        hits: dict[Span, int | None] = {}
        position = 0
        while position < len(found):
            lengths = range(min(self.max_length, len(found) - position), 0, -1)
            length = next(
                (n for n in lengths if tuple(keys[position : position + n]) in self.phrases), 0
            )
            if length:
                span = found[position].start(), found[position + length - 1].end()
                hits[span] = self.phrases[tuple(keys[position : position + length])]
            position += length or 1
        return hits

    def _phrase(self, wording: str) -> tuple[str, ...]:
        return tuple(
            self._key(w[0])
            for w in words(plain(wording).string)
            if w[0].lower() not in self.skipped
        )

    def _key(self, word: str) -> str:
        if self.is_cased:
            return word
        return stem(word) if self.assess else word.lower()


def _settled(mention: Mention, verdicts: dict[int, tuple[float, float, bool]]) -> Mention:
    """`verdicts` has the mark, the expected mark and whether it is sure, against each item."""
    index = max(verdicts, key=verdicts.__getitem__)
    mark, _, is_sure = verdicts[index]
    if mention.index is not None:
        if mark == 1 and is_sure:
            return replace(mention, cause=None)
        return replace(mention, index=None) if not mark and is_sure else mention
    if mark == 1:
        is_only = sum(each[0] == 1 for each in verdicts.values()) == 1
        return Mention(mention.span, index, None if is_sure and is_only else Cause.UNSURE_MEANING)
    is_sure = all(not each[0] and each[2] for each in verdicts.values())
    return replace(mention, cause=mention.cause or (None if is_sure else Cause.UNSURE_MEANING))
