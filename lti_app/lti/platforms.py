"""Registering platforms, and linking a new registration to an old one."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete, or_, select, update
from sqlalchemy.orm import Session

from lti_app.core.errors import Conflict, Forbidden, NotFound, Refusal
from lti_app.db.locks import lock_quizzes, lock_rows
from lti_app.lti.http import check_address
from lti_app.lti.message import is_test_site
from lti_app.models import (
    Base,
    Course,
    CourseTraining,
    Institution,
    Membership,
    Person,
    Platform,
    Quiz,
    Upload,
)


def add_platform(
    session: Session,
    *,
    issuer: str,
    client_id: str,
    auth_url: str,
    token_url: str,
    jwks_url: str,
    deployment_ids: Sequence[str] = (),
    any_deployment: bool = False,
    allow_loopback: bool,
    may_update: bool = False,
) -> Platform:
    if not issuer or not client_id:
        raise Refusal("A platform needs an issuer and a client id.")
    for url in (auth_url, token_url, jwks_url):
        check_address(url, allow_loopback=allow_loopback, resolve=False)

    platform = session.scalar(select(Platform).filter_by(issuer=issuer, client_id=client_id))
    if platform is None:
        platform = Platform(
            issuer=issuer, client_id=client_id, deployment_ids=[], any_deployment=False
        )
        session.add(platform)
    elif not may_update:
        raise Conflict(f"Client id {client_id} of {issuer} is already registered.")
    platform.auth_url, platform.token_url, platform.jwks_url = auth_url, token_url, jwks_url
    platform.deployment_ids = sorted({*platform.deployment_ids, *deployment_ids})
    platform.any_deployment |= any_deployment
    session.flush()
    return platform


def link_platforms(session: Session, new_id: int, old_id: int) -> None:
    """Let launches through the new registration reach the old one's courses and people."""
    new, old = (_first_registration(session, platform_id) for platform_id in (new_id, old_id))
    if new is old:
        raise Refusal(f"Platforms {new_id} and {old_id} already share their courses.")
    if is_test_site(new.issuer) != is_test_site(old.issuer):
        raise Refusal(
            "Canvas's beta and test sites cannot share courses with a live site: trials there "
            "would change live quizzes, and take scores away from the live gradebook."
        )
    for institution in session.scalars(select(Institution).filter_by(platform_id=new.id)).all():
        kept = session.scalar(
            select(Institution).filter_by(platform_id=old.id, guid=institution.guid)
        )
        if kept:
            _merge_institutions(session, institution.id, kept.id)
        else:
            institution.platform_id = old.id
    session.execute(update(Platform).filter_by(linked_to_id=new.id).values(linked_to_id=old.id))
    new.linked_to_id = old.id


def check_test_site_is_apart(session: Session, platform: Platform) -> None:
    """A database may hold a link that `link_platforms` would refuse."""
    if not is_test_site(platform.issuer):
        return
    first_id = platform.linked_to_id or platform.id
    sharing = or_(Platform.id == first_id, Platform.linked_to_id == first_id)
    if not all(map(is_test_site, session.scalars(select(Platform.issuer).where(sharing)))):
        raise Forbidden(
            "This is Canvas's beta or test site, and its registration is linked to live quizzes "
            "and grades, so Shortmark does not open here. Use your live Canvas."
        )


def _first_registration(session: Session, platform_id: int) -> Platform:
    platform = session.get(Platform, platform_id)
    if platform is None:
        raise NotFound(f"There is no platform {platform_id}. See `shortmark platform list`.")
    return session.get_one(Platform, platform.linked_to_id or platform.id)


def _merge_institutions(session: Session, gone_id: int, kept_id: int) -> None:
    """People may have launched through the new registration before it was linked."""
    _lock_for_merging(session, gone_id, kept_id)
    same_people = _same_rows(session, Person, gone_id, kept_id)
    for gone, kept in same_people.items():
        _merge_rows(session, Person, gone, kept)
    for gone, kept in _same_rows(session, Course, gone_id, kept_id).items():
        members = select(Membership.person_id).filter_by(course_id=kept)
        session.execute(
            delete(Membership).filter_by(course_id=gone).where(Membership.person_id.in_(members))
        )
        _merge_rows(session, Course, gone, kept)
    _merge_rows(session, Institution, gone_id, kept_id)


def _lock_for_merging(session: Session, gone_id: int, kept_id: int) -> None:
    """Merging rewrites rows in the tables' order, which is not the order of locks."""
    courses = select(Course.id).filter_by(institution_id=gone_id)
    lock_rows(session, Institution, Institution.id.in_([gone_id, kept_id]))
    lock_rows(session, Person, Person.institution_id == gone_id)
    lock_rows(session, Course, Course.institution_id == gone_id)
    lock_rows(session, Membership, Membership.course_id.in_(courses))
    lock_rows(session, Upload, Upload.course_id.in_(courses))
    lock_quizzes(session, session.scalars(select(Quiz.id).where(Quiz.course_id.in_(courses))).all())
    lock_rows(session, CourseTraining, CourseTraining.course_id.in_(courses))


def _same_rows(session: Session, model: Any, gone_id: int, kept_id: int) -> dict[int, int]:
    def ids(institution_id: int) -> dict[str, int]:
        rows = select(model.lms_id, model.id).filter_by(institution_id=institution_id)
        return dict(iter(session.execute(rows)))

    kept = ids(kept_id)
    return {row_id: kept[lms_id] for lms_id, row_id in ids(gone_id).items() if lms_id in kept}


def _merge_rows(session: Session, model: type[Base], gone_id: int, kept_id: int) -> None:
    """Point everything that refers to one row at another, and delete the first."""
    for table in Base.metadata.tables.values():
        for key in table.foreign_keys:
            if key.column.table is model.__table__:
                column = key.parent
                session.execute(update(table).where(column == gone_id).values({column: kept_id}))
    session.execute(delete(model).filter_by(id=gone_id))
