"""Suggests a question's answer kind and settings, from what teachers write.

A question stays `meaning` unless its reference plainly is something else.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase

from grader.kind_settings import (
    MAX_ITEMS,
    SETTINGS,
    AnswerKind,
    ChoiceSettings,
    CodeLanguage,
    CodeSettings,
    ExactSettings,
    FormulaForm,
    FormulaSettings,
    ListMode,
    ListSettings,
    MeaningSettings,
    NumberForm,
    NumberSettings,
    OpenSettings,
    Option,
    Settings,
    SettingsError,
    answer_kind,
)
from grader.kinds import cues
from grader.kinds.choice import right_options
from grader.kinds.formula.equivalence import symbols
from grader.kinds.formula.forms import is_expanded, is_product
from grader.kinds.formula.marker import FormulaMarker, read_formulas
from grader.kinds.lists.items import ANY_OF, COUNTS, labelled, read_items, read_lists, read_parts
from grader.kinds.lists.mentions import MAX_ITEM_WORDS, as_amounts
from grader.kinds.meaning import EXAMPLE
from grader.kinds.number.forms import has_form
from grader.kinds.number.marker import asked_unit
from grader.kinds.number.targets import ASKS_WHEN, AmountTarget, read_targets
from grader.kinds.number.units import common, units_named
from grader.kinds.references import read_scheme, with_alternatives
from grader.kinds.wording import stems
from grader.text.markup import plain
from grader.types import Question

# A longer reference is prose, or code. Of a longer prompt, the end does the asking.
_MAX_REFERENCE_LENGTH, _MAX_TOTAL_LENGTH = 600, 3000
_MAX_PROMPT_LENGTH = 2000
_MAX_EXAMPLE_WORDS, _MAX_EXAMPLE_LENGTH = 25, 160


@dataclass(frozen=True)
class _Written:
    """A question as its teacher wrote it."""

    prompt: str
    references: tuple[str, ...]
    # The first reference, without "accept…" and "do not accept…".
    reference: str

    @property
    def question(self) -> Question:
        return Question(self.prompt, self.references)

    def asks(self, cue: re.Pattern[str]) -> bool:
        return bool(cue.search(self.prompt))


# The settings that a kind would have, and whether the question calls for that kind.
_Proposal = tuple[Settings, bool]


def suggest(prompt: str, references: Sequence[str], kind: str | None = None) -> Settings:
    """The settings, whose `kind` and `sure` are the rest of the suggestion.

    Left to itself, it gives only settings that `marking.validate` accepts. Given a `kind`, it
    gives that kind's settings, sure, though the references may not suit them.
    """
    references = tuple(each for each in references if each.strip())
    reference = next(iter(read_scheme(references[:1]).accepted), "")
    written = _Written(plain(prompt[-_MAX_PROMPT_LENGTH:]).string, references, reference)
    if kind:
        chosen = answer_kind(kind)
        # Only a choice's settings can be read from the prompt alone.
        if not references and chosen is not AnswerKind.CHOICE:
            return SETTINGS[chosen]()
        try:
            return replace(_PROPOSERS[chosen](written)[0], sure=True)
        except SettingsError:
            return SETTINGS[chosen]()
    if not reference:
        return MeaningSettings()
    lengths = list(map(len, references))
    is_short = max(lengths) <= _MAX_REFERENCE_LENGTH and sum(lengths) <= _MAX_TOTAL_LENGTH
    for each, propose in _PROPOSERS.items():
        if each is AnswerKind.CODE or is_short:
            try:
                settings, is_called_for = propose(written)
            except SettingsError:
                continue
            if is_called_for:
                return settings
    return MeaningSettings()


def _choice(written: _Written) -> _Proposal:
    text = plain(written.prompt)
    listed = labelled(text, list(ascii_lowercase[:8]))
    texts = [
        listed[letter].string.rstrip("?")
        for letter in ascii_lowercase[: len(listed)]
        if letter in listed
    ]
    word = written.reference.lower().strip(" .!")
    if not (len(texts) == len(listed) > 1 and all(texts)) or read_parts(written.reference):
        texts = ["Yes", "No"] if word in ("yes", "no") else ["True", "False"]
    options = tuple(map(Option, texts))
    right = right_options(written.references, options)
    several = len(right) > 1 and len(right_options(written.references[:1], options)) > 1
    settings = ChoiceSettings(options=options, several=several)
    is_named = len(listed) > 1 or len(written.reference) > 1 or written.asks(cues.TRUE_OR_FALSE)
    is_word = len(listed) > 1 or word in ("true", "false", "yes", "no", "t", "f")
    is_written = written.asks(cues.EXPLANATION) or written.asks(cues.OUTPUT)
    return settings, is_named and is_word and not is_written and len(right) < len(options)


def _open(written: _Written) -> _Proposal:
    is_short = len(written.reference.split()) <= 2 * MAX_ITEM_WORDS
    is_brief = len(written.reference.split()) <= _MAX_EXAMPLE_WORDS
    is_brief &= len(written.reference) < _MAX_EXAMPLE_LENGTH
    examples = EXAMPLE.search(written.reference)
    opens_with_them = examples and (not examples.start() or re.match("(?i)any", written.reference))
    is_open = (
        bool(cues.OPEN_REFERENCE.search(written.reference))
        or written.asks(cues.OPINION)
        or bool((examples and is_short) or (opens_with_them and is_brief))
        or (written.asks(cues.EXAMPLE) and not written.asks(cues.EXPLANATION) and is_brief)
    )
    return OpenSettings(), is_open


def _code(written: _Written) -> _Proposal:
    code = written.references[0].strip().strip("`") if written.references else ""
    named = next((each for each, cue in cues.LANGUAGES.items() if written.asks(cue)), None)
    seen = next((each for each, cue in cues.SYNTAX.items() if cue.search(code)), None)
    language = seen if seen is CodeLanguage.SQL else named or seen or CodeLanguage.OTHER
    is_asked = written.asks(cues.WRITE_CODE) and not written.asks(cues.OUTPUT)
    is_prose = bool(cues.PROSE.search(re.sub(r"""".*?"|'.*?'|(?:#|//).*""", "", code)))
    has_syntax = bool(cues.CODE_MARKS.search(code))
    is_command = (
        language is CodeLanguage.SHELL
        and written.asks(cues.COMMAND)
        and bool(re.match("[a-z]", code))
    )
    # An equation has variables and an equals sign too.
    is_mathematics = written.asks(cues.MATHEMATICS) and not named and not seen
    is_programming = is_asked and (bool(named) or written.asks(cues.PROGRAMMING))
    looks_like_code = is_command or (has_syntax and (bool(seen) or is_programming))
    is_other = is_prose or is_mathematics or written.asks(cues.OUTPUT)
    is_code = seen is CodeLanguage.SQL or (looks_like_code and not is_other)
    return CodeSettings(language=language), is_code and not written.asks(cues.EXPLANATION)


def _number(written: _Written) -> _Proposal:
    targets = read_targets(written.prompt, written.references)
    target = targets[0]
    is_solutions = " or " in written.reference and (
        written.asks(cues.SOLUTIONS) or written.reference.count("=") > 1
    )
    is_solutions &= len({t.low for t in targets if isinstance(t, AmountTarget)}) > 1
    if is_solutions or written.asks(cues.EXPLANATION) or written.asks(cues.DIGITS_AS_TEXT):
        return NumberSettings(), False
    if not isinstance(target, AmountTarget):
        return NumberSettings(), True
    settings = _number_settings(written, target)
    # In "6 geese a-laying" and "7 Up", the words are part of the answer.
    is_counted = not target.label or bool(set(stems(target.label)) & set(stems(written.prompt)))
    is_counted |= " " not in target.label and written.asks(cues.CALCULATION)
    is_rate = " per " in target.label or not target.is_single
    if target.is_single and written.asks(cues.EXAMPLE):
        return settings, False
    if target.is_single or cues.TOLERANCE.search(" ".join(written.references)):
        return settings, is_counted or is_rate
    # Without a word such as "any", a range may itself be the answer: "1914-1918".
    if written.asks(cues.VALUE_WANTED):
        return settings, not written.asks(cues.RANGE_WANTED)
    is_period = written.asks(ASKS_WHEN) or bool(
        re.fullmatch(r"\d{4}\D+\d{4}\.?", written.reference)
    )
    is_inequality = bool(re.match("[<>≤≥]", written.reference)) and written.asks(cues.MATHS)
    is_tolerance = written.asks(cues.ONE_VALUE) and bool(
        target.quantity.units or "between" in written.reference.lower()
    )
    is_the_answer = is_period or is_inequality or written.asks(cues.RANGE_WANTED)
    return replace(settings, sure=is_tolerance), not is_the_answer


def _number_settings(written: _Written, target: AmountTarget) -> NumberSettings:
    asked = units_named(asked_unit(written.prompt))
    pair = common(asked, target.quantity.units or asked)
    is_unit_asked = bool(pair and pair[0].is_same(pair[1])) and written.asks(cues.IN_UNIT)
    settings = NumberSettings(
        same_unit=is_unit_asked or (bool(target.quantity.units) and written.asks(cues.CONVERSION)),
        missing_unit_cost=0.5 if written.asks(cues.UNIT_WANTED) else 0.0,
    )
    for form, cue in cues.NUMBER_FORMS.items():
        if match := cue.search(f"{written.prompt}\n{written.reference}"):
            digits = _count(match.groupdict().get("digits") or "0")
            formed = replace(settings, form=form, digits=digits)
            is_fraction = form is not NumberForm.LOWEST_TERMS or target.quantity.fraction
            if has_form(target.quantity, formed) and is_fraction and target.is_single:
                return formed
    # "To the nearest tenth" asks for the reference's own number of places.
    if written.asks(cues.ROUNDING) and target.quantity.digits and target.is_single:
        return replace(settings, form=NumberForm.DECIMAL_PLACES, digits=target.quantity.places)
    return settings


def _formula(written: _Written) -> _Proposal:
    text, formula = read_formulas(written.question)[0]
    settings = FormulaSettings()
    for form, cue in cues.FORMULA_FORMS.items():
        last = formula.sides[-1]
        fits = {FormulaForm.FACTORISED: is_product(last), FormulaForm.EXPANDED: is_expanded(last)}
        if written.asks(cue) and fits.get(form, True):
            try:
                FormulaMarker(written.question, settings := FormulaSettings(form=form))
                break
            except SettingsError:
                settings = FormulaSettings()
    has_operator = bool(
        re.search(r"[=<>≤≥^√π²³\\+*×]|\d ?[a-z(]|\b(?:sqrt|sin|cos|tan|ln|log)|[\w)] - \w", text)
    )
    is_asked = written.asks(cues.MATHS)
    is_other = (
        cues.NOT_ALGEBRA.search(text)
        or written.asks(cues.NOT_MATHS)
        or written.asks(cues.EXPLANATION)
    )
    has_letters = bool(symbols(*formula.sides) or re.search("sqrt|√|π|pi|ln|e\\^", text))
    is_short = is_asked and bool(re.fullmatch(r"-?[a-z]|.*[/()].*", text))
    is_formula = (
        has_operator and has_letters and (is_asked or bool(re.search(r"[=^√π²\\]", text)))
    ) or (is_short and has_letters)
    return settings, not is_other and (
        is_formula or (settings.form is FormulaForm.FACTORISED and has_operator)
    )


def _list(written: _Written) -> _Proposal:
    by_meaning = not (written.asks(cues.WORDING) or written.asks(cues.TRANSLATION))
    is_ordered = written.asks(cues.ORDER) or bool(cues.ORDERED_REFERENCE.search(written.reference))
    is_ordered |= len(cues.GAP.findall(written.prompt)) > 1
    is_ordered &= not re.search(r"(?i)\b(?:any|either) order", written.prompt + written.reference)
    parts = read_parts(written.references[0]) if written.references else []
    in_prompt = (
        parts
        and not parts[0].is_named
        and len(labelled(plain(written.prompt), [p.label for p in parts])) > 1
    )
    is_terse = all(len(part.text.split()) <= 2 * MAX_ITEM_WORDS for part in parts)
    if parts and (in_prompt or parts[0].is_named or (parts[0].label != "1" and not is_ordered)):
        settings = ListSettings(mode=ListMode.PARTS, by_meaning=by_meaning)
        read_lists(written.references, settings)
        return settings, is_terse and not (parts[0].is_named and written.asks(cues.EXPLANATION))
    stated, asked = ANY_OF.search(written.reference), cues.HOW_MANY.search(written.prompt)
    count = _count(stated["a"] or stated["b"] or stated["c"] or "0") if stated else 0
    count = count or (_count(asked["count"] or "one") if asked else 0)
    pool = read_items(written.references[0], ListMode.ANY) if written.references else []
    if stated or (
        0 < count < len(pool) and not is_ordered and (count > 1 or " and " not in written.reference)
    ):
        settings = ListSettings(
            mode=ListMode.ANY, count=min(count or 1, MAX_ITEMS), by_meaning=by_meaning
        )
    else:
        settings = ListSettings(
            mode=ListMode.ORDERED if is_ordered else ListMode.ALL, by_meaning=by_meaning
        )
    try:
        lists = read_lists(written.references, settings)
    except SettingsError:
        return settings, False
    items = lists[0]
    if EXAMPLE.search(written.reference) and count < 2:
        return settings, False
    if stated and len(items) > 1:
        return settings, True
    wordings = [item.text for item in items]
    is_terse = all(
        len(each.split()) <= MAX_ITEM_WORDS and not cues.CLAUSE.search(each) for each in wordings
    )
    is_whole = len(read_items(written.references[0], settings.mode)) > 1
    if not is_terse or not is_whole or written.asks(cues.EXPLANATION) or written.asks(cues.OUTPUT):
        return settings, False
    if amounts := as_amounts(items):
        # "141 atm, 14,300 kPa" may be one answer, given twice.
        settings = replace(
            settings, sure=len({each[0].quantity.units for each in amounts} - {()}) < 2
        )
        return settings, not written.asks(ASKS_WHEN) or count == len(items)
    if settings.mode is ListMode.ANY:
        return settings, count > 1 or len(items) > 2
    if not by_meaning:  # A sentence to be translated may have commas.
        return settings, count == len(items)
    if settings.mode is ListMode.ORDERED or count == len(items):
        return settings, True
    # "Trinidad and Tobago" and "Paris, France" are not lists.
    has_conjunction = len(items) > 2 or bool(re.search(r" (?:and|&) ", written.reference))
    is_sure = written.asks(cues.SEVERAL) and (len(items) > 2 or len(written.references) == 1)
    is_sure |= all(each.lower() in written.prompt.lower() for each in wordings)
    is_likely = len(items) > 2 and " and " in written.reference
    return replace(settings, sure=is_sure), has_conjunction and not count and (is_sure or is_likely)


def _exact(written: _Written) -> _Proposal:
    reference = plain(written.reference).string
    length = len(reference.split())
    is_symbol = (
        written.asks(cues.SYMBOL)
        and length == 1
        and bool(cues.SYMBOLIC.fullmatch(reference.rstrip(".")))
    )
    is_output = (
        written.asks(cues.OUTPUT)
        and not cues.PROSE.search(reference)
        and not re.search("(?i)error|exception|nothing", reference)
    )
    is_translation = written.asks(cues.TRANSLATION) and not written.asks(cues.INTO_ENGLISH)
    is_punctuated = written.asks(cues.PUNCTUATION)
    is_wording = written.asks(cues.WORDING) or is_punctuated or written.asks(cues.CAPITALS)
    # A gap for one of the small words of grammar. Other gaps ask for a term, in any spelling.
    is_gap = written.asks(cues.GAP) and (
        written.asks(cues.GAP_HINT) or bool(cues.GRAMMAR_WORDS.fullmatch(reference))
    )
    is_gap |= bool(
        cues.GRAMMAR_WORDS.fullmatch(reference)
        and re.search(rf"/ ?{re.escape(reference)}\b|\b{re.escape(reference)} ?/", written.prompt)
    )
    is_ratio = bool(re.fullmatch(r"\d+(?: ?: ?\d+)+", reference))
    is_digits = written.asks(cues.DIGITS_AS_TEXT) and (
        length == 1 or not re.search(r"\d", reference)
    )
    settings = ExactSettings(
        case=is_symbol or is_output or written.asks(cues.CAPITALS),
        punctuation=is_punctuated
        or is_output
        or ("'" in reference and length == 1)
        or written.asks(cues.APOSTROPHE_WORDS),
        contractions=written.asks(cues.CONTRACTION),
        review_others=is_translation
        or is_ratio
        or (is_digits and not written.asks(cues.WORDING))
        or (is_output and length > 1)
        or (length > 2 and not is_punctuated and not written.asks(cues.CAPITALS)),
    )
    is_exact = (
        is_symbol or is_output or is_translation or is_wording or is_gap or is_ratio or is_digits
    )
    # A reference much longer than what it rewrites is an explanation.
    is_terse = length <= MAX_ITEM_WORDS or length <= len(written.prompt.split()) + 2
    if length > MAX_ITEM_WORDS and not is_translation and not is_output:
        shared = set(stems(reference)) & set(stems(written.prompt))
        is_terse &= len(shared) >= length / 3 and not cues.EXPLANATION.search(
            re.sub("(?i)why", "", reference)
        )
    asking = re.split(r"""[:"]""", written.prompt)[0]
    return settings, is_exact and is_terse and not cues.EXPLANATION.search(asking)


def _meaning(written: _Written) -> _Proposal:
    read = with_alternatives(written.question)
    has_more = set(read.references) != {each.strip() for each in written.references}
    # A stroke also divides, and joins the halves of a name: "metres/second", "TCP/IP".
    is_joined = re.search(r"[A-Z]{2}/|/[A-Z]{2}|\S \S+/\S|\S/\S+ \S|=", written.reference)
    has_stroke = "/" in written.reference and (is_joined or written.asks(cues.QUOTIENT))
    return MeaningSettings(read_alternatives=has_more and not has_stroke), True


def _count(word: str) -> int:
    return int(word) if word.isdecimal() else COUNTS.get(word.lower(), 0)


# The first that is called for is suggested.
_PROPOSERS: dict[AnswerKind, Callable[[_Written], _Proposal]] = {
    AnswerKind.CHOICE: _choice,
    AnswerKind.CODE: _code,
    AnswerKind.NUMBER: _number,
    AnswerKind.LIST: _list,
    AnswerKind.OPEN: _open,
    AnswerKind.FORMULA: _formula,
    AnswerKind.EXACT: _exact,
    AnswerKind.MEANING: _meaning,
}
