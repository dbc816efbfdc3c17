"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
import threading
from collections import deque

import pytest
from werkzeug import Request, Response
from werkzeug.serving import make_server

from lti_app.core.settings import Settings
from lti_app.grades import opinions
from lti_app.operating import heartbeats
from lti_app.second_reader.client import client_for
from tests.support.site import QuietHandler


def completion(content, finish_reason="stop", **message):
    if not isinstance(content, str | None):
        content = json.dumps(content)
    choice = {"finish_reason": finish_reason, "message": {"content": content, **message}}
    return Response(json.dumps({"choices": [choice]}), mimetype="application/json")


def failure(status, headers=None, **error):
    body = json.dumps({"error": {"message": "It went wrong.", **error}})
    return Response(body, status, headers, mimetype="application/json")


class StandIn:
    """Gives each answer its mark in `marks`, or else 100, unless a reply is waiting in `script`."""

    def __init__(self):
        self.marks, self.script = {}, deque()
        self.bodies, self.headers = [], []
        # Requests hang while this is clear.
        self.gate = threading.Event()
        self.gate.set()
        self.port, self._server = 0, None
        self.start()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    @property
    def materials(self):
        return [json.loads(body["messages"][-1]["content"]) for body in self.bodies]

    @property
    def answers(self):
        return [material.get("student_answer") for material in self.materials]

    def start(self):
        app = Request.application(self._reply)
        self._server = make_server(
            "127.0.0.1", self.port, app, threaded=True, request_handler=QuietHandler
        )
        self.port = self._server.server_port
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.01,))
        self._thread.start()

    def stop(self):
        """Requests that are hanging lose their connection's reply."""
        server, self._server = self._server, None
        self.gate.set()
        if server:
            server.shutdown()
            self._thread.join()

    def _reply(self, request):
        assert request.path == "/v1/chat/completions"
        body = request.get_json()
        self.headers.append(request.headers)
        self.bodies.append(body)
        self.gate.wait()
        if self._server is None:
            return Response('{"choi', headers={"Content-Length": "999", "Connection": "close"})
        if self.script:
            return self.script.popleft()
        material = json.loads(body["messages"][-1]["content"])
        answer = material["student_answer"]
        mark = self.marks.get(answer, 100)
        verdict = {"quotation": answer, "verdict": "found" if mark else "missing"}
        return completion({**dict.fromkeys(material["ideas"], verdict), "mark": mark})


@pytest.fixture
def reader():
    stand_in = StandIn()
    yield stand_in
    stand_in.stop()


@pytest.fixture
def reader_settings():
    """Parametrise this to change the SHORTMARK_LLM_* variables."""
    return {}


@pytest.fixture
def reader_environment(reader, reader_settings, monkeypatch):
    # However slow the machine, a wait in this process ends only when its test says so.
    for wait in ("SHORT_WAIT", "LONG_WAIT"):
        monkeypatch.setattr(opinions, wait, getattr(opinions, wait) * 100)
    # Workers here share a process, which remembers the beats that it gave an earlier database.
    heartbeats._last_beats.clear()
    named = {"URL": reader.url, "MODEL": "stand-in", **reader_settings}
    variables = {f"SHORTMARK_LLM_{name}": value for name, value in named.items()}
    yield variables
    if settings := Settings.from_environment(variables).second_reader:
        client_for(settings).close()
    client_for.cache_clear()
