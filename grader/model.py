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

from grader import head, learning, prepare
from grader.head import Head
from grader.learning import Correction
from grader.types import Label, ModelError

FORMAT = 1
BASE_FOLDER = Path(__file__).parent / "data" / "base"
_MANIFEST, _ARRAYS = "model.json", "arrays.safetensors"
_SHAPES = {
    "head": (head.WIDTH, len(Label)),
    "course": (learning.COURSE_WIDTH, learning.BELIEF_LENGTH),
    "question": (learning.QUESTION_WIDTH, learning.BELIEF_LENGTH),
}


class Model:
    """Get one from `Model.base`, `Model.load` or `train`."""

    def __init__(self, settings: dict[str, Any], stored: bytes) -> None:
        self._settings, self._stored = settings, stored
        content = json.dumps(settings, sort_keys=True).encode() + stored
        self.version = f"{settings['name']}-{hashlib.sha256(content).hexdigest()[:12]}"
        self.tuned: bool = settings["tuned"]
        # The steps that the teacher marks in: by question, and under "course" for the rest.
        self.steps: dict[str, float] = settings["steps"]
        arrays = load(stored)
        for name, array in arrays.items():
            if array.shape != _SHAPES[name.partition(".")[0]] or not np.isfinite(array).all():
                raise ValueError(f"the array {name} has the wrong shape or values")
        self.head = Head(arrays.pop("head"))
        course = arrays.pop("course", None)
        self.correction = Correction(course, {k.partition(".")[2]: v for k, v in arrays.items()})

    @classmethod
    def assemble(
        cls,
        name: str,
        head: Head,
        correction: Correction,
        steps: Mapping[str, float],
        *,
        tuned: bool,
    ) -> "Model":
        arrays = {
            f"question.{key}": v.astype(np.float16) for key, v in correction.questions.items()
        }
        arrays["head"] = head.weights.astype(np.float32)
        if correction.course is not None:
            arrays["course"] = correction.course.astype(np.float32)
        encoders = prepare.identity(tuned=tuned)
        settings = {"format": FORMAT, "name": name, "encoders": encoders, "tuned": tuned}
        stored = save({key: np.ascontiguousarray(array) for key, array in arrays.items()})
        return cls(settings | {"steps": dict(steps)}, stored)

    @staticmethod
    @cache
    def base() -> "Model":
        return Model.load(BASE_FOLDER)

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> "Model":
        manifest = Path(folder, _MANIFEST)
        try:
            settings = json.loads(manifest.read_bytes())
            if settings["format"] != FORMAT:
                raise ModelError(
                    f"{manifest} is in format {settings['format']}, "
                    f"and this version of Shortmark reads format {FORMAT}."
                )
            if settings["encoders"] != (ours := prepare.identity(tuned=bool(settings["tuned"]))):
                raise ModelError(
                    f"The model in {folder} was made for other encoders ({settings['encoders']}) "
                    f"than these ({ours}). Train it again."
                )
            version = settings.pop("version")
            model = cls(settings, Path(folder, _ARRAYS).read_bytes())
        except ModelError:
            raise
        except OSError as error:
            raise ModelError(f"Cannot read {error.filename}: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError, SafetensorError) as error:
            raise ModelError(f"The model in {folder} is damaged ({error!r}).") from error
        if model.version != version:
            raise ModelError(f"The model in {folder} is damaged: it does not match its checksum.")
        return model

    def save(self, folder: str | PathLike[str]) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, _ARRAYS).write_bytes(self._stored)
        manifest = json.dumps({"version": self.version} | self._settings, indent=2)
        Path(folder, _MANIFEST).write_text(f"{manifest}\n", encoding="utf-8")
