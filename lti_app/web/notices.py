from flask import g

from lti_app.web import context


def notify(notice: str) -> None:
    """Show a line at the top of the next page, to an operator or to someone who launched."""
    if "sign_in" in g:
        g.sign_in.notice = notice
    else:
        context.notify(notice)
