"""Fetches the encoders and exports them for ONNX Runtime, once: `python -m grader.prepare`."""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

SENTENCE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENTAILMENT_ENCODER = "cross-encoder/nli-deberta-v3-xsmall"
ADAPTER = Path(__file__).parent / "data" / "adapter.safetensors"
# Raise this when an exported graph changes.
_EXPORT_VERSION = 1
# The adapter fits one set of weights, which this digest of their classifier identifies.
_ENTAILMENT_DIGEST = "ee05cf876446"
_FILES = ["config.json", "tokenizer.json", "model.safetensors"]


class EncoderError(RuntimeError):
    """An encoder's files cannot be found, fetched or exported."""


@cache
def identity(*, tuned: bool) -> str:
    """Names the encoders behind a model. Features from one set mean nothing to another's head."""
    adapter = f" + adapter {_digest(ADAPTER.read_bytes())}" if tuned else ""
    return f"{SENTENCE_ENCODER}, {ENTAILMENT_ENCODER}{adapter}"


def sentence_encoder(name: str, *, int8: bool) -> Path:
    def export(source: Path, folder: Path) -> None:
        from grader.export import bert

        config = json.loads((source / "config.json").read_text())
        (folder / "graph.onnx").write_bytes(bert.build(_weights(source), config, int8=int8))

    return _prepared(name, "int8" if int8 else "", export)


def entailment_network(*, tuned: bool) -> Path:
    def export(source: Path, folder: Path) -> None:
        import numpy as np
        from safetensors.numpy import load_file

        from grader.entailment import FIRST_BIASES, FIRST_OUTPUTS
        from grader.export import deberta

        weights = _weights(source)
        classifier = weights.get("classifier.weight", np.empty(0))
        if _digest(classifier.tobytes()) != _ENTAILMENT_DIGEST:
            raise EncoderError(f"{source} does not hold the weights of {ENTAILMENT_ENCODER}.")
        untuned = {
            "classifier.weight": np.array(FIRST_OUTPUTS) @ classifier,
            "classifier.bias": np.array(FIRST_BIASES),
        }
        merged = deberta.with_adapter(weights, load_file(ADAPTER) if tuned else untuned)
        (folder / "graph.onnx").write_bytes(deberta.build(merged))
        # Kept out of the graph and mapped into memory, so that processes share the one copy.
        words = weights["deberta.embeddings.word_embeddings.weight"]
        np.save(folder / "words.npy", words.astype(np.float16))

    return _prepared(ENTAILMENT_ENCODER, identity(tuned=tuned), export)


def session(folder: Path) -> Any:
    """A session on one thread. Answers are spread over the cores instead, which scales better."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(folder / "graph.onnx", options, ["CPUExecutionProvider"])


def locate(name: str) -> Path:
    """The folder of a model: under SHORTMARK_ENCODERS if that is set, else from Hugging Face."""
    if root := os.environ.get("SHORTMARK_ENCODERS"):
        folders = [Path(root, name), Path(root, name.rpartition("/")[2])]
        for folder in folders:
            if _is_complete(folder):
                return folder
        raise EncoderError(
            f"SHORTMARK_ENCODERS is set, but neither {folders[0]} nor {folders[1]} "
            f"holds all of {', '.join(_FILES)}."
        )

    from huggingface_hub import snapshot_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, _FILES[0])
    if isinstance(cached, str) and _is_complete(Path(cached).parent):
        return Path(cached).parent
    try:
        return Path(snapshot_download(name, allow_patterns=_FILES))
    except Exception as error:  # The hub's client lets its HTTP library's errors through.
        raise EncoderError(
            f"Could not fetch {name} from Hugging Face ({error}). "
            "Without a connection, put it in a folder and set SHORTMARK_ENCODERS."
        ) from error


def cache_folder() -> Path:
    if chosen := os.environ.get("SHORTMARK_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "shortmark"


def _prepared(name: str, variant: str, export: Callable[[Path, Path], None]) -> Path:
    digest = _digest(f"{_EXPORT_VERSION} {name} {variant}".encode())
    folder = cache_folder() / f"{name.rpartition('/')[2]}-{digest}"
    if folder.is_dir():
        return folder

    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / "lock"):
            if not folder.is_dir():
                print(f"Preparing {name}", file=sys.stderr)
                source = locate(name)
                # The folder appears whole or not at all, even if this process is killed.
                partial = folder.parent / "partial"
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                shutil.copyfile(source / "tokenizer.json", partial / "tokenizer.json")
                export(source, partial)
                partial.rename(folder)
    except OSError as error:
        raise EncoderError(
            f"Could not prepare {name} in {folder.parent} ({error}). "
            "Set SHORTMARK_CACHE to a folder that can be written to."
        ) from error
    return folder


def _weights(source: Path) -> dict[str, Any]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        return load_file(source / "model.safetensors")
    except SafetensorError as error:
        raise EncoderError(f"{source / 'model.safetensors'} is damaged ({error}).") from error


def _is_complete(folder: Path) -> bool:
    return all((folder / file).is_file() for file in _FILES)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def main() -> None:
    try:
        sentence_encoder(SENTENCE_ENCODER, int8=True)
        entailment_network(tuned=True)
        entailment_network(tuned=False)
    except EncoderError as error:
        sys.exit(f"Error: {error}")
    print(f"The encoders are ready in {cache_folder()}", file=sys.stderr)


if __name__ == "__main__":
    main()
