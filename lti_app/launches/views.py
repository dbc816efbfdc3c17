"""Login and launch.

A launch is accepted only in the browser that began its login. That browser was given a secret,
which it keeps in a cookie, in the LMS's Platform Storage or in its own session storage.
"""

from urllib.parse import urlsplit

from flask import Blueprint, Response, g, make_response, redirect, render_template, request
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Forbidden, Refusal
from lti_app.core.tokens import token_matches
from lti_app.launches.dispatch import dispatch_launch
from lti_app.lti.keys import public_key_set
from lti_app.lti.login import LIFETIME, begin_login, find_login, use_login
from lti_app.lti.text import refuse_nul_parameters
from lti_app.lti.verify import verify_launch
from lti_app.models import Login
from lti_app.web import context
from lti_app.web.access import LAUNCH_LIFETIME, TOKEN_NAME, set_cookie

blueprint = Blueprint("lti", __name__, url_prefix="/lti")
blueprint.before_request(refuse_nul_parameters)


@blueprint.get("/jwks")
def jwks() -> ResponseReturnValue:
    return public_key_set(context.session())


@blueprint.route("/login", methods=["GET", "POST"])
def login() -> Response:
    begun = begin_login(context.session(), context.settings(), request.values)
    if _may_be_framed():
        page = render_template("launches/login.html", begun=begun, **_storage(begun.login))
        response = make_response(page)
    else:
        response = make_response(redirect(begun.auth_url))
    set_cookie(response, _cookie_name(begun.login), begun.secret, "/lti/", LIFETIME)
    return response


@blueprint.get("/login/cookie")
def login_cookie() -> ResponseReturnValue:
    """Tells the login page whether its cookie was kept."""
    return {"kept": _cookie_name(_login(request.args.get("state"))) in request.cookies}


@blueprint.route("/launch", methods=["GET", "POST"])
def launch() -> ResponseReturnValue:
    if error := request.form.get("error"):
        detail = request.form.get("error_description") or error
        raise Refusal(f"The LMS refused the login ({detail}). Reload the page in your course.")
    if not request.form.get("id_token"):
        raise Refusal("This is not a launch. Open Shortmark from a link in your course.")

    login = _login(request.form.get("state"))
    has_cookie = token_matches(request.cookies.get(_cookie_name(login)), login.secret_hash)
    if not has_cookie:
        if "secret" not in request.form:
            return render_template("launches/confirm.html", login=login, **_storage(login))
        _check_stored_secret(login)

    session = context.session()
    use_login(session, login)
    session.commit()
    message = verify_launch(login, request.form["id_token"])
    if not message.text("sub"):
        return render_template(
            "web/message.html", title="Please sign in", message="Sign in to your course first."
        )

    destination = dispatch_launch(login.platform, message)
    # Without cookies a redirect would lose the token, so a script carries it there.
    response = make_response(
        redirect(destination, 303)
        if has_cookie
        else render_template("launches/enter.html", destination=destination)
    )
    set_cookie(response, TOKEN_NAME, g.launch_token, f"/l/{g.launch.key}/", LAUNCH_LIFETIME)
    return response


def _login(state: str | None) -> Login:
    return find_login(context.session(), state or "")


def _cookie_name(login: Login) -> str:
    return f"login_{login.state[:12]}"


def _may_be_framed() -> bool:
    if destination := request.headers.get("Sec-Fetch-Dest"):
        return destination != "document"
    # Older browsers do not say.
    return request.user_agent.string.startswith("Mozilla")


def _storage(login: Login) -> dict[str, str]:
    """Where Canvas keeps data for us: a frame whose origin is the auth endpoint's."""
    auth = urlsplit(login.platform.auth_url)
    return {
        "storage_target": login.storage_target or "",
        "storage_origin": f"{auth.scheme}://{auth.netloc}",
    }


def _check_stored_secret(login: Login) -> None:
    # Someone who began a login knows its secret, and could have a victim's browser post it from
    # their own site. Only our own page reads it from storage.
    is_from_our_page = request.headers.get("Origin") == context.settings().base_url
    if not (is_from_our_page and token_matches(request.form["secret"], login.secret_hash)):
        raise Forbidden(
            "This launch did not begin in this browser, or the browser keeps no data for "
            "Shortmark. Open the activity again from your course."
        )
