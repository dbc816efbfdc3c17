"""QTI 1.2 packages and documents, as Canvas exports them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from lti_app.core.form_input import parse_number
from lti_app.files.archive import Archive, parse_xml
from lti_app.files.errors import FileError
from lti_app.files.html import HtmlReader
from lti_app.files.images import Picture
from lti_app.files.questions import own
from lti_app.files.questions.kinds import noted
from lti_app.files.questions.qti_items import TEXT_ONLY, fields_of, prompt_of, read_item
from lti_app.files.questions.types import ImportedQuestion, Item, QuestionFile, SkippedItem, collect

_AFTER_TEXT = "It follows the text “{}”. If it is about that, add that as its passage."
_SELECTION = "selection_ordering/selection"
_FROM_A_BANK = "It draws from a question bank, whose questions the quiz does not hold."


def read_package(archive: Archive) -> QuestionFile:
    """Every quiz and bank in the zip. Found by content, so a re-zipped folder reads too."""
    documents = []
    # A course export has each quiz twice, and the .qti copy is the fuller.
    for path in sorted(archive.paths, key=lambda path: not path.endswith(".qti")):
        if path.lower().endswith((".xml", ".qti")) and "__MACOSX/" not in path:
            data = archive.read(path)
            if b"questestinterop" in data[:4096]:
                documents.append(parse_xml(data, f"{archive.name} ({path})"))
    found = _Package(documents, archive).read()
    if not found.questions and not found.skipped:
        raise FileError(archive.name, "the archive holds no QTI 1.2 questions")
    return found


def read_document(root: Element) -> QuestionFile:
    return _Package([root], None).read()


@dataclass
class _Package:
    documents: list[Element]
    archive: Archive | None
    pictures: dict[bytes, Picture] = field(default_factory=dict)
    # The quizzes and banks, by ident, and the names given to pools.
    owners: dict[str, Element] = field(default_factory=dict)
    pools: list[str] = field(default_factory=list)
    # The prompt of each of the banks' questions that a quiz has, by ident.
    in_quizzes: dict[str, str] = field(default_factory=dict)

    def read(self) -> QuestionFile:
        for number, root in enumerate(self.documents):
            for owner in root.findall("assessment") + root.findall("objectbank") or [root]:
                key = owner.get("ident", f" {number}")
                if key not in self.owners or self.owners[key].find(".//item") is None:
                    self.owners[key] = owner
        quizzes = [each for each in self.owners.values() if each.tag != "objectbank"]
        banks = [each for each in self.owners.values() if each.tag == "objectbank"]
        items = (item for owner in quizzes + banks for item in self._items(owner, owner))
        if len(quizzes) > 1:
            notes = (f"The questions come from {len(quizzes)} quizzes.",)
            return collect(items, notes=notes, pictures=self.pictures)
        title = quizzes[0].get("title", "") if quizzes else ""
        minutes = (
            fields_of(quizzes[0].find("qtimetadata")).get("qmd_timelimit") if quizzes else None
        )
        timed = (f"The quiz had a time limit of {minutes} minutes. Set it in the settings.",)
        return collect(items, title, timed if minutes else (), self.pictures)

    def _items(self, parent: Element, owner: Element, *, is_drawn: bool = False) -> Iterator[Item]:
        passage_title = ""
        for element in parent:
            title = element.get("title", "").strip() or element.get("ident", "Untitled")
            if element.tag == "item":
                fields = fields_of(element)
                if fields.get("question_type") == TEXT_ONLY:
                    if not _has_children(owner, element):
                        passage_title = title
                        yield SkippedItem(title, "It is text with no question.")
                elif item := self._item(element, title, owner, is_drawn):
                    if passage_title and isinstance(item, ImportedQuestion):
                        item = noted(
                            item,
                            _AFTER_TEXT.format(passage_title),
                        )
                    passage_title = ""
                    yield item
            elif element.tag == "bankentry_item":
                yield SkippedItem(title, _FROM_A_BANK)
            elif element.find(_SELECTION) is not None:
                yield from self._group(element, title, owner)
            else:
                yield from self._items(element, owner, is_drawn=is_drawn)

    def _group(self, section: Element, title: str, owner: Element) -> Iterator[Item]:
        if (bank_id := section.findtext(f"{_SELECTION}/sourcebank_ref")) is not None:
            if (
                (bank := self.owners.get(bank_id.strip())) is None
                or owner.tag == "objectbank"
                or bank.tag != "objectbank"
            ):
                yield SkippedItem(title, _FROM_A_BANK)
                return
            items = list(self._items(bank, bank, is_drawn=True))
        else:
            items = list(self._items(section, owner))
        points = parse_number(
            section.findtext(f"{_SELECTION}/selection_extension/points_per_item", "")
        )
        draws = int(parse_number(section.findtext(f"{_SELECTION}/selection_number", "")) or 0)
        name = f"{title} {len(self.pools) + 1}" if title in self.pools else title
        self.pools.append(name)
        for item in items:
            if isinstance(item, ImportedQuestion):
                item = replace(item, points=item.points if points is None else points)
                item = replace(item, pool=name, draws=draws) if draws > 0 else item
            yield item

    def _item(self, element: Element, title: str, owner: Element, is_drawn: bool) -> Item | None:
        """None for one of a bank's that a quiz has given already."""
        fields, ident = fields_of(element), element.get("ident", "")
        source = "".join(each.text or "" for each in element.iterfind("presentation//mattext"))
        if owner.tag == "objectbank" and self.in_quizzes.get(ident) == source:
            return None
        if is_drawn or owner.tag != "objectbank":
            self.in_quizzes[fields.get("assessment_question_identifierref", ident)] = source
        reader = HtmlReader(self._find_file, self.pictures)
        lms_reads = [each for each in element if each.tag != "itemmetadata"]
        if ours := own.unsealed(fields.get(own.NAME, ""), lms_reads, reader):
            ours = replace(ours, points=parse_number(fields.get("points_possible", "")))
            return own.with_own_pictures(
                ours, reader, self.archive.read_named if self.archive else lambda _key: None
            )
        item = read_item(element, title, reader)
        if isinstance(item, SkippedItem):
            return item
        if stimulus_id := fields.get("parent_stimulus_item_ident"):
            stimulus = next((e for e in owner.iter("item") if e.get("ident") == stimulus_id), None)
            if stimulus is None:
                reader.note("Its passage is not in the file.")
            else:
                passage = prompt_of(stimulus, reader)
                item = replace(item, passage=passage, shows_passage=True, formats_passage=True)
                reader.note("Its stimulus is shown above it, as its passage.")
        tags = (owner.get("title") or fields_of(owner.find("qtimetadata")).get("bank_title", ""),)
        return noted(replace(item, tags=tags) if owner.tag == "objectbank" else item, *reader.notes)

    def _find_file(self, address: str) -> bytes | None:
        """Canvas names a file from a base folder, whose own name has varied."""
        if "://" in address or self.archive is None:
            return None
        wanted = (
            unquote(address.partition("?")[0])
            .removeprefix("$IMS-CC-FILEBASE$")
            .removeprefix("$IMS_CC_FILEBASE$")
        )
        wanted = "/" + wanted.lstrip("./")
        paths = [path for path in self.archive.paths if f"/{path}".endswith(wanted)]
        return self.archive.read(min(paths, key=len)) if paths else None


def _has_children(owner: Element, stimulus: Element) -> bool:
    parents = (fields_of(item).get("parent_stimulus_item_ident") for item in owner.iter("item"))
    return stimulus.get("ident", "") in parents
