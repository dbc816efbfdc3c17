"""Fetches pretrained weights, and keeps what is exported from them."""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.types import EncoderError

# Raise this when an exported graph changes.
_EXPORT_VERSION = 1
_FILES = ["config.json", "tokenizer.json", "model.safetensors"]


@dataclass(frozen=True)
class Checkpoint:
    """One commit of a model on Hugging Face."""

    name: str
    revision: str
    digests: tuple[str, str, str]  # SHA-256 of its configuration, tokenizer and weights.
    # Another export rounds differently and moves a few marks, so exports that were released
    # under a name without the revision keep it.
    revision_names_export: bool = True

    def locate(self) -> Path:
        """Its folder: under SHORTMARK_ENCODERS if that is set, else from Hugging Face."""
        root = os.environ.get("SHORTMARK_ENCODERS")
        folder = self._under(Path(root)) if root else self._download()
        for file, digest in zip(_FILES, self.digests, strict=True):
            if sha256(folder / file) != digest:
                raise EncoderError(
                    f"{folder / file} is damaged, or is not the file of {self.name} at revision "
                    f"{self.revision}. Delete it, and fetch that revision."
                )
        return folder

    def exported(self, variant: str, export: Callable[[Path, Path], None]) -> Path:
        """The folder of one export. `export(source, folder)` fills it, the first time only."""
        name = f"{self.name}@{self.revision}" if self.revision_names_export else self.name
        key = hashlib.sha256(f"{_EXPORT_VERSION} {name} {variant}".encode()).hexdigest()
        folder = cache_folder() / f"{self.name.rpartition('/')[2]}-{key[:12]}"
        if folder.is_dir():
            return folder

        from filelock import FileLock

        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.parent / "lock"):
                if not folder.is_dir():
                    print(f"Preparing {self.name}", file=sys.stderr)
                    source = self.locate()
                    # The folder appears whole or not at all, even if this process is killed.
                    partial = folder.parent / "partial"
                    shutil.rmtree(partial, ignore_errors=True)
                    partial.mkdir()
                    shutil.copyfile(source / "tokenizer.json", partial / "tokenizer.json")
                    export(source, partial)
                    partial.rename(folder)
        except OSError as error:
            raise EncoderError(
                f"Could not prepare {self.name} in {folder.parent} ({error}). "
                "Set SHORTMARK_CACHE to a folder that can be written to."
            ) from error
        return folder

    def _under(self, root: Path) -> Path:
        folders = [root / self.name, root / self.name.rpartition("/")[2]]
        for folder in filter(_is_complete, folders):
            return folder
        raise EncoderError(
            f"SHORTMARK_ENCODERS is set, but neither {folders[0]} nor {folders[1]} "
            f"holds all of {', '.join(_FILES)}."
        )

    def _download(self) -> Path:
        from huggingface_hub import hf_hub_download

        try:
            # A commit's files that are in the hub's cache are found without a connection.
            paths = [hf_hub_download(self.name, file, revision=self.revision) for file in _FILES]
        except Exception as error:  # The hub's client lets its HTTP library's errors through.
            raise EncoderError(
                f"Could not fetch {self.name} from Hugging Face ({error}). "
                "Without a connection, put it in a folder and set SHORTMARK_ENCODERS."
            ) from error
        return Path(paths[0]).parent


def session(folder: Path) -> Any:
    """A session on one thread. Answers are spread over the cores instead, which scales better."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(folder / "graph.onnx", options, ["CPUExecutionProvider"])


def cache_folder() -> Path:
    if chosen := os.environ.get("SHORTMARK_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "shortmark"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_complete(folder: Path) -> bool:
    return all((folder / file).is_file() for file in _FILES)
