"""The tables. Importing this package registers every one of them."""

from lti_app.models.attempts import (
    Answer,
    Appeal,
    Assessment,
    Attempt,
    CachedFeatures,
    Event,
    Mark,
    Participant,
)
from lti_app.models.base import Base, Terms
from lti_app.models.courses import Course, Launch, Membership, Person
from lti_app.models.deliveries import Delivery, DeliveryState
from lti_app.models.platforms import Institution, Invitation, Login, Platform, ToolKey
from lti_app.models.quizzes import (
    CountingPolicy,
    Question,
    Quiz,
    ReleasePolicy,
    RevealPolicy,
    Scoring,
    Wording,
)
