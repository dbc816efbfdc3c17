"""Calls to the LMS's gradebook and roster."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urlencode, urlsplit

import requests
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiException, LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem
from pylti1p3.names_roles import NamesRolesProvisioningService
from pylti1p3.service_connector import ServiceConnector, TServiceConnectorResponse
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.lti import names
from lti_app.lti.deep_linking import BACKDATE_SECONDS
from lti_app.lti.failures import Handling, LmsFailure, failure_from
from lti_app.lti.http import LmsSession, UnsafeAddress
from lti_app.lti.keys import registration_for
from lti_app.lti.message import BRIGHTSPACE, SAKAI
from lti_app.lti.text import storable
from lti_app.models import Platform

EXPIRE_EARLY_SECONDS = 60
# Canvas starts each client with an allowance of about 700.
LOW_ALLOWANCE = 100
# Other LMSs want their token address here.
BRIGHTSPACE_AUDIENCE = "https://api.brightspace.com/auth/token"

# By token address, client id and scopes: the access token, and when it expires.
_access_tokens: dict[str, tuple[str, float]] = {}


class Connector(ServiceConnector):
    """pylti1p3's own token cache leaves out the client id, and so lends tokens across clients."""

    is_near_rate_limit = False

    def _scope_key(self, scopes: Any) -> str:
        platform = self._registration
        return json.dumps([platform.get_auth_token_url(), platform.get_client_id(), sorted(scopes)])

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, expires_at = _access_tokens.get(scope_key, ("", 0.0))
        return token if time.monotonic() < expires_at else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        expires_at = time.monotonic() + float(expires_in) - EXPIRE_EARLY_SECONDS
        _access_tokens[scope_key] = (access_token, expires_at)

    def encode_jwt(self, message: dict[str, Any], private_key: str, headers: dict[str, str]) -> str:
        # Moodle allows no clock leeway, and pylti1p3 leaves only five seconds.
        backdated = {**message, "iat": message["iat"] - BACKDATE_SECONDS}
        return super().encode_jwt(backdated, private_key, headers)

    def make_service_request(
        self, scopes: Sequence[str], url: str, **options: Any
    ) -> TServiceConnectorResponse:
        options["case_insensitive_headers"] = True
        try:
            response = super().make_service_request(scopes, url, **options)
        except LtiServiceException as error:
            if error.response.status_code != 401:
                raise
            _access_tokens.pop(self._scope_key(scopes), None)
            response = super().make_service_request(scopes, url, **options)
        allowance = response["headers"].get("X-Rate-Limit-Remaining")
        self.is_near_rate_limit = allowance is not None and float(allowance) < LOW_ALLOWANCE
        return response


@dataclass(frozen=True)
class Result:
    """One cell of the gradebook."""

    share: float | None = None
    maximum: float = 1.0
    comment: str = ""

    def shows(self, share: float | None) -> bool:
        if self.share is None or share is None:
            return self.share is share
        # Gradebooks may round to two decimals.
        return abs(self.share - share) * self.maximum < 0.0051


@dataclass(frozen=True)
class Score:
    user_id: str
    earned: float
    possible: float
    submitted_at: datetime | None
    comment: str
    # Claims that only one LMS reads.
    extensions: dict[str, Any]


class Services:
    """One platform's services. Whatever goes wrong is raised as an LmsFailure."""

    def __init__(self, session: Session, platform: Platform, product: str) -> None:
        self._http = LmsSession.to(platform)
        registration = registration_for(session, platform)
        if product == BRIGHTSPACE:
            registration.set_auth_audience(BRIGHTSPACE_AUDIENCE)
        self.connector = Connector(registration, self._http)
        self._token_url = platform.token_url
        self._product = product

    def close(self) -> None:
        self._http.close()

    def read_result(self, line_item_url: str, user_id: str) -> Result:
        parts = urlsplit(line_item_url)
        query = "&".join(filter(None, [parts.query, urlencode({"user_id": user_id})]))
        line_item = LineItem().set_id(parts._replace(query=query).geturl())
        with self._failures():
            for result in self._results(line_item):
                if str(result.get("userId")) == user_id:
                    score = result.get("resultScore")
                    maximum = float(result.get("resultMaximum") or 1)
                    share = None if score is None else float(score) / maximum
                    return Result(share, maximum, storable(result.get("comment") or ""))
        return Result()

    def read_line_item(self, url: str, granted: Sequence[str]) -> tuple[str | None, float | None]:
        """The column's label and maximum, if one of the granted scopes lets us read them."""
        readers = (names.LINE_ITEM_SCOPE, f"{names.LINE_ITEM_SCOPE}.readonly")
        if (scope := next((each for each in readers if each in granted), None)) is None:
            return None, None
        with self._failures():
            line_item = self._gradebook(scope).get_lineitem(url)
            label, maximum = line_item.get_label(), line_item.get_score_maximum()
            return storable(label), None if maximum is None else float(maximum)

    def post_score(self, line_item_url: str, score: Score) -> None:
        grade = (
            Grade()
            .set_user_id(score.user_id)
            .set_score_given(score.earned)
            .set_score_maximum(score.possible)
            .set_activity_progress("Completed" if score.submitted_at else "Initialized")
            # Any other progress can erase a grade, in Canvas and Moodle alike.
            .set_grading_progress("FullyGraded")
            # Moodle refuses a score dated before it received the last, so date it as it leaves.
            .set_timestamp(now().isoformat(timespec="milliseconds"))
        )
        if score.comment:
            grade.set_comment(score.comment)
        claims = dict(score.extensions)
        if score.submitted_at:
            claims["submission"] = {"submittedAt": score.submitted_at.isoformat()}
        grade.set_extra_claims(claims)
        with self._failures():
            self._gradebook(names.SCORE_SCOPE).put_grade(grade, LineItem().set_id(line_item_url))

    def find_or_create_line_item(self, line_items_url: str, wanted: Any) -> str:
        with self._failures():
            gradebook = self._gradebook(names.LINE_ITEM_SCOPE, lineitems=line_items_url)
            line_item = gradebook.find_or_create_lineitem(LineItem(wanted), find_by="resource_id")
            return storable(str(line_item.get_id()))

    def read_roster(self, roster_url: str, link_id: str | None = None) -> list[Any]:
        roster = NamesRolesProvisioningService(
            self.connector, {"context_memberships_url": roster_url}
        )
        with self._failures():
            return roster.get_members(link_id)

    def _results(self, line_item: LineItem) -> Iterator[Any]:
        try:
            yield from self._gradebook(names.RESULT_SCOPE).get_grades(line_item)
        except LtiServiceException as error:
            # Sakai makes its column when the first score arrives, and has no results until then.
            if not (error.response.status_code == 404 and self._product.startswith(SAKAI)):
                raise

    def _gradebook(self, scope: str, **urls: str) -> AssignmentsGradesService:
        # One scope at a time: asking for one that an admin has removed would cost us the others.
        endpoint: Any = {"scope": [scope], **urls}
        return AssignmentsGradesService(self.connector, endpoint)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except LtiServiceException as error:
            is_token_request = error.response.request.url == self._token_url
            raise failure_from(error.response, self._product, is_token_request) from error
        except UnsafeAddress as error:
            raise LmsFailure(Handling.HOLD, str(error)) from error
        except (requests.ConnectionError, requests.Timeout) as error:
            raise LmsFailure(Handling.RETRY, "The LMS did not answer.") from error
        except (OSError, LtiException, ValueError, TypeError, KeyError, AttributeError) as error:
            raise LmsFailure(Handling.RETRY, "The LMS's reply could not be understood.") from error
