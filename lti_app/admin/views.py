"""The operator's console. It is never framed, so an ordinary cookie proves its requests."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import Blueprint, Response, g, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from lti_app.admin import console, operators
from lti_app.admin.pages import add_console_pages
from lti_app.core.errors import Forbidden, Refusal
from lti_app.core.tokens import hash_token, token_matches
from lti_app.db.audit import audit
from lti_app.db.manager import Manager
from lti_app.lti import registration
from lti_app.lti.message import is_test_site
from lti_app.models import Institution, Operator, Platform
from lti_app.web import context
from lti_app.web.access import TOKEN_NAME, View
from lti_app.web.notices import notify

COOKIE = "shortmark_admin"
LINK_COOKIE = "shortmark_invitation"
PATH = "/admin"

blueprint = Blueprint("admin", __name__)


@blueprint.before_request
def refuse_other_sites() -> None:
    # The sign-in form has no token yet, so this is what stops another site from posting it.
    is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if request.method == "POST" and is_foreign:
        raise Forbidden("That form came from another site.")


@blueprint.context_processor
def operators_notices() -> dict[str, Callable[[], str]]:
    def take_notice() -> str:
        if "sign_in" not in g:
            return ""
        notice, g.sign_in.notice = g.sign_in.notice, ""
        return notice

    return {} if "refused" in g else {"take_notice": take_notice}


def for_operators(view: View) -> View:
    @wraps(view)
    def guarded(**arguments: Any) -> Any:
        token = request.cookies.get(COOKIE, "")
        signed_in = operators.find_sign_in(context.session(), token)
        if signed_in is None:
            return redirect(url_for(".sign_in_form"), 303)
        # Forms carry this where a launch's forms carry its token. Only the cookie's holder has it.
        g.sign_in, g.launch_token = signed_in, hash_token(f"form {token}")
        given = request.form.get(TOKEN_NAME)
        if request.method == "POST" and not token_matches(given, hash_token(g.launch_token)):
            raise Forbidden("That form has expired. Go back, reload the page and try again.")
        return view(Manager(operators.title_of(signed_in.operator)), **arguments)

    return guarded


add_console_pages(blueprint, PATH, for_operators)


@blueprint.get(f"{PATH}/sign-in")
def sign_in_form(error: str = "") -> str:
    has_operator = context.session().scalar(select(Operator.id).limit(1)) is not None
    return render_template("admin/sign_in.html", has_operator=has_operator, error=error)


@blueprint.post(f"{PATH}/sign-in")
def sign_in() -> ResponseReturnValue:
    name, password = (request.form.get(field, "") for field in ("name", "password"))
    try:
        token = operators.sign_in(context.session(), name, password)
    except Refusal as refusal:
        return sign_in_form(error=str(refusal)), refusal.status
    return _redirect_with_cookie(".courses", COOKIE, token)


def _redirect_with_cookie(endpoint: str, name: str, value: str) -> ResponseReturnValue:
    response = redirect(url_for(endpoint), 303)
    is_https = context.settings().is_https
    response.set_cookie(name, value, path=PATH, httponly=True, secure=is_https, samesite="Strict")
    return response


@blueprint.post(f"{PATH}/sign-out")
@for_operators
def sign_out(manager: Manager) -> ResponseReturnValue:
    context.session().delete(g.sign_in)
    response = redirect(url_for(".sign_in_form"), 303)
    response.delete_cookie(COOKIE, path=PATH)
    return response


@blueprint.get(f"{PATH}/platforms")
@for_operators
def platforms(manager: Manager) -> Response:
    session = context.session()
    link = request.cookies.get(LINK_COOKIE, "")
    page = render_template(
        "admin/platforms.html",
        manager=manager,
        platforms=session.scalars(select(Platform).order_by(Platform.id)).all(),
        institutions=session.scalars(select(Institution)).all(),
        invitations=console.invitations(session),
        state_of=console.state_of,
        is_test_site=is_test_site,
        link=link if link.startswith(context.settings().url("/lti/register?")) else "",
    )
    response = make_response(page)
    response.delete_cookie(LINK_COOKIE, path=PATH)
    return response


@blueprint.post(f"{PATH}/platforms")
@for_operators
def invite(manager: Manager) -> ResponseReturnValue:
    note = "".join(filter(str.isprintable, request.form.get("note", ""))).strip()[:200]
    link = registration.invite(context.session(), context.settings(), note)
    audit(context.session(), manager.name, f"Made an invitation for {note or 'a platform'}.")
    # The link is a secret that the database must not hold, so a cookie takes it to the next page.
    return _redirect_with_cookie(".platforms", LINK_COOKIE, link)


@blueprint.post(f"{PATH}/invitations/withdraw")
@for_operators
def withdraw(manager: Manager) -> ResponseReturnValue:
    invitation_id = request.form.get("invitation", 0, type=int)
    console.withdraw_invitation(context.session(), manager, invitation_id)
    notify("That link no longer works.")
    return redirect(url_for(".platforms"), 303)
