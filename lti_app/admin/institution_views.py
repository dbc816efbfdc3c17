"""The console for an LMS administrator who arrives by launch: their own institution's part."""

from functools import wraps
from typing import Any

from lti_app.admin.pages import add_console_pages
from lti_app.core.errors import Forbidden
from lti_app.core.roles import Permission
from lti_app.db.manager import Manager
from lti_app.lti.message import CANVAS
from lti_app.lti.names import CUSTOM_PARAMETERS
from lti_app.web import context
from lti_app.web.access import View, allow, launch_blueprint

blueprint = launch_blueprint("institution")


def _for_administrators(view: View) -> View:
    @allow(Permission.MANAGE)
    @wraps(view)
    def guarded(**arguments: Any) -> Any:
        manager = Manager.launched(context.actor(), context.course())
        if not manager.is_admin and context.course().institution.product == CANVAS:
            raise Forbidden(
                "Only an administrator of Canvas's root account can open the console. If you are "
                "one, Shortmark's operator must confirm you with `shortmark admin confirm "
                f"{context.actor().person.id}`, your role needs “Users - act as”, and Shortmark's "
                "developer key needs the custom field "
                f"permissions={CUSTOM_PARAMETERS['permissions']}"
            )
        manager.require_admin("open the console")
        return view(manager, **arguments)

    return guarded


add_console_pages(blueprint, "/admin", _for_administrators)
