"""What a view knows of its request. The session commits after the view, unless that refused."""

from flask import current_app, g
from sqlalchemy import Connection
from sqlalchemy.orm import Session

from lti_app.core.settings import Settings
from lti_app.db.actor import Actor
from lti_app.models import Course, Launch


def settings() -> Settings:
    return current_app.config["SETTINGS"]


def session() -> Session:
    if "session" not in g:
        g.session = current_app.config["DATABASE"]()
    return g.session


def autocommit() -> Connection:
    """For a request of one statement, which then needs no transaction. Call it first."""
    return session().connection(execution_options={"isolation_level": "AUTOCOMMIT"})


def launch() -> Launch:
    return g.launch


def actor() -> Actor:
    return g.actor


def course() -> Course:
    return launch().membership.course


def notify(notice: str) -> None:
    """Show a line at the top of the next page."""
    launch().notice = notice
