"""Word vectors from a word2vec, GloVe or fastText .vec file."""

import bz2
import gzip
import re
import zlib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
from tqdm import tqdm

from grader.evaluation.datasets import DataError, is_number
from grader.networks.encoder import Vectors

_HEADER = re.compile(rb"\s*(\d+)\s+(\d+)\s*")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19]")
_BOM = b"\xef\xbb\xbf"
_OTHER_FORMATS = {
    b"\x80": "is a pickle, which is never loaded. Export it with gensim's save_word2vec_format",
    b"PK\x03\x04": "is a zip archive. Unpack it first",
    b"\xff\xfe": "is UTF-16. Save it as UTF-8",
    b"\xfe\xff": "is UTF-16. Save it as UTF-8",
    b"\xba\x16\x4f\x2f": "is a fastText model. Use its .vec file",
}


class FileVectors:
    """Called with words, gives their unit vectors, and zeros for those that the file lacks."""

    def __init__(self, vectors: dict[str, Vectors]) -> None:
        self.vectors = vectors
        self._unknown = np.zeros_like(next(iter(vectors.values()), np.empty(0, np.float32)))

    def __call__(self, words: Sequence[str]) -> Vectors:
        return np.array([self.vectors.get(word, self._unknown) for word in words])


def load_word_vectors(path: Path, words: Collection[str]) -> FileVectors:
    """The vectors of these lower-case words. The file may be text or binary, .gz or .bz2.

    A word that the file has only with capitals ("Paris", "DNA") takes that vector.
    """
    spellings = {word: (word, word.capitalize(), word.upper()) for word in words}
    try:
        table = _read(path, {form.encode() for forms in spellings.values() for form in forms})
    except (OSError, EOFError, ValueError, MemoryError, zlib.error) as error:
        raise DataError(f"Cannot read word vectors from {path}: {error}.") from error
    vectors = {}
    for word, forms in spellings.items():
        if form := next((form for form in forms if form in table), None):
            length = np.linalg.norm(table[form].astype(float))
            if not np.isfinite(length):
                raise DataError(f"{path}: the vector of {form!r} is not finite.")
            vectors[word] = (table[form] / (length or 1)).astype(np.float32)
    if not vectors:
        raise DataError(f"{path} has none of the {len(spellings)} words that are needed.")
    return FileVectors(vectors)


def _read(path: Path, wanted: set[bytes]) -> Any:
    if not _is_binary(path):
        return _read_text(path, wanted)

    from gensim.models import KeyedVectors

    # An absolute path, as gensim would take some relative ones for addresses.
    absolute = str(path.absolute())
    return KeyedVectors.load_word2vec_format(absolute, binary=True, unicode_errors="replace")


def _open(path: Path) -> IO[bytes]:
    opener: Any = {".gz": gzip.open, ".bz2": bz2.open}.get(path.suffix, open)
    return opener(path, "rb")


def _is_binary(path: Path) -> bool:
    with _open(path) as file:
        start = file.read(65_536)
    for signature, problem in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise ValueError(f"it {problem}")
    first, _, rest = start.partition(b"\n")
    if header := _HEADER.fullmatch(first):
        numbers = rest.partition(b"\n")[0].split()[1:]
        is_text = len(numbers) == int(header[2]) and all(map(is_number, numbers))
        return not is_text and bool(_CONTROL_BYTE.search(rest))
    if _CONTROL_BYTE.search(first):
        raise ValueError("it is neither text nor word2vec's binary format")
    if b"\r" in first.strip():
        raise ValueError("its lines end in carriage returns alone. Save it with line feeds")
    return False


def _read_text(path: Path, wanted: set[bytes]) -> dict[str, Vectors]:
    """Gensim would stretch a short line, stop at a wrong count, and fail on GloVe's phrases."""
    kept: dict[str, Vectors] = {}
    declared, dimensions, count = None, 0, 0
    with _open(path) as file:
        for number, line in enumerate(tqdm(file, "Word vectors", delay=2, mininterval=2), 1):
            fields = line.removeprefix(_BOM).split()
            if not fields:
                continue
            if not dimensions and (header := _HEADER.fullmatch(b" ".join(fields))):
                declared, dimensions = int(header[1]), int(header[2])
                continue
            dimensions = dimensions or len(fields) - 1
            count += 1
            if dimensions < 2 or len(fields) <= dimensions:
                size = dimensions if dimensions > 1 else "its"
                raise ValueError(f"line {number} is not a word and {size} numbers, with spaces")
            *phrase, last = fields[:-dimensions]
            if phrase and all(map(is_number, fields[1:])):
                raise ValueError(f"line {number} has more than {dimensions} numbers")
            if count == 1 or (not phrase and last in wanted):
                if wrong := next((f for f in fields[-dimensions:] if not is_number(f)), None):
                    value = wrong.decode(errors="replace")
                    raise ValueError(f"line {number} has {value!r}, not a number such as 0.25")
                if not phrase and last in wanted:
                    kept.setdefault(last.decode(), np.array([*map(float, fields[1:])], np.float32))
            _validate_utf8(last, number)
    if not count:
        raise ValueError("it holds no vectors")
    if declared not in (None, count):
        raise ValueError(f"its first line promises {declared} words, but it holds {count}")
    return kept


def _validate_utf8(word: bytes, line: int) -> None:
    try:
        word.decode()
    except UnicodeDecodeError as error:
        # The original word2vec cuts long words short, even in the middle of a character.
        if error.reason != "unexpected end of data" or len(word) < 50:
            raise ValueError(f"line {line} is not UTF-8") from error
