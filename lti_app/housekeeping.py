from sqlalchemy import delete

from lti_app.core.clock import now
from lti_app.core.settings import Settings
from lti_app.db.database import Database
from lti_app.db.queue import prune_broker
from lti_app.grades.features import forget_outdated_features
from lti_app.models import Launch, Login
from lti_app.privacy.erasure import apply_retention
from lti_app.quizzes.images import forget_unused_pictures


def tidy(database: Database, settings: Settings) -> None:
    with database.begin() as session:
        session.execute(delete(Login).where(Login.expires_at < now()))
        session.execute(delete(Launch).where(Launch.expires_at < now()))
    with database.begin() as session:
        forget_unused_pictures(session)
    with database.begin() as session:
        forget_outdated_features(session)
    prune_broker(settings)
    if settings.retention_days:
        apply_retention(database, settings.retention_days)
