import signal
import socket
import subprocess
import sys

import pytest
import requests

from lti_app.practice import create_app

ASK_STORAGE = """([message, origin]) => new Promise((resolve) => {
  addEventListener("message", (event) => resolve(event.data), { once: true });
  parent.frames.post_message_forwarding.postMessage({ message_id: "1", ...message }, origin);
})"""


def test_saving_the_gradebook_changes_only_the_cells_that_were_edited(lms, visitor, column):
    visitor.open(lms.gradebook_url())
    column.post(5)
    assert "Saved." in visitor.submit("Save grades", {"grade-1-student-2": "7.5"}).text
    grades = {user: (each.score, each.by_teacher) for user, each in lms.gradebook(1).items()}
    assert grades == {"student-1": (5, False), "student-2": (7.5, True)}
    assert "must be a number" in visitor.submit("Save grades", {"grade-1-student-2": "x"}).text


def test_a_student_sees_only_their_own_grade_with_comments_as_text(lms, visitor, column):
    column.post(5, comment="<b>1<2</b>")
    visitor.open(lms.course_url("teacher"))
    visitor.submit("Switch", {"as": "student-1"})
    [row] = visitor.follow("Gradebook").soup.select("tbody tr")
    assert row.get_text(" ", strip=True) == "Ada Acorn 5 <b>1<2</b>"
    assert visitor.post(visitor.page.url, {"grade-1-student-1": "10"}).status == 403


def test_in_a_browser_the_frame_can_store_data_and_ask_for_room(lms, tool, page):
    tool.content_items = [{"type": "ltiResourceLink", "title": "Cells"}]
    page.goto(lms.course_url("teacher"))
    page.get_by_role("link", name="Add a quiz").click()
    page.get_by_role("link", name="Cells", exact=True).click()
    page.frame_locator("#tool").get_by_text("The tool").wait_for()
    frame = page.frame("tool")
    put = {"subject": "lti.put_data", "key": "k", "value": "v"}
    frame.evaluate(ASK_STORAGE, [put, lms.base_url])
    got = frame.evaluate(ASK_STORAGE, [{"subject": "lti.get_data", "key": "k"}, lms.base_url])
    assert got == put | {"subject": "lti.get_data.response", "message_id": "1"}
    frame.evaluate("parent.postMessage({ subject: 'lti.frameResize', height: 1234 }, '*')")
    page.wait_for_function("document.getElementById('tool').clientHeight === 1234")


def test_the_lms_is_for_loopback_only(lms):
    with pytest.raises(ValueError, match="only on loopback"):
        create_app("https://lms.example", "canvas")
    assert requests.get(lms.course_url("teacher"), headers={"Host": "a.example"}).status_code == 400
    assert requests.post(f"{lms.base_url}/control/revoke_tokens", data="{}").status_code == 400


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_the_command_serves_quietly_and_stops_cleanly(stop):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "lti_app.practice", "--port", str(port), "--manner", "moodle"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            assert "Behaves like Moodle" in requests.get(url).text
        finally:
            server.send_signal(stop)
        assert (server.stderr.read(), server.wait()) == ("", 0)
