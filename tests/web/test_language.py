import re

import pytest

from lti_app.web.language import IN_A_SCRIPT, LANGUAGES, catalogue, supported_locale
from scripts.update_translations import messages_in_source, untranslated
from tests.support.languages import speak


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def placeholders(text):
    return set(re.findall(r"%\(\w+\)[sd]|%.|</?\w+", text))


def test_every_message_is_translated_with_the_same_placeholders():
    """To mend a failure, run scripts/update_translations.py."""
    source = {(m.id, IN_A_SCRIPT in m.auto_comments) for m in messages_in_source() if m.id}
    assert {"de", "es", "fr", "pt"} <= set(LANGUAGES)
    for language in LANGUAGES:
        messages = [message for message in catalogue(language) if message.id]
        assert {(m.id, IN_A_SCRIPT in m.auto_comments) for m in messages} == source
        assert untranslated(catalogue(language)) == []
        for message in messages:
            needed = placeholders(forms(message.id)[-1])
            assert placeholders(forms(message.string)[-1]) == needed, message.id
            # A singular may spell its number out.
            assert placeholders(forms(message.string)[0]) <= needed, message.id


@pytest.mark.parametrize(
    ("tag", "locale"),
    [("pt-BR", "pt_BR"), ("pt_br", "pt_BR"), ("de-x-k12", "de"), ("de_du", "de"), ("ja", "en")],
)
def test_each_lms_names_a_language_in_its_own_way(tag, locale):
    assert str(supported_locale(tag)) == locale


def test_a_student_reads_the_launchs_language_and_staff_read_english(site):
    quiz = site.place_quiz()
    for user, language, title in [
        ("student-1", "de-AT", "Nicht gefunden"),
        ("teacher", "en", "Not allowed"),
    ]:
        speak(site, "de-AT")
        page = quiz.launch(user).visit("/quizzes/99/take")
        assert (page.soup.html["lang"], page.soup.h1.text) == (language, title)
