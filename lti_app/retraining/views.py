"""The model pages of the course that was launched."""

from functools import wraps
from typing import Any

from lti_app.core.roles import Permission
from lti_app.db.manager import Manager
from lti_app.retraining.pages import add_model_pages
from lti_app.web import context
from lti_app.web.access import View, allow, launch_blueprint

blueprint = launch_blueprint("retraining")


def _for_teachers(view: View) -> View:
    @allow(Permission.MANAGE)
    @wraps(view)
    def guarded(**arguments: Any) -> Any:
        course = context.course()
        return view(Manager.launched(context.actor(), course), course.id, **arguments)

    return guarded


add_model_pages(blueprint, "/model", _for_teachers)
