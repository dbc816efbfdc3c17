"""Shortmark against lti1p3platform, so that our own LMS cannot share a mistake with our tool."""

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Flask, redirect, render_template_string, request
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request

from lti_app.lti import names
from lti_app.lti.platforms import add_platform
from tests.support.site import ICE, serving

ROLES = {"teacher": "Instructor", "student": "Learner"}
HAND_OVER = """<form method="post" action="{{ launch_url }}" data-auto-submit>
<input type="hidden" name="state" value="{{ state }}">
<input type="hidden" name="id_token" value="{{ id_token }}"></form>"""


def key_pair():
    key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    return private.decode(), public.decode()


class Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, url, tool_url):
        private, public = key_pair()
        self._registration = (
            Registration()
            .set_iss(url)
            .set_client_id("client")
            .set_deployment_id("deployment")
            .set_oidc_login_url(f"{tool_url}/lti/login")
            .set_launch_url(f"{tool_url}/lti/launch")
            .set_deeplink_launch_url(f"{tool_url}/lti/launch")
            .set_tool_key_set_url(f"{tool_url}/lti/jwks")
            .set_platform_private_key(private)
            .set_platform_public_key(public)
        )

    def get_registration_by_params(self):
        return self._registration


class FlaskRequest(Request):
    def build_metadata(self, request):
        return {"get_data": request.args.to_dict(), "form_data": request.form.to_dict()}


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return redirect(url)


class Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return render_template_string(HAND_OVER, **launch_data)


class OtherPlatform:
    """The library signs and checks everything. This adds only routes and memory."""

    def __init__(self, tool_url):
        self.tool_url = tool_url
        self.items, self.scores = [], []

    def make_app(self, url):
        self.url = url
        self.configuration = Configuration(url=url, tool_url=self.tool_url)
        app = Flask(__name__)
        app.get("/start/<purpose>/<user>")(self.start)
        app.get("/auth")(self.auth)
        app.get("/jwks")(self.configuration.get_jwks)
        app.post("/token")(self.token)
        app.post("/return")(self.receive_items)
        app.post("/column/scores")(self.receive_score)
        return app

    def start(self, purpose, user):
        login = Login(request, self.configuration)
        login.set_lti_message_hint(purpose)
        return login.initiate_login(user)

    def auth(self):
        launch, user = Launch(FlaskRequest(request), self.configuration), request.args["login_hint"]
        role = f"http://purl.imsglobal.org/vocab/lis/v2/membership#{ROLES[user]}"
        launch.set_user_data(user, [role], full_name=f"Other {user}")
        launch.set_launch_context_claim("course", context_title="Physics")
        if request.args["lti_message_hint"] == "select":
            launch.set_dl(f"{self.url}/return", extra_data="opaque")
        else:
            (item,) = self.items
            launch.set_launch_url(item["url"])
            launch.set_resource_link_claim("link")
            launch.set_custom_parameters_claim(item["custom"])
            # The library's results come in a wrapper that the specification does not have.
            launch.set_ags(
                f"{self.url}/columns", f"{self.url}/column", results_service_enabled=False
            )
        return launch.lti_launch()

    def token(self):
        return self.configuration.get_access_token(request.form)

    def receive_items(self):
        self.items = self.configuration.validate_deeplinking_resp(request.form)
        self.response = self.configuration.tool_validate_and_decode(request.form["JWT"])
        return "Added"

    def receive_score(self):
        if not self.configuration.validate_token(request.authorization.token, [names.SCORE_SCOPE]):
            return "", 401
        self.scores.append(request.json)
        return ""


@pytest.fixture
def other(bare_site):
    platform = OtherPlatform(bare_site.url)
    with serving(platform.make_app, "localhost") as url:
        with bare_site.database.begin() as session:
            add_platform(
                session,
                issuer=url,
                client_id="client",
                deployment_ids=["deployment"],
                auth_url=f"{url}/auth",
                token_url=f"{url}/token",
                jwks_url=f"{url}/jwks",
                allow_loopback=True,
            )
        yield platform


def test_a_quiz_is_placed_taken_and_scored_on_a_platform_that_we_did_not_write(bare_site, other):
    prompt, reference, points = ICE
    teacher = bare_site.user().launch(f"{other.url}/start/select/teacher")
    fields = {"title": "Ice", "prompt": prompt, "reference": reference, "points": points}
    assert teacher.submit("Save and place", fields).text == "Added"
    (item,) = other.items
    assert (item["title"], item["lineItem"]["scoreMaximum"]) == ("Ice", points)
    assert other.response["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == "opaque"
    assert other.response[names.CLAIM + "deployment_id"] == "deployment"

    student = bare_site.user().launch(f"{other.url}/start/open/student")
    assert "Physics · Other student" in student.page.text
    student.submit("Submit answers", {student.page.soup.textarea["name"]: reference})
    bare_site.work()
    (score,) = other.scores
    assert (score["userId"], score["scoreGiven"], score["scoreMaximum"]) == ("student", 2, 2)
    assert not any("instructure" in name for name in score)


def test_its_launch_is_refused_when_signed_with_a_key_that_it_does_not_publish(bare_site, other):
    other.configuration.get_registration().set_platform_private_key(key_pair()[0])
    page = bare_site.user().open(f"{other.url}/start/select/teacher")
    assert (page.status, "its signature is not the LMS's" in page.text) == (400, True)
