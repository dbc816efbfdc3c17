from sqlalchemy import delete

from lti_app.clock import now
from lti_app.database import Database
from lti_app.models import Launch, Login
from lti_app.privacy.erasure import apply_retention
from lti_app.queue import prune_broker
from lti_app.settings import Settings


def tidy(database: Database, settings: Settings) -> None:
    with database.begin() as session:
        session.execute(delete(Login).where(Login.expires_at < now()))
        session.execute(delete(Launch).where(Launch.expires_at < now()))
    prune_broker(settings)
    if settings.retention_days:
        apply_retention(database, settings.retention_days)
