"""Zip archives and XML, read within limits. Nothing is unpacked to disk, and no entity expands."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from lti_app.files.errors import MAX_UNPACKED_BYTES, FileError

MAX_MEMBERS = 10_000
MAX_DEPTH = 100
MAX_TREE_ELEMENTS = 1_000_000
# zipfile cannot bound what the other methods unpack in one read.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


class Archive:
    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        # Counted before zipfile builds an object for each.
        if data.count(b"PK\x01\x02") > MAX_MEMBERS:
            raise FileError(name, f"the archive is over the limit of {MAX_MEMBERS:,} files")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _ZIP_ERRORS:
            raise FileError(name, "the file is damaged or cut short") from None
        self.paths = dict.fromkeys(self._zip.namelist()).keys()
        members = self._zip.infolist()
        if any(each.flag_bits & 1 or each.compress_type not in _METHODS for each in members):
            raise FileError(name, "the archive has a password or an unusual compression")
        if sum(each.file_size for each in members) > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES // 2**20
            raise FileError(name, f"unpacked, the file is over the limit of {limit} MB")

    def read(self, path: str) -> bytes:
        try:
            with self._zip.open(path) as stream:
                return stream.read(self._zip.getinfo(path).file_size + 1)
        except _ZIP_ERRORS:
            raise FileError(self.name, "the file is damaged or cut short") from None

    def read_named(self, stem: str) -> bytes | None:
        """The first file with this name, whatever its folder and extension."""
        path = next((each for each in self.paths if PurePosixPath(each).stem == stem), None)
        return None if path is None else self.read(path)


def zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return out.getvalue()


def parse_xml(data: bytes | str, name: str) -> Element:
    """The document's tree, with no namespaces in its tags."""
    parser = DefusedXMLParser(target=_BoundedTreeBuilder())
    with _xml_errors(name):
        parser.feed(data)
        return parser.close()


@contextmanager
def _xml_errors(name: str) -> Iterator[None]:
    try:
        yield
    except FileError:
        raise
    except DefusedXmlException:
        raise FileError(name, "the XML declares entities or a DTD, which is not allowed") from None
    except (ParseError, LookupError, ValueError) as error:
        raise FileError(name, f"the XML cannot be read: {error}") from None


class _BoundedTreeBuilder:
    def __init__(self) -> None:
        self._builder = TreeBuilder()
        self.data = self._builder.data
        self.close = self._builder.close
        self._depth = 0
        self._size = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self._size += 1 + len(attributes)
        if self._depth > MAX_DEPTH:
            raise ParseError("it is nested too deeply")
        if self._size > MAX_TREE_ELEMENTS:
            raise ParseError(f"it is over the limit of {MAX_TREE_ELEMENTS:,} elements")
        self._builder.start(_local(tag), attributes)

    def end(self, tag: str) -> None:
        self._depth -= 1
        self._builder.end(_local(tag))


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]
