"""Brings the catalogues in lti_app/translations up to date with the source.

It prints what each one lacks. To fill that in, edit the catalogue, or pass a JSON file like
{"Hint": {"de": "Hinweis", "fr": "Indice"}}, with a list of forms for a plural.
A language is added by creating an empty catalogue, such as it.po.
"""

import json
import sys
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import write_po

from lti_app.web.language import CATALOGUES, IN_A_SCRIPT, LANGUAGES, catalogue

ROOT = Path(__file__).parents[1]
SOURCES = [("**.py", "python"), ("**.html", "jinja2"), ("**.js", "javascript")]
OPTIONS = {
    "**.html": {"trimmed": "true", "silent": "false"},
    "**.js": {"parse_template_string": True},
}
KEYWORDS = {"_": None, "ngettext": (1, 2), "N_": None}


def messages_in_source() -> Catalog:
    found = Catalog()
    for package in ("grader", "lti_app"):
        for path, _, message, comments, context in extract_from_dir(
            ROOT / package, SOURCES, OPTIONS, KEYWORDS, comment_tags=["Translators:"]
        ):
            comments = [*comments, IN_A_SCRIPT] if path.endswith(".js") else comments
            found.add(message, auto_comments=comments, context=context)
    return found


def untranslated(messages: Catalog) -> list:
    return [m.id for m in messages if m.id and not (m.string and all(m.string) and not m.fuzzy)]


def update(language: str, source: Catalog, new: dict) -> list:
    messages = catalogue(language)
    messages.update(source, no_fuzzy_matching=True, update_creation_date=False)
    for message in messages:
        english = message.id[0] if message.pluralizable else message.id
        if translation := new.get(english, {}).get(language):
            message.string = tuple(translation) if message.pluralizable else translation
    with (CATALOGUES / f"{language}.po").open("wb") as file:
        write_po(file, messages, width=None, sort_output=True, ignore_obsolete=True)
    return untranslated(messages)


if __name__ == "__main__":
    new = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")) if sys.argv[1:] else {}
    source, lacking = messages_in_source(), {}
    for language in LANGUAGES:
        for message in update(language, source, new):
            lacking.setdefault(message, []).append(language)
    for message, languages in lacking.items():
        print(",".join(languages), json.dumps(message, ensure_ascii=False))
    sys.exit(bool(lacking))
