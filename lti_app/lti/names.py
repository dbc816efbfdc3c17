"""The long names that the LTI specifications define."""

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
AGS_CLAIM = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
NRPS_CLAIM = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
DEEP_LINKING_CLAIM = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
PLACEMENT_CLAIM = "https://www.instructure.com/placement"
TOOL_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-tool-configuration"

RESOURCE_LINK_REQUEST = "LtiResourceLinkRequest"
DEEP_LINKING_REQUEST = "LtiDeepLinkingRequest"
COURSE_NAVIGATION = "course_navigation"

_AGS_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
SCORE_SCOPE = _AGS_SCOPE + "score"
RESULT_SCOPE = _AGS_SCOPE + "result.readonly"
LINE_ITEM_SCOPE = _AGS_SCOPE + "lineitem"
ROSTER_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
SCOPES = [
    SCORE_SCOPE,
    RESULT_SCOPE,
    LINE_ITEM_SCOPE,
    _AGS_SCOPE + "lineitem.readonly",
    ROSTER_SCOPE,
]

# Canvas's permissions. The last is given only by a role in the root account, and its holder can
# already act as any teacher there.
MANAGE_GRADES = "manage_grades"
EDIT_ASSIGNMENTS = "manage_assignments_edit"
ACT_AS_USERS = "become_user"
_PERMISSIONS = f"{MANAGE_GRADES},{EDIT_ASSIGNMENTS},{ACT_AS_USERS}"

# Custom parameters, which the LMS fills in at each launch. One that it cannot fill arrives as
# written here. Moodle knows only the course's history and its own groups.
CUSTOM_PARAMETERS = {
    "course_history": "$Context.id.history",
    "opens_at": "$Canvas.assignment.unlockAt.iso8601",
    "due_at": "$Canvas.assignment.dueAt.iso8601",
    "locks_at": "$Canvas.assignment.lockAt.iso8601",
    "attempts": "$Canvas.assignment.allowedAttempts",
    "attempts_used": "$Canvas.assignment.submission.studentAttempts",
    "section_ids": "$Canvas.course.sectionIds",
    "section_names": "$com.instructure.User.sectionNames",
    "section_restricted": "$Canvas.course.sectionRestricted",
    "group_ids": "$Moodle.Person.userGroupIds",
    "permissions": f"$Canvas.membership.permissions<{_PERMISSIONS}>",
}
