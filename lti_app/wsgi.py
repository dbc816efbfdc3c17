"""What the web server imports."""

from lti_app.app import create_app
from lti_app.core.garbage import collect_garbage_seldom
from lti_app.core.logs import configure_logging
from lti_app.core.settings import Settings

settings = Settings.from_environment()
configure_logging(settings.log_level)
app = create_app(settings)
collect_garbage_seldom()
