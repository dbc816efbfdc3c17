"""Turns numbers that are spelt out into digits."""

import re

from text_to_num import alpha2digit

from grader.text.markup import Text

CARDINAL = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    "|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)
ORDINAL = (
    "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth"
    "|(?:thir|four|fif|six|seven|eigh|nine)teenth|twentieth|thirtieth"
)
_SCALE = "hundred|thousand|million|billion"
_PARTS = {"half": 2, "halve": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6}
_PARTS |= {"seventh": 7, "eighth": 8, "ninth": 9, "tenth": 10, "twelfth": 12, "hundredth": 100}
_PART = "|".join(_PARTS)
_TIME = "(?:second|minute|hour|day|week|month|year)"
_SPOKEN_YEAR = re.compile(r"^(1\d|20) (\d\d)$")
_PRONOUN = r"(?<!the )(?<!this )(?<!that )(?<!no )(?<!each )(?<!which )(?!one of\b)"


def with_digits(text: Text, *, ordinals: bool = False) -> Text:
    word = f"{CARDINAL}|{ORDINAL}" if ordinals else CARDINAL
    first = f"(?:{word})" if ordinals else f"(?:{_PRONOUN}one|(?!one)(?:{word})|a(?= (?:{_SCALE})))"
    run = rf"(?i)\b{first}\b(?:[ -](?:(?:and|point) )?(?:{word}|{_SCALE})\b){{0,15}}"
    if not ordinals:
        text = text.sub(r"(?i)\bonce(?=\W*$|[,.])", "1").sub(r"(?i)\btwice(?=\W*$|[,.])", "2")
        return text.sub(run, lambda match: _SPOKEN_YEAR.sub(r"\1\2", _digits(match)))
    return text.sub(run, _digits)


def with_fractions(text: Text) -> Text:
    """For text that has been through `with_digits`."""
    text = text.sub(
        rf"(?i)^an? (?={_TIME})|(?<=is )an? (?={_TIME})|(?<=takes )an? (?={_TIME})", "1 "
    )
    text = text.sub(rf"(?i)\b(an?|\d{{1,3}})[ -]({_PART})s?\b(?: of an?(?= {_TIME}))?", _fraction)
    text = text.sub(rf"(?i)\bhalf\b(?: an?(?= {_TIME})|(?! ?-?li[fv]))", "1/2")
    return text.sub(rf"(?i)(?<!\d)(\d{{1,9}})( {_TIME}s?)? and (\d/\d)(?!\d)", r"\1 \3\2")


def _digits(match: re.Match[str]) -> str:
    words = re.sub("^a ", "one ", match[0].lower())
    return str(alpha2digit(words, "en", threshold=0))


def _fraction(match: re.Match[str]) -> str:
    return f"{match[1] if match[1].isdecimal() else 1}/{_PARTS[match[2].lower()]}"
