import io
import zipfile

import numpy as np
import pytest

from grader.courses import file
from grader.courses.model import CourseModel
from grader.courses.words import CourseWords, WordVectors
from grader.types import ModelError


@pytest.fixture
def whole():
    vectors = WordVectors(("copper", "violin"), np.eye(2, 64, dtype=np.float16))
    return CourseModel(CourseModel.base().model, CourseWords.fit(vectors, [])).to_bytes()


def rezipped(data, folder="", **changes):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(result, "w") as new:
        for name in old.namelist():
            if (content := changes.get(name, old.read(name))) is not None:
                new.writestr(folder + name, content)
            if folder:
                new.writestr(f"__MACOSX/{folder}._{name}", b"What Finder adds.")
    return result.getvalue()


def test_an_export_that_was_unzipped_and_zipped_again_is_the_same_model(whole):
    assert CourseModel.from_bytes(rezipped(whole, "version-1/"), "").to_bytes() == whole


def test_a_damaged_or_foreign_file_is_refused_by_name(whole):
    parts = file.unpack(whole, "")
    for data, cause in [
        (b"\x80\x04 a pickle", "not a zip"),
        (whole[: len(whole) // 2], "cut short"),
        (rezipped(whole, **{"course.json": None}), "no course.json"),
        (rezipped(whole, **{"course.json": b'{"format": 2}'}), "in format 2"),
        (rezipped(whole, **{"course.json": b"[]"}), "damaged"),
        (rezipped(whole, **{"words.json": None}), "lacks 'words.json'"),
        (rezipped(whole, **{"words.json": b"[]"}), "words.json does not match its checksum"),
        (file.pack(parts | {"../model.json": b"{}"}), "lacks"),
        (file.pack(parts | {"words.json": b'["one"]'}), "word vectors cannot be read"),
        (file.pack(parts | {"arrays.safetensors": b"?"}), "damaged"),
    ]:
        with pytest.raises(ModelError, match=f"mine.zip .*{cause}"):
            CourseModel.from_bytes(data, "mine.zip")
