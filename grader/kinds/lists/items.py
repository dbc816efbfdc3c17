"""Reads the items of a list, or the labelled parts, out of a reference."""

import re
from dataclasses import dataclass
from string import ascii_lowercase

from grader.kind_settings import MAX_ITEMS, ListMode, ListSettings, SettingsError
from grader.kinds.meaning import EXAMPLE
from grader.kinds.references import alternatives, read_scheme
from grader.text.markup import Text, plain
from grader.text.phrasing import excerpt

# A reference may list many more items than are asked for.
_MAX_LISTED = 4 * MAX_ITEMS
_COUNT_WORDS = "one two three four five six seven eight nine ten"
COUNTS = {word: count for count, word in enumerate(_COUNT_WORDS.split(), 1)}
COUNT = rf"(?:{'|'.join(COUNTS)}|[1-9])"
ANY_OF = re.compile(
    rf"(?i)^(?:any (?P<a>{COUNT})\b(?: [a-z]+(?= of\b| from\b|:))?|(?P<b>{COUNT})(?= of\b| from\b)"
    r"|any(?= of\b| from\b))"
    r"(?: (?:of|from))?(?: (?:the following|these))?[:, -]*\s*"
    rf"|[ .,;]*\(any (?P<c>{COUNT})\b[^()]*\)\.?$"
)
_ORDER_NOTE = re.compile(
    r"(?i)[ .,;]*\(?\b(?:in )?(?:any|either|this|that|the correct) order\)?[:.]? ?"
)
BULLET = re.compile(
    r"(?m)(?:^|(?<=[\s,;]))(?:\(?(?:\d{1,2}|[a-h])\)|\d{1,2}\.(?= ?[^\W\d])|[•*])\s*|^- (?!\d)"
    r"|^-(?=[^\W\d])"
)
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]
_LABELS = [list(ascii_lowercase), _ROMAN, [str(number) for number in range(1, 21)]]
_OUTSIDE_BRACKETS = r"(?![^()]*\))"
_NAMED = re.compile(r"([^\W\d][\w ]{0,30}?) ?[=:] ?([^=:]+)")


@dataclass(frozen=True)
class Item:
    # The teacher's ways of writing it.
    wordings: tuple[str, ...]
    # Of a part: "a" or "ii", or a name such as "x".
    label: str = ""
    is_named: bool = False

    @property
    def text(self) -> str:
        return self.wordings[0]


def read_lists(references: tuple[str, ...], settings: ListSettings) -> list[list[Item]]:
    """Each reference's items. Raises `SettingsError` if they do not suit the settings."""
    written = [each for each in references if each.strip()]
    found = [read_items(each, settings.mode) for each in written]
    if settings.mode is ListMode.ANY:
        found = [list(dict.fromkeys(item for items in found for item in items))]
    elif settings.mode is not ListMode.PARTS and all(len(items) == 1 for items in found):
        found = [[items[0] for items in found]]  # One item in each reference.
    for reference, items in zip(written, found, strict=False):
        if settings.mode is ListMode.PARTS and not items:
            problem = (
                "has no labelled parts. Write it like “(a) Madrid (b) Lisbon” or “x = 7, y = 3”"
            )
        elif settings.mode is ListMode.ANY and len(items) < settings.count:
            problem = (
                f"has fewer items than the {settings.count} asked for. Put commas between them"
            )
        elif settings.mode is not ListMode.ANY and len(items) < 2:
            problem = "is not a list. Put commas between its items"
        elif len(items) > _MAX_LISTED:
            problem = f"has more than {_MAX_LISTED} items"
        else:
            continue
        raise SettingsError(f"The reference “{excerpt(reference)}” {problem}.")
    return found


def read_items(reference: str, mode: ListMode) -> list[Item]:
    if mode is ListMode.PARTS:
        return read_parts(reference)
    # Inside a list, "(accept hydro)" belongs to the item before it.
    reference = re.sub(
        r"(?i)\((?:also )?(?:accept|allow) ([^(),;]+)\)(?=[,;\n]| and | or )", r"(\1)", reference
    )
    main, *also = read_scheme([_ORDER_NOTE.sub(" ", reference)]).accepted or ("",)
    pieces = _pieces(main, mode)
    wordings = [alternatives(piece, loose=True) for piece in pieces]
    for clause in also:
        new, _, old = clause.partition(" for ")
        others = _pieces(new, mode)
        if owners := [each for each in wordings if old and old.lower() in map(str.lower, each)]:
            owners[0] += others
        elif len(others) == len(wordings):
            for each, other in zip(wordings, others, strict=True):
                each.append(other)
        elif mode is ListMode.ANY:
            wordings += [[other] for other in others]
    return [Item(tuple(each)) for each in wordings]


def _pieces(reference: str, mode: ListMode) -> list[str]:
    text = plain(EXAMPLE.sub("", ANY_OF.sub("", reference.strip()))).strip(" .\n")
    text = text.sub(r"^[({\[]([^()]*,[^()]*)[)}\]]$", r"\1").sub(BULLET, "\n")
    string = both_signs(text.strip()).string
    takes_or = mode is ListMode.ANY or not re.search(r"[^\W\d]{2}", string.replace(" or ", " "))
    last = r",? (?:and|&|then|or|OR) " if takes_or else r",? (?:and|&|then) "
    for separator in (
        r"\n",
        r"[-=]+>|→",
        " [<>] ",
        ";",
        r",(?!\d{3}\b)",
        last,
        " ?/ ?",
        r" \+ | - ",
    ):
        pieces = re.split(f"(?:{separator}){_OUTSIDE_BRACKETS}", string)
        if separator == " ?/ ?" and (mode is not ListMode.ANY or re.search(r"\d/\d", string)):
            continue
        if separator == " [<>] " and (len(pieces) < 3 or re.search(r"\b\d*[a-z]\b", string)):
            continue  # An inequality.
        if len(pieces) > 1:
            if separator.startswith(",(") and not re.match(last, pieces[-1]):
                pieces[-1:] = re.split(f"(?:{last}){_OUTSIDE_BRACKETS}", pieces[-1], maxsplit=1)
            break
    pieces = [
        re.sub(r"^(?:(?:and|or|then) )+", "", piece.strip(" ,;").removesuffix("."))
        for piece in pieces
    ]
    return list(filter(None, pieces))


def both_signs(text: Text) -> Text:
    """ "x = ±3" as its two values."""
    return text.sub(r"(^|[a-z] ?= ?)(?:±|\+/-) ?([\d./]+)", r"\1\2, \1-\2")


def read_parts(reference: str) -> list[Item]:
    """Empty unless it is in parts, such as "(a) … (b) …" or "x = 7, y = 3"."""
    text = plain(reference)
    for labels in _LABELS:
        parts = labelled(text, labels)
        count = next(
            (index for index, label in enumerate(labels) if label not in parts), len(labels)
        )
        parts = labelled(text, labels[:count])
        if count > 1 and label_pattern(labels[0]).match(text.string) and all(parts.values()):
            return [Item((parts[label].string,), label) for label in labels[:count]]
    pieces = text.strip(" .").split(r"(?:[;\n]|,(?!\d{3}\b)| and )(?: ?and )?")
    named = [match for piece in pieces if (match := _NAMED.fullmatch(piece.string))]
    if len(pieces) == len({match[1].lower() for match in named}) > 1:
        return [Item((match[2],), match[1], is_named=True) for match in named]
    return []


def label_pattern(label: str) -> re.Pattern[str]:
    return re.compile(
        r"(?i)(?:^|(?<=[\s,;.:])|(?<!\b[a-z])(?=\([a-z]))(?<!\d\.)(?<![-+*/=] )(?:part )?"
        rf"(?:\({label}\)[.:]?|{label}(?:\.?\)|[.:](?!\d| ?$)| -(?= \D)))"
    )


def labelled(text: Text, labels: list[str]) -> dict[str, Text]:
    """What follows each label that the text uses."""
    found: dict[str, re.Match[str]] = {}
    position = 0
    for label in labels:
        # Labels usually come in order, which tells the 2 of "1) 2. 2) 5" from its label.
        matches = list(label_pattern(label).finditer(text.string))
        alike = [m for m in matches if all(m[0][-1] == other[0][-1] for other in found.values())]
        later = [m for m in alike or matches if m.start() >= position]
        if match := next(iter(later or alike), None):
            found[label], position = match, match.end()
    return following(text, found)


def following(text: Text, found: dict[str, re.Match[str]]) -> dict[str, Text]:
    """For each label, the text from its match to the next one."""
    parts = {}
    for label, match in found.items():
        end = min(
            (m.start() for m in found.values() if m.start() > match.start()), default=len(text)
        )
        parts[label] = text.cut(match.end(), end).sub(r"(?:\band|&)\s*$", "").strip(" ,;\n")
    return parts


def label_sets(count: int) -> list[list[str]]:
    return [labels[:count] for labels in _LABELS if len(labels) >= count]
