"""Two names for one thing: CO2 and carbon dioxide, or LIFO and last in, first out."""

import re

from grader.text.tokenising import STOP_WORDS

_SUBSTANCES = {
    "H2O": "water",
    "CO2": "carbon dioxide",
    "CO": "carbon monoxide",
    "O2": "oxygen",
    "O3": "ozone",
    "H2": "hydrogen",
    "N2": "nitrogen",
    "Cl2": "chlorine",
    "CH4": "methane",
    "NH3": "ammonia",
    "C6H12O6": "glucose",
    "C2H5OH": "ethanol",
    "NaCl": "sodium chloride",
    "NaOH": "sodium hydroxide",
    "HCl": "hydrochloric acid",
    "HNO3": "nitric acid",
    "H2SO4": "sulfuric acid",
    "H2O2": "hydrogen peroxide",
    "CaCO3": "calcium carbonate",
    "SO2": "sulfur dioxide",
    "NO2": "nitrogen dioxide",
    "N2O": "nitrous oxide",
}
_INITIALS = re.compile(r"\b[A-Z]{3,6}\b")
_ASKS_FOR_A_FORM = re.compile(
    r"\b(?:formula|symbol|equation|stands? for|abbreviat|acronym|in full|in words)", re.IGNORECASE
)


def renamed(prompt: str, reference: str, answer: str) -> str:
    """The answer with the reference's name for each thing, unless the name is what is asked."""
    if _ASKS_FOR_A_FORM.search(prompt):
        return answer
    for names in _pairs(reference, answer):
        for wanted, other in (names, names[::-1]):
            found = wanted.search(reference)
            is_new = not other.search(f"{prompt} {reference}") and not wanted.search(answer)
            if found and is_new:
                answer = other.sub(found[0], answer)
    return answer


def _pairs(reference: str, answer: str) -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    both = f"{reference} {answer}"
    pairs = [
        # Case is all that tells CO from Co, but co2 can be nothing else.
        (_whole(formula, any_case=not formula.isalpha()), _whole(_alone(name), any_case=True))
        for formula, name in _SUBSTANCES.items()
        if formula.lower() in both.lower()
    ]
    for initials in list(dict.fromkeys(_INITIALS.findall(both)))[:20]:
        spelt_out = _whole(r",?[ -]".join(f"{letter}[a-z]+" for letter in initials), any_case=True)
        for phrase in spelt_out.findall(both)[:1]:
            words = re.findall(r"\w+", phrase.lower())
            if STOP_WORDS.isdisjoint([words[0], *set(words) - {"in", "out", "of", "and"}]):
                pairs.append((_whole(initials, any_case=False), _whole(phrase, any_case=True)))
    return pairs


def _alone(name: str) -> str:
    """So that hydrogen peroxide is not taken for hydrogen."""
    return rf"{name}(?! (?:\w+ide|ions?|atoms?|bonds?)\b)"


def _whole(pattern: str, *, any_case: bool) -> re.Pattern[str]:
    return re.compile(rf"\b{pattern}\b(?![+^])", re.IGNORECASE if any_case else 0)
