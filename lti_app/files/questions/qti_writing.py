"""Writes a QTI 1.2 package, as Canvas reads them."""

import secrets
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from grader.kind_settings import ChoiceSettings, ExactSettings
from lti_app.files.archive import zipped
from lti_app.files.questions import own, qti_items, writing
from lti_app.files.questions.types import ImportedQuestion, QuestionFile
from lti_app.files.questions.writing import child, paragraph
from lti_app.prose.rendering import Renderer

_RESPONSE = "response1"


def write_qti(file: QuestionFile) -> tuple[bytes, str]:
    # Canvas replaces a quiz that it has imported before under the same ident.
    ident = f"q{secrets.token_hex(16)}"
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    quiz = child(root, "assessment", ident=ident, title=file.title)
    sections = {"": child(quiz, "section", ident="root_section")}
    renderer = writing.renderer_for(file.pictures, "$IMS-CC-FILEBASE$/images")
    for number, question in enumerate(file.questions):
        if question.pool not in sections:
            sections[question.pool] = _pool(sections[""], f"{ident}p{number}", question)
        title = writing.title_of(question)
        item = child(sections[question.pool], "item", ident=f"{ident}i{number}", title=title)
        _write(item, question, renderer)
    pictures = {f"web_resources/images/{p.file_name}": p.content for p in file.pictures.values()}
    path = f"{ident}/{ident}.xml"
    files = {"imsmanifest.xml": _manifest(ident, path, pictures), path: writing.document(root)}
    return zipped(files | pictures), "zip"


def _manifest(ident: str, path: str, pictures: Mapping[str, bytes]) -> bytes:
    namespace = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    manifest = Element("manifest", identifier=f"{ident}m", xmlns=namespace)
    about = child(manifest, "metadata")
    child(about, "schema", "IMS Content")
    child(about, "schemaversion", "1.1.3")
    child(manifest, "organizations")
    resources = child(manifest, "resources")
    child(child(resources, "resource", identifier=ident, type="imsqti_xmlv1p2"), "file", href=path)
    for number, href in enumerate(pictures):
        named = {"identifier": f"{ident}f{number}", "type": "webcontent", "href": href}
        child(child(resources, "resource", "", **named), "file", href=href)
    return writing.document(manifest)


def _pool(parent: Element, ident: str, question: ImportedQuestion) -> Element:
    section = child(parent, "section", ident=ident, title=question.pool)
    selection = child(section, "selection_ordering/selection")
    child(selection, "selection_number", question.draws)
    child(selection, "selection_extension/points_per_item", question.points)
    return section


def _write(item: Element, question: ImportedQuestion, renderer: Renderer) -> None:
    metadata, presentation = child(item, "itemmetadata/qtimetadata"), child(item, "presentation")
    child(
        presentation, "material/mattext", writing.html_of(question, renderer), texttype="text/html"
    )
    processing, settings = child(item, "resprocessing"), writing.settings_of(question)
    child(
        processing,
        "outcomes/decvar",
        maxvalue="100",
        minvalue="0",
        varname="SCORE",
        vartype="Decimal",
    )

    if isinstance(settings, ChoiceSettings):
        kind = qti_items.SEVERAL_OPTIONS if settings.several else qti_items.ONE_OPTION
        _write_options(item, presentation, processing, question, settings, renderer)
    else:
        response = child(presentation, "response_str", ident=_RESPONSE, rcardinality="Single")
        box = child(response, "render_fib")
        child(box, "response_label", ident="answer1")
        if ranges := writing.ranges_of(question, settings):
            kind = qti_items.NUMBER
            box.set("fibtype", "Decimal")
            for value, margin, _unit in ranges:
                test = _scoring(processing)
                child(test, "vargte", value - margin, respident=_RESPONSE)
                child(test, "varlte", value + margin, respident=_RESPONSE)
        elif isinstance(settings, ExactSettings):
            kind, test = qti_items.SHORT_ANSWER, _scoring(processing)
            for reference in question.references:
                child(
                    test,
                    "varequal",
                    reference,
                    respident=_RESPONSE,
                    case="Yes" if settings.case else "No",
                )
        else:
            # Canvas would show any feedback to students, so the references are not put there.
            kind = qti_items.ESSAY
            child(
                child(processing, "respcondition", "", **{"continue": "No"}), "conditionvar/other"
            )

    sealed = own.sealed(question, [each for each in item if each.tag != "itemmetadata"])
    for label, entry in {
        "question_type": kind,
        "points_possible": question.points,
        own.NAME: sealed,
    }.items():
        field = child(metadata, "qtimetadatafield")
        child(field, "fieldlabel", label)
        child(field, "fieldentry", entry)


def _write_options(
    item: Element,
    presentation: Element,
    processing: Element,
    question: ImportedQuestion,
    settings: ChoiceSettings,
    renderer: Renderer,
) -> None:
    count = "Multiple" if settings.several else "Single"
    choice = child(
        child(presentation, "response_lid", ident=_RESPONSE, rcardinality=count), "render_choice"
    )
    options = dict(enumerate(writing.options_of(question, settings), 1))
    for number, (text, feedback, _) in options.items():
        label = child(choice, "response_label", ident=str(number))
        child(label, "material/mattext", renderer.plain(text), texttype="text/html")
        if feedback:
            condition = child(processing, "respcondition", "", **{"continue": "Yes"})
            child(condition, "conditionvar/varequal", number, respident=_RESPONSE)
            child(condition, "displayfeedback", feedbacktype="Response", linkrefid=f"{number}_fb")
            said = child(item, "itemfeedback", ident=f"{number}_fb")
            child(said, "flow_mat/material/mattext", paragraph(feedback), texttype="text/html")
    if settings.several:
        test = child(_scoring(processing), "and")
        for number, (*_, is_right) in options.items():
            child(test, "varequal" if is_right else "not/varequal", number, respident=_RESPONSE)
    else:
        for number in (number for number, (*_, is_right) in options.items() if is_right):
            child(_scoring(processing), "varequal", number, respident=_RESPONSE)


def _scoring(processing: Element) -> Element:
    """A condition that earns full marks, for its tests to be put in."""
    condition = child(processing, "respcondition", "", **{"continue": "No"})
    test = child(condition, "conditionvar")
    child(condition, "setvar", 100, action="Set", varname="SCORE")
    return test
