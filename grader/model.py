"""A model: a head, and what it has learnt of one course's marking. Stored as arrays and JSON."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from grader.evidence import readers
from grader.scoring.curves import Array
from grader.scoring.head import Head
from grader.scoring.learning import PREDICTION_LENGTH, Correction, width
from grader.scoring.trust import RECORD_LENGTH, TrackRecord
from grader.types import Label, ModelError

# Format 2 adds a second reader's track record. A model without one is written in format 1.
FORMATS = (1, 2)
_MANIFEST, _ARRAYS = "model.json", "arrays.safetensors"


class Model:
    """Get one from `Model.base`, `Model.load` or `train`."""

    def __init__(self, settings: dict[str, Any], stored: bytes) -> None:
        self._settings, self._stored = settings, stored
        content = json.dumps(settings, sort_keys=True).encode() + stored
        self.version = f"{settings['name']}-{hashlib.sha256(content).hexdigest()[:12]}"
        self.reader = reader = _reader_of(settings)
        # The steps that the teacher marks in: by question, and under "course" for the rest.
        self.steps: dict[str, float] = settings["steps"]
        arrays = load(stored)
        shapes = {
            "head": (width(reader, reader.head_prior_scale) + 1, len(Label)),
            "course": (width(reader, reader.course_prior_scale), PREDICTION_LENGTH),
            "question": (width(reader, reader.question_prior_scale), PREDICTION_LENGTH),
            "opinions": (RECORD_LENGTH,),
        }
        for name, array in arrays.items():
            if array.shape != shapes[name.partition(".")[0]] or not np.isfinite(array).all():
                raise ValueError(f"the array {name} has the wrong shape or values")
        self.head = Head(reader, arrays.pop("head"))
        course = arrays.pop("course", None)
        self.correction = Correction(reader, course, _named(arrays, "question."))
        records = {key: each.astype(float) for key, each in _named(arrays, "opinions.").items()}
        if any(record[0] < 1 for record in records.values()):
            raise ValueError("a second reader's record has no marks behind it")
        # The name of the second reader that it has learnt how far to trust, if any.
        self.second_reader: str | None = str(settings["second_reader"]) if records else None
        self.track_record = TrackRecord(self.second_reader or "", records)

    @property
    def is_on_newest_reader(self) -> bool:
        """If not, it marks as it always did, and training it again may do better."""
        from_scratch, english = self.reader.base_model is None, self.reader.is_english
        return self.reader is readers.newest(from_scratch=from_scratch, english=english)

    @classmethod
    def assemble(
        cls,
        name: str,
        head: Head,
        correction: Correction,
        steps: Mapping[str, float],
        track_record: TrackRecord | None = None,
    ) -> "Model":
        arrays = {
            f"question.{key}": v.astype(np.float16) for key, v in correction.questions.items()
        }
        arrays["head"] = head.weights.astype(np.float32)
        if correction.course is not None:
            arrays["course"] = correction.course.astype(np.float32)
        settings = {"format": 1, "name": name, "reader": head.reader.id}
        settings |= {"encoders": head.reader.encoders, "tuned": bool(head.reader.adapter)}
        if track_record and track_record.questions:
            settings |= {"format": 2, "second_reader": track_record.name}
            for key, record in track_record.questions.items():
                arrays[f"opinions.{key}"] = record.astype(np.float32)
        stored = save({key: np.ascontiguousarray(array) for key, array in arrays.items()})
        return cls(settings | {"steps": dict(steps)}, stored)

    @staticmethod
    def base() -> "Model":
        return base_of(readers.newest())

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> "Model":
        try:
            files = {name: Path(folder, name).read_bytes() for name in (_MANIFEST, _ARRAYS)}
        except OSError as error:
            raise ModelError(f"Cannot read {error.filename}: {error.strerror}.") from error
        return from_files(files, folder)

    def save(self, folder: str | PathLike[str]) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, content in to_files(self).items():
            Path(folder, name).write_bytes(content)


def to_files(model: Model) -> dict[str, bytes]:
    manifest = json.dumps({"version": model.version} | model._settings, indent=2)
    return {_ARRAYS: model._stored, _MANIFEST: f"{manifest}\n".encode()}


def from_files(files: Mapping[str, bytes], source: object) -> Model:
    try:
        settings = json.loads(files[_MANIFEST])
        if (found := settings["format"]) not in FORMATS:
            raise ModelError(
                f"is in format {found}, and this Shortmark reads up to format {FORMATS[-1]}."
            )
        version = settings.pop("version")
        model = Model(settings, files[_ARRAYS])
    except ModelError as error:
        raise ModelError(f"The model in {source} {error}") from error
    except (ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ModelError(f"The model in {source} is damaged ({error!r}).") from error
    if model.version != version:
        raise ModelError(f"The model in {source} is damaged: it does not match its checksum.")
    return model


@cache
def base_of(reader: readers.Reader) -> Model:
    assert reader.base_model
    return Model.load(reader.base_model)


def _named(arrays: Mapping[str, Array], prefix: str) -> dict[str, Array]:
    return {k.removeprefix(prefix): array for k, array in arrays.items() if k.startswith(prefix)}


def _reader_of(settings: dict[str, Any]) -> readers.Reader:
    # A file that names no reader is on one of the first two.
    first = readers.ENGLISH_1 if settings.get("tuned") else readers.UNTUNED_1
    name = settings.get("reader", first.id)
    reader = next((reader for reader in readers.READERS if reader.id == name), None)
    if reader is None:
        raise ModelError(f"needs the reader {name!r:.60}. Upgrade Shortmark to use it.")
    if settings["encoders"] != reader.encoders:
        raise ModelError(
            f"was made for other encoders ({settings['encoders']}) "
            f"than these ({reader.encoders}). Train it again."
        )
    return reader
