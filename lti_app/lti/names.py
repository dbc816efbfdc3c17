"""The long names that the LTI specifications define."""

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
AGS_CLAIM = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
NRPS_CLAIM = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
DEEP_LINKING_CLAIM = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
TOOL_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-tool-configuration"

RESOURCE_LINK_REQUEST = "LtiResourceLinkRequest"
DEEP_LINKING_REQUEST = "LtiDeepLinkingRequest"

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

# Custom parameters, which the LMS fills in at each launch. One that it cannot fill arrives as
# written here. Moodle knows only the first.
CUSTOM_PARAMETERS = {
    "course_history": "$Context.id.history",
    "opens_at": "$Canvas.assignment.unlockAt.iso8601",
    "due_at": "$Canvas.assignment.dueAt.iso8601",
    "locks_at": "$Canvas.assignment.lockAt.iso8601",
    "attempts": "$Canvas.assignment.allowedAttempts",
    "attempts_used": "$Canvas.assignment.submission.studentAttempts",
}
