import bz2
import gzip
import pickle
import struct

import numpy as np
import pytest

from grader.evaluation.datasets import DataError
from grader.evaluation.word_vectors import load_word_vectors

GLOVE = "salt 3 4 0\nParis 0 0 -2\ncafé 0 1e-1 0\n".encode()
WORD2VEC = b"3 3\n" + GLOVE
BINARY = b"3 3\n" + b"".join(
    word + b" " + struct.pack("<3f", *map(float, numbers)) + b"\n"
    for word, *numbers in map(bytes.split, GLOVE.splitlines())
)
WORDS = ["salt", "paris", "café", "unknown"]

READABLE = {
    "glove.txt": GLOVE,
    "word2vec.vec": WORD2VEC,
    "word2vec.bin": BINARY,
    "binary-by-another-name.txt": BINARY,
    "word2vec.bin.gz": gzip.compress(BINARY),
    "glove.txt.bz2": bz2.compress(GLOVE),
    "windows.txt": b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b"\r\n\r\n"),
    "tabs.tsv": WORD2VEC.replace(b" ", b"\t"),
    "phrases.txt": GLOVE + b". . . 1 1 1\nan unknown 1 1 1\n",
    "control-character.txt": b"4 3\n" + GLOVE + b"\x08 1 1 1\n",
    "repeated.txt": GLOVE + b"salt 1 1 1\nSalt 1 1 1\n",
}
REFUSED = {
    "is a pickle": pickle.dumps({"salt": [3, 4, 0]}),
    "is UTF-16": GLOVE.decode().encode("utf-16"),
    "line 3 is not UTF-8": GLOVE.decode().encode("latin-1"),
    "carriage returns alone": GLOVE.replace(b"\n", b"\r"),
    "holds no vectors": b"",
    "promises 2 words, but it holds 3": b"2 3\n" + GLOVE,
    "line 4 is not a word and 3 numbers": GLOVE + b"unknown 1\n",
    "line 4 has more than 3 numbers": GLOVE + b"unknown 1 2 3 4\n",
    "line 1 has '0,5'": b"salt 0,5 1 1\n",
    "'salt' is not finite": b"salt nan 1 1\n",
    "unexpected end": BINARY[:-6],
    "none of the 4 words": b"sel 1 2 3\n",
}


@pytest.mark.parametrize("name", READABLE)
def test_every_format_gives_the_same_unit_vectors(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(READABLE[name])
    expected = [[0.6, 0.8, 0], [0, 0, -1], [0, 1, 0], [0, 0, 0]]
    np.testing.assert_allclose(load_word_vectors(path, WORDS)(WORDS), expected, atol=1e-6)


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, cause):
    path = tmp_path / "vectors"
    path.write_bytes(REFUSED[cause])
    with pytest.raises(DataError, match=cause):
        load_word_vectors(path, WORDS)
