"""Zip archives and XML, read within limits. Nothing is unpacked to disk, and no entity expands."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from lti_app.files.errors import MAX_UNPACKED_BYTES, FileError, quoted

MAX_MEMBERS = 10_000
MAX_DEPTH = 100
MAX_TREE_ELEMENTS = 1_000_000
MAX_ELEMENT_BYTES = 4 * 2**20
_CHUNK_BYTES = 2**17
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
        self._unpacked = 0
        self._check_unpacked(sum(member.file_size for member in self._zip.infolist()))

    def chunks(self, path: str) -> Iterator[bytes]:
        if path not in self.paths:
            raise FileError(self.name, f"the file is damaged: it lacks {quoted(path)}")
        member = self._zip.getinfo(path)
        # zipfile cannot bound what the other methods unpack in one read.
        plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if member.flag_bits & 1 or not plain:
            raise FileError(self.name, "the archive has a password or an unusual compression")
        try:
            with self._zip.open(member) as stream:
                while chunk := stream.read(_CHUNK_BYTES):
                    self._unpacked += len(chunk)
                    self._check_unpacked(self._unpacked)
                    yield chunk
        except FileError:
            raise
        except _ZIP_ERRORS:
            raise FileError(self.name, "the file is damaged or cut short") from None

    def nodes(self, path: str) -> Iterator["Node"]:
        """Each element of an XML member as it closes, without keeping a tree."""
        target = _NodeCollector()
        parser = DefusedXMLParser(target=target, forbid_dtd=True)
        open_bytes = 0
        with _xml_errors(self.name):
            for chunk in self.chunks(path):
                parser.feed(chunk)
                open_bytes = 0 if target.closed else open_bytes + len(chunk)
                if open_bytes > MAX_ELEMENT_BYTES:
                    raise ParseError("an element is too long")
                yield from target.closed
                target.closed.clear()
            parser.close()
            yield from target.closed

    def _check_unpacked(self, size: int) -> None:
        if size > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES // 2**20
            raise FileError(self.name, f"unpacked, the file is over the limit of {limit} MB")


class Node(NamedTuple):
    tag: str
    parent: str
    attributes: dict[str, str]
    text: str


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


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


class _NodeCollector:
    def __init__(self) -> None:
        self.closed: list[Node] = []
        self._open: list[tuple[str, dict[str, str]]] = [("", {})]
        self._text: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) > MAX_DEPTH:
            raise ParseError("it is nested too deeply")
        self._open.append((_local(tag), attributes))
        self._text.clear()

    def data(self, text: str) -> None:
        self._text.append(text)

    def end(self, _: str) -> None:
        tag, attributes = self._open.pop()
        self.closed.append(Node(tag, self._open[-1][0], attributes, "".join(self._text)))
        self._text.clear()

    def close(self) -> None:
        pass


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
