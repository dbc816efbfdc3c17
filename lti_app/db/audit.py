from sqlalchemy.orm import Session

from lti_app.models import AuditEntry, Course


def audit(session: Session, who: str, description: str, course: Course | None = None) -> None:
    """Add a line to the audit log. It outlives erasure, so it must name no student."""
    session.add(AuditEntry(who=who, description=description, course=course))
