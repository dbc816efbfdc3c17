"""An LMS made of lti1p3platform, so that our own cannot share a mistake with our tool."""

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Flask, redirect, render_template_string, request
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request

from lti_app.lti import names

MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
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
        self.items, self.scores, self.audiences = [], [], []
        # To play one LMS or another. With a status, the column's results answer with it.
        self.product, self.guid, self.results_status = "", "", None
        self.roles = {"teacher": ["Instructor"], "student": ["Learner"]}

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
        app.get("/column/results")(lambda: ("", self.results_status))
        return app

    def start(self, purpose, user):
        login = Login(request, self.configuration)
        login.set_lti_message_hint(purpose)
        return login.initiate_login(user)

    def auth(self):
        launch, user = Launch(FlaskRequest(request), self.configuration), request.args["login_hint"]
        roles = [MEMBERSHIP + role for role in self.roles[user]]
        launch.set_user_data(user, roles, full_name=f"Other {user}")
        about = {"product_family_code": self.product, "guid": self.guid}
        launch.set_extra_claims({names.CLAIM + "tool_platform": about})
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
                f"{self.url}/columns",
                f"{self.url}/column",
                results_service_enabled=bool(self.results_status),
            )
        return launch.lti_launch()

    def token(self):
        assertion = jwt.decode(
            request.form["client_assertion"], options={"verify_signature": False}
        )
        self.audiences.append(assertion["aud"])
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
