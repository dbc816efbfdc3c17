"""Derive grader/data/wordnet.json.xz and its notice from WordNet 3.0's database files.

apt-get install wordnet-base
python scripts/build_wordnet_table.py /usr/share/wordnet
"""

import argparse
import json
import lzma
import re
from collections import defaultdict
from pathlib import Path

FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
DATA = Path(__file__).parent.parent / "grader" / "data"


def read_lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def build(folder: Path) -> dict[str, object]:
    synsets: dict[tuple[str, str], list[str]] = {}
    opposed = []
    for part, name in FILES.items():
        for line in read_lines(folder / f"data.{name}"):
            if line.startswith(" "):
                continue
            fields = line.partition("|")[0].split()
            after_words = 4 + 2 * int(fields[3], 16)
            # An adjective may carry its position, as in "galore(ip)".
            words = [re.sub(r"\(\w+\)$", "", word).lower() for word in fields[4:after_words:2]]
            synsets[part, fields[0]] = words
            for pointer in range(int(fields[after_words])):
                symbol, offset, other_part, ends = fields[after_words + 1 + 4 * pointer :][:4]
                if symbol == "!":
                    other = (other_part.replace("s", "a"), offset)
                    opposed.append((part, words[int(ends[:2], 16) - 1], other, int(ends[2:], 16)))

    # Phrases are left out: the grader looks up one token at a time.
    groups: dict[str, list[str]] = defaultdict(list)
    for (part, _), words in synsets.items():
        if single := sorted({word for word in words if "_" not in word}):
            groups[part].append(" ".join(single))
    antonyms: dict[str, dict[str, set[str]]] = {part: defaultdict(set) for part in FILES}
    for part, word, other, number in opposed:
        opposite = synsets[other][number - 1]
        if "_" not in word + opposite:
            antonyms[part][word].add(opposite)
            antonyms[part][opposite].add(word)
    irregular: dict[str, dict[str, set[str]]] = {part: defaultdict(set) for part in FILES}
    for part, name in FILES.items():
        for line in read_lines(folder / f"{name}.exc"):
            if "_" not in line:
                form, *bases = line.split()
                irregular[part][form].update(bases)
    return {
        part: {
            "synsets": sorted(groups[part]),
            "antonyms": {word: sorted(words) for word, words in antonyms[part].items()},
            "irregular": {form: sorted(bases) for form, bases in irregular[part].items()},
        }
        for part in FILES
    }


def notice(folder: Path) -> str:
    """Princeton's licence heads each data file, in numbered lines."""
    lines = [line for line in read_lines(folder / "data.adv") if line.startswith(" ")]
    licence = "\n".join(re.sub(r"^ +\d+", "", line).strip() for line in lines)
    return f"wordnet.json.xz is derived from WordNet 3.0, under this licence.\n\n{licence}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds data.noun")
    folder = parser.parse_args().folder
    table = json.dumps(build(folder), sort_keys=True, separators=(",", ":"))
    (DATA / "wordnet.json.xz").write_bytes(lzma.compress(table.encode()))
    (DATA / "wordnet-notice.txt").write_text(notice(folder), encoding="utf-8")


if __name__ == "__main__":
    main()
