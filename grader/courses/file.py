"""A course model as one file: a zip of arrays and JSON, with a checksum for each."""

import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Mapping

from grader.types import ModelError

FORMAT = 1
_MANIFEST = "course.json"
_MAX_UNPACKED_BYTES = 200 * 2**20
_PART_NAME = re.compile(r"[a-z][a-z_-]{0,40}\.(json|safetensors)")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OverflowError, OSError)


def pack(parts: Mapping[str, bytes]) -> bytes:
    manifest = {"format": FORMAT, "parts": {name: _checksum(parts[name]) for name in sorted(parts)}}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted({_MANIFEST: json.dumps(manifest).encode(), **parts}.items()):
            # A bare ZipInfo has a fixed date, so one model is always the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def unpack(data: bytes, name: str) -> dict[str, bytes]:
    """The parts of a file. Errors call it `name`."""
    if not data.startswith(b"PK"):
        raise ModelError(f"{name} is not a Shortmark model: it is not a zip file.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _parts(archive, name)
    except ModelError:
        raise
    except (*_ZIP_ERRORS, ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(f"{name} is damaged or cut short.") from error


def _parts(archive: zipfile.ZipFile, name: str) -> dict[str, bytes]:
    # Safari unzips a download, and zipping the folder again puts its name before each part's.
    nested = [path for path in archive.namelist() if path.endswith(f"/{_MANIFEST}")]
    folder = nested[0].removesuffix(_MANIFEST) if len(nested) == 1 else ""
    members = {member.filename.removeprefix(folder): member for member in archive.infolist()}
    if _MANIFEST not in members:
        raise ModelError(f"{name} is not a Shortmark model: it has no {_MANIFEST}.")
    if sum(member.file_size for member in members.values()) > _MAX_UNPACKED_BYTES:
        raise ModelError(f"{name} is over the limit of {_MAX_UNPACKED_BYTES >> 20} MB unpacked.")

    def read(part: str) -> bytes:
        member = members[part]
        # zipfile cannot bound what the other methods unpack in one read.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ModelError(f"{name} has an unusual compression. Use the file as exported.")
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)

    manifest = json.loads(read(_MANIFEST))
    if manifest["format"] != FORMAT:
        raise ModelError(
            f"{name} is in format {manifest['format']!r:.20}, "
            f"and this version of Shortmark reads format {FORMAT}."
        )
    parts = {}
    for part, checksum in manifest["parts"].items():
        if not _PART_NAME.fullmatch(part) or part not in members:
            raise ModelError(f"{name} is damaged: it lacks {part!r:.60}.")
        parts[part] = read(part)
        if _checksum(parts[part]) != checksum:
            raise ModelError(f"{name} is damaged: {part} does not match its checksum.")
    return parts


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
