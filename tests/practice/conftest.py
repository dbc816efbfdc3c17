"""A practice LMS, and the least tool that can talk to it, on different sites."""

import secrets
import threading
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import jwt
import pytest
import requests
from flask import Flask, redirect, render_template_string, request
from werkzeug.serving import make_server

from lti_app.practice import create_app
from lti_app.practice.control_client import Control
from lti_app.practice.keys import SigningKey
from lti_app.practice.protocol import AGS_CLAIM, DEEP_LINKING, LTI, SCOPES, SCORE_TYPE
from lti_app.practice.visitor import Visitor

KEY = SigningKey.generate()
RETURN = """<form method="post" action="{{ action }}" data-auto-submit>
<input type="hidden" name="JWT" value="{{ token }}"></form>
<script>document.forms[0].submit()</script>"""


class Tool:
    """Verifies launches, keeps the last one, and calls the services as it is told."""

    def __init__(self, serve, visitor):
        self.visitor = visitor
        self.key = KEY
        self.auth_changes, self.jwt_changes, self.content_items = {}, {}, []
        app = Flask(__name__)
        app.add_url_rule("/login", view_func=self._login, methods=["POST"])
        app.add_url_rule("/launch", view_func=self._launch, methods=["POST"])
        app.add_url_rule("/jwks", "jwks", lambda: {"keys": [self.key.public_jwk()]})
        app.add_url_rule("/register", "register", lambda: dict(request.args))
        self.url = serve(lambda _: app, "127.0.0.1")

    def install(self, lms, **options):
        self.lms = lms
        self.registration = lms.register_tool(
            f"{self.url}/login", [f"{self.url}/launch"], f"{self.url}/jwks", **options
        )

    def _login(self):
        self.login = request.form.to_dict()
        fields = {
            name: self.login[name] for name in ("client_id", "login_hint", "lti_message_hint")
        }
        fields |= {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
        fields |= {"prompt": "none", "nonce": "n", "state": "s"}
        fields |= {"redirect_uri": f"{self.url}/launch", **self.auth_changes}
        self.auth_request = f"{self.registration.auth_url}?{urlencode(fields)}"
        return redirect(self.auth_request)

    def _launch(self):
        self.posted, self.claims = request.form.to_dict(), None
        if "error" in self.posted:
            return self.posted["error"], 400
        token, known = self.posted["id_token"], self.registration
        keys = jwt.PyJWKSet.from_dict(requests.get(known.jwks_url).json())
        key = keys[jwt.get_unverified_header(token)["kid"]]
        try:
            self.claims = jwt.decode(token, key, audience=known.client_id, issuer=known.issuer)
        except jwt.PyJWTError as error:
            return str(error), 400
        settings = self.claims.get(DEEP_LINKING + "deep_linking_settings")
        if settings is None:
            return "<h1>The tool</h1>"
        response = {
            "aud": known.issuer,
            LTI + "message_type": "LtiDeepLinkingResponse",
            DEEP_LINKING + "content_items": self.content_items,
        }
        action = settings["deep_link_return_url"]
        return render_template_string(RETURN, action=action, token=self.sign(response))

    def sign(self, claims):
        now, client_id = int(time.time()), self.registration.client_id
        usual = {"iss": client_id, "iat": now - 5, "exp": now + 600, "jti": secrets.token_hex()}
        return self.key.sign(usual | claims | self.jwt_changes)

    def launch(self, user_id="student-1", activity_id=1):
        page = self.visitor.open(self.lms.activity_url(activity_id, user_id))
        assert page.text == "The tool"
        return self.claims

    def select(self, *items, **options):
        self.content_items = [{"type": "ltiResourceLink", **item} for item in items]
        return self.visitor.open(self.lms.add_quiz_url(**options))

    def ask_for_token(self, scopes=SCOPES):
        known = self.registration
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self.sign({"sub": known.client_id, "aud": known.token_url}),
            "scope": " ".join(scopes),
        }
        return requests.post(known.token_url, data=form)

    def sign_in(self, scopes=SCOPES):
        self.token = self.ask_for_token(scopes).json()["access_token"]

    def call(self, method, url, media_type=None, **options):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": media_type}
        return requests.request(method, url, headers=headers, **options)


class Column:
    """A line item, seen from the tool and from the gradebook."""

    def __init__(self, tool, url):
        self.tool, self.url, self.people = tool, url, tool.lms.people()
        self.offset = 0

    def wait(self, seconds):
        self.offset += seconds
        self.tool.lms.configure(clock_offset=self.offset)

    def time(self, seconds=0):
        return (datetime.now(UTC) + timedelta(seconds=self.offset + seconds)).isoformat()

    def under(self, name):
        path, mark, query = self.url.partition("?")
        return f"{path}/{name}{mark}{query}"

    def post(self, given, user="student-1", **changes):
        score = {
            "userId": self.people[user].sub,
            "timestamp": self.time(),
            "activityProgress": "Completed",
            "gradingProgress": "FullyGraded",
            "scoreGiven": given,
            "scoreMaximum": 10,
        }
        body = {name: value for name, value in (score | changes).items() if value is not None}
        return self.tool.call("POST", self.under("scores"), SCORE_TYPE, json=body)

    def results(self, user="student-1"):
        query = {"user_id": self.people[user].sub}
        return self.tool.call("GET", self.under("results"), params=query).json()

    @property
    def grade(self):
        return self.tool.lms.grade(1, "student-1")


@pytest.fixture
def serve():
    with ExitStack() as exits:

        def serve(make_app, host):
            server = make_server("127.0.0.1", 0, None, threaded=True)
            url = f"http://{host}:{server.port}"
            server.app = make_app(url)
            thread = threading.Thread(target=server.serve_forever, args=[0.005])
            thread.start()
            exits.callback(thread.join)
            exits.callback(server.shutdown)
            return url

        yield serve


@pytest.fixture
def visitor():
    with Visitor() as visitor:
        yield visitor


@pytest.fixture
def lms(serve, manner):
    return Control(serve(lambda url: create_app(url, manner), "localhost"))


@pytest.fixture
def tool(serve, lms, visitor):
    tool = Tool(serve, visitor)
    tool.install(lms)
    return tool


@pytest.fixture
def activity(lms, tool):
    return lms.add_activity("Quiz", 10)


@pytest.fixture
def column(tool, activity):
    tool.sign_in()
    return Column(tool, tool.launch()[AGS_CLAIM]["lineitem"])
