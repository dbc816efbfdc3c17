"""Operators' passwords, and signing in with one."""

from datetime import timedelta
from functools import cache

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session
from werkzeug.security import check_password_hash, generate_password_hash

from lti_app.core.clock import now
from lti_app.core.errors import Forbidden, NotFound, Refusal, TooMany
from lti_app.core.tokens import hash_token, new_token
from lti_app.db.audit import audit
from lti_app.db.manager import COMMAND_LINE
from lti_app.models import Operator, SignIn, SignInTry

MIN_PASSWORD_LENGTH = 12
MAX_NAME_LENGTH = 64
SIGN_IN_LIFETIME = timedelta(hours=8)
MAX_TRIES, TRIES_WINDOW = 5, timedelta(minutes=15)
# Under all names together. Checking a password is slow on purpose, and must not crowd out students.
MAX_TRIES_A_MINUTE = 30


def set_operator(session: Session, name: str, password: str) -> None:
    """Add an operator, or give one a new password, which signs them out and lifts any lock."""
    name = _tidy(name)
    if not (name.isprintable() and 0 < len(name) <= MAX_NAME_LENGTH):
        raise Refusal(f"An operator's name must have from 1 to {MAX_NAME_LENGTH} characters.")
    if len(password) < MIN_PASSWORD_LENGTH:
        raise Refusal(f"A password must have at least {MIN_PASSWORD_LENGTH} characters.")
    operator = session.scalar(select(Operator).filter_by(name=name)) or Operator(name=name)
    operator.password_hash = generate_password_hash(password, "scrypt")
    session.add(operator)
    session.flush()
    session.execute(delete(SignIn).filter_by(operator_id=operator.id))
    session.execute(delete(SignInTry).filter_by(name_hash=hash_token(name)))
    audit(session, COMMAND_LINE.name, f"Set the password of operator {name}.")


def remove_operator(session: Session, name: str) -> None:
    operator = session.scalar(select(Operator).filter_by(name=_tidy(name)))
    if operator is None:
        raise NotFound(f"There is no operator {name!r}. See `shortmark admin list`.")
    session.delete(operator)
    audit(session, COMMAND_LINE.name, f"Removed operator {operator.name}.")


def sign_in(session: Session, name: str, password: str) -> str:
    """The token for the operator's cookie. It commits, so that a wrong try stays counted."""
    name = _tidy(name)
    _count_try(session, hash_token(name))
    query = select(Operator).filter_by(name=name)
    operator = session.scalar(query) if name.isprintable() else None
    # An unknown name takes as long as a wrong password.
    is_right = check_password_hash(operator.password_hash if operator else _decoy(), password)
    if not (operator and is_right):
        if operator:
            audit(session, f"Someone, as {name}", "Gave a wrong password.")
            session.commit()
        raise Forbidden("That name and password do not match.")

    session.execute(delete(SignInTry).filter_by(name_hash=hash_token(name)))
    session.execute(delete(SignIn).where(SignIn.expires_at < now()))
    token = new_token()
    session.add(
        SignIn(operator=operator, token_hash=hash_token(token), expires_at=now() + SIGN_IN_LIFETIME)
    )
    audit(session, title_of(operator), "Signed in.")
    return token


def find_sign_in(session: Session, token: str) -> SignIn | None:
    query = select(SignIn).filter_by(token_hash=hash_token(token))
    return session.scalar(query.where(SignIn.expires_at > now()))


def title_of(operator: Operator) -> str:
    return f"{operator.name} (operator)"


def _count_try(session: Session, name_hash: str) -> None:
    # Stored before it is counted, so that tries made together see each other.
    session.execute(delete(SignInTry).where(SignInTry.created_at < now() - TRIES_WINDOW))
    this_try = SignInTry(name_hash=name_hash)
    session.add(this_try)
    session.commit()
    under_name, this_minute = session.execute(
        select(
            func.count().filter(SignInTry.name_hash == name_hash),
            func.count().filter(SignInTry.created_at > now() - timedelta(minutes=1)),
        )
    ).one()
    if under_name > MAX_TRIES or this_minute > MAX_TRIES_A_MINUTE:
        session.execute(delete(SignInTry).filter_by(id=this_try.id))
        session.commit()
        wait = f"{TRIES_WINDOW.seconds // 60} minutes" if under_name > MAX_TRIES else "a minute"
        raise TooMany(f"There have been too many tries. Wait {wait}, then try again.")


def _tidy(name: str) -> str:
    return name.strip().lower()


@cache
def _decoy() -> str:
    return generate_password_hash(new_token(), "scrypt")
