"""Synonyms, antonyms and synset counts of single words, inflected or not.

The table is derived from Princeton's WordNet 3.0: see data/wordnet-notice.txt.
"""

import json
import lzma
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

# Regular endings for each part of speech, as "ending>what replaces it".
_ENDINGS = {
    "n": "s> ses>s xes>x zes>z ches>ch shes>sh men>man ies>y",
    "v": "s> ies>y es> ed>e ed> ing>e ing>",
    "a": "er> est> er>e est>e",
    "r": "",
}


@dataclass(frozen=True)
class _PartOfSpeech:
    name: str
    synsets: dict[str, list[str]]  # Each synset is its words, joined by spaces.
    antonyms: dict[str, list[str]]
    irregular: dict[str, list[str]]
    endings: list[list[str]]

    def base_forms(self, word: str) -> set[str]:
        if word in self.irregular:
            forms = self.irregular[word]
        elif len(word) <= 3 or word.endswith("ss"):  # "as" is not the plural of "a".
            forms = []
        else:
            forms = [word[: -len(old)] + new for old, new in self.endings if word.endswith(old)]
        return {form for form in [word, *forms] if form in self.synsets}


@lru_cache(maxsize=20_000)
def base_forms(word: str) -> frozenset[str]:
    """The dictionary forms of a word: "leaves" gives "leaf" and "leave". Empty if unknown."""
    return frozenset(form for _, form in _entries(word))


@lru_cache(maxsize=20_000)
def synonyms(word: str) -> frozenset[str]:
    """The dictionary forms that share a synset with the word, its own among them."""
    synsets = (synset for part, form in _entries(word) for synset in part.synsets[form])
    return frozenset(" ".join(synsets).split())


@lru_cache(maxsize=20_000)
def antonyms(word: str) -> frozenset[str]:
    """The dictionary forms of the word's direct opposites."""
    return frozenset(
        opposite for part, form in _entries(word) for opposite in part.antonyms.get(form, [])
    )


def are_synonyms(word: str, other: str) -> bool:
    return not synonyms(word).isdisjoint(base_forms(other))


def are_antonyms(word: str, other: str) -> bool:
    return not antonyms(word).isdisjoint(base_forms(other))


def is_verb(word: str) -> bool:
    """Whether the word is a verb in at least half of its senses."""
    verbal = sum(len(part.synsets[form]) for part, form in _entries(word) if part.name == "v")
    return 2 * verbal >= synset_count(word) > 0


@lru_cache(maxsize=20_000)
def synset_count(word: str) -> int:
    """How many senses the word's dictionary forms have; 0 if it is unknown."""
    return sum(len(part.synsets[form]) for part, form in _entries(word))


def _entries(word: str) -> Iterator[tuple[_PartOfSpeech, str]]:
    for part in _table():
        for form in part.base_forms(word.lower()):
            yield part, form


@cache
def _table() -> list[_PartOfSpeech]:
    stored = json.loads(lzma.decompress((files("grader") / "data/wordnet.json.xz").read_bytes()))
    parts = []
    for name, part in stored.items():
        synsets = defaultdict(list)
        for synset in part["synsets"]:
            for word in synset.split():
                synsets[word].append(synset)
        endings = [rule.split(">") for rule in _ENDINGS[name].split()]
        parts.append(
            _PartOfSpeech(name, dict(synsets), part["antonyms"], part["irregular"], endings)
        )
    return parts
