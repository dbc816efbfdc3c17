"""Derive grader/difficulty/data/syllables.json.xz and its notice from CMU's dictionary.

apt-get install pocketsphinx-en-us
python scripts/build_syllable_table.py /usr/share
"""

import argparse
import json
import lzma
from collections import defaultdict
from pathlib import Path

DICTIONARY = "pocketsphinx/model/en-us/cmudict-en-us.dict"
COPYRIGHT = "doc/pocketsphinx-en-us/copyright"
DATA = Path(__file__).parent.parent / "grader" / "difficulty" / "data"


def build(dictionary: str) -> dict[int, str]:
    """For each number of syllables, the words that have it, joined by spaces."""
    words = defaultdict(list)
    for word, *sounds in map(str.split, dictionary.splitlines()):
        # "read(2)" is a second pronunciation.
        if not word.endswith(")"):
            words[sum(sound[0] in "AEIOU" for sound in sounds)].append(word)
    return {count: " ".join(sorted(words[count])) for count in sorted(words)}


def notice(copyright_file: str) -> str:
    terms = next(part for part in copyright_file.split("\n\n") if part.startswith("Files: *\n"))
    lines = ["" if line == " ." else line.strip() for line in terms.splitlines()[1:]]
    heading = "syllables.json.xz is derived from the CMU Pronouncing Dictionary, in PocketSphinx."
    return "\n".join([heading, "", *lines, ""])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Count the syllables in CMU's dictionary.")
    parser.add_argument("share", type=Path, help=f"the folder that holds {DICTIONARY}")
    share = parser.parse_args().share
    table = build((share / DICTIONARY).read_text(encoding="utf-8"))
    (DATA / "syllables.json.xz").write_bytes(lzma.compress(json.dumps(table).encode()))
    (DATA / "syllables-notice.txt").write_text(notice((share / COPYRIGHT).read_text("utf-8")))
