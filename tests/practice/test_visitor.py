import json

import pytest
from flask import Flask, request

from lti_app.practice.visitor import Upload, Visitor, VisitorError

FORM = """<form id="f" method="post" action="/echo" enctype="multipart/form-data">
<input type="hidden" name="token" value="t"><textarea name="answer">old</textarea>
<input type="checkbox" name="on" checked><input type="checkbox" name="off" value="yes">
<select name="pick"><option>a</option><option selected>b</option></select>
<input name="skipped" disabled><input type="file" name="file">
<button name="do" value="draft">Save a draft</button></form>
<button form="f" name="do" value="save">Save</button>"""


@pytest.fixture
def url(serve):
    app = Flask(__name__)
    cookie = {"Set-Cookie": "seen=1; Secure; SameSite=None"}
    app.add_url_rule("/", "outer", lambda: '<iframe src="/form"></iframe>')
    app.add_url_rule("/form", "form", lambda: (FORM, cookie))

    @app.post("/echo")
    def echo():
        files = {name: file.read().decode() for name, file in request.files.items()}
        return {**request.form, **files, **request.cookies, "origin": request.origin}

    return serve(lambda _: app, "127.0.0.1")


def test_a_form_is_sent_as_a_browser_sends_it(visitor, url):
    visitor.open(url)
    page = visitor.submit("Save", {"answer": "é\nb", "off": True, "file": Upload("a.csv", b"1,2")})
    assert json.loads(page.text) == {
        "token": "t",
        "answer": "é\r\nb",
        "on": "on",
        "off": "yes",
        "pick": "b",
        "file": "1,2",
        "do": "save",
        "seen": "1",
        "origin": url,
    }
    assert visitor.top.url == f"{url}/"


def test_cookies_can_be_blocked_in_frames(url):
    with Visitor(frame_cookies=False) as visitor:
        visitor.open(url)
        assert "seen" not in json.loads(visitor.submit("Save").text)
        visitor.open(f"{url}/form")
        assert "seen" in json.loads(visitor.submit("Save").text)


def test_a_missing_button_or_field_is_named_with_what_there_is(visitor, url):
    visitor.open(url)
    with pytest.raises(VisitorError, match=r"No button says 'Send'.*Save a draft"):
        visitor.submit("Send")
    with pytest.raises(VisitorError, match=r"no \['answr'\].*answer"):
        visitor.submit("Save", {"answr": "x"})
