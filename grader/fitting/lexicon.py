"""The parts of Princeton's WordNet that examples are made from."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

# WordNet's lexicographer files for acts, animals, artefacts, attributes, the body, cognition,
# communication, events, groups, places, objects, people, phenomena, plants, possession,
# processes, quantities, relations, shapes, states and substances.
_SUBJECTS = {4, 5, 6, 7, 8, 9, 10, 11, 14, 15, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27}
_SCIENCES = {8, 17, 19, 21, 22, 23, 25, 27}


@dataclass(frozen=True)
class Concept:
    names: tuple[str, ...]
    gloss: str
    parent: str

    @property
    def name(self) -> str:
        return self.names[0]


class Lexicon:
    def __init__(self, folder: Path) -> None:
        self.families: dict[str, list[Concept]] = defaultdict(list)
        self.concepts: list[Concept] = []
        self.sentences: list[str] = []
        # Both hold a word's commonest sense only, as rare senses make nonsense.
        self.synonyms: dict[str, list[str]] = {}
        self.antonyms: dict[str, str] = {}
        self._named: dict[str, Concept] = {}
        self._counts: dict[tuple[str, str], int] = defaultdict(int)
        for line in (folder / "cntlist.rev").read_text().splitlines():
            key, _, count = line.split()
            word, kind = key.split("%")
            part = {"1": "noun", "2": "verb", "4": "adv"}.get(kind[0], "adj")
            self._counts[word.replace("_", " "), part] += int(count)
        for part in ("noun", "verb", "adj"):
            self._read(folder, part)

    def siblings(self, concept: Concept) -> list[Concept]:
        family = self.families[concept.parent]
        return [other for other in family if set(other.names).isdisjoint(concept.names)]

    def relatives(self, word: str) -> list[str]:
        """Common nouns of the same family as this one, with other meanings."""
        concept = self._named.get(word)
        return [c.name for c in self.siblings(concept) if c.name in self._named] if concept else []

    def _read(self, folder: Path, part: str) -> None:
        first_sense = {
            fields[0].replace("_", " "): fields[-int(fields[2])]
            for fields in map(str.split, _lines(folder / f"index.{part}"))
        }
        synsets = {}
        for line in _lines(folder / f"data.{part}"):
            head, _, gloss = line.partition(" | ")
            fields = head.split()
            end = 4 + 2 * int(fields[3], 16)
            names = [re.sub(r"\(.*", "", name).replace("_", " ") for name in fields[4:end:2]]
            links = [fields[at : at + 4] for at in range(end + 1, len(fields) - 3, 4)]
            synsets[fields[0]] = (int(fields[1]), names, links[: int(fields[end])], gloss)
        for offset, (subject, names, links, gloss) in synsets.items():
            usual = [name for name in names if first_sense[name.lower()] == offset]
            common = [name for name in usual if self._is_mostly(name, part)]
            for name in common:
                if others := [other for other in common if other != name]:
                    self.synonyms[name] = others
            for symbol, target, _, ends in links:
                if symbol == "!" and (name := names[int(ends[:2], 16) - 1]) in common:
                    self.antonyms[name] = synsets[target][1][int(ends[2:], 16) - 1]
            self.sentences += [s for s in re.findall(r'"([^"]+)"', gloss) if len(s.split()) > 7]
            parents = [target for symbol, target, *_ in links if symbol in ("@", "@i")]
            meaning = re.sub(r"\(.*?\) ?", "", gloss.split(";")[0]).strip()
            academic = subject in _SCIENCES or any(link[0] in (";c", "@i") for link in links)
            known = common or (academic and usual and len(usual[0].split()) < 3)
            if subject in _SUBJECTS and known and parents and 5 <= len(meaning.split()) <= 18:
                concept = Concept(tuple(usual), meaning, synsets[parents[0]][1][0])
                self.concepts += [concept] * (2 if common else 1)
                self.families[concept.parent].append(concept)
                self._named |= dict.fromkeys(common, concept)

    def _is_mostly(self, word: str, part: str) -> bool:
        counts = {p: self._counts.get((word.lower(), p), 0) for p in ("noun", "verb", "adj", "adv")}
        return counts[part] > 0.7 * sum(counts.values())


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text().splitlines() if not line.startswith(" ")]
