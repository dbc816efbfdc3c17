"""The tables. Importing this package registers every one of them."""

from lti_app.models.admin import AuditEntry, Operator, SignIn, SignInTry
from lti_app.models.appeals import Appeal
from lti_app.models.assessments import Assessment, CachedFeatures
from lti_app.models.attempts import Answer, Attempt, Mark, Participant, PulledOut
from lti_app.models.bank import BankQuestion
from lti_app.models.base import Base, Terms
from lti_app.models.courses import Course, Launch, Membership, Person
from lti_app.models.deliveries import Delivery, DeliveryState
from lti_app.models.drafts import Draft
from lti_app.models.failures import Retry, StepFailure
from lti_app.models.findings import MarkedVerdicts
from lti_app.models.following_terms import HAS_RIVAL_DRAFT, follow_terms
from lti_app.models.heartbeats import Heartbeat
from lti_app.models.history import Event
from lti_app.models.images import Image
from lti_app.models.imports import (
    CourseCopy,
    ImportedAttempt,
    ImportedStudent,
    Upload,
    UploadKind,
    UploadState,
)
from lti_app.models.marking import MarkerPreferences, Portion, RandomCheck, Turn
from lti_app.models.opinions import Opinion, Proposal, ReaderState
from lti_app.models.platforms import Institution, Invitation, Login, Platform, ToolKey
from lti_app.models.question_checks import QuestionCheck
from lti_app.models.quizzes import (
    CountingPolicy,
    Question,
    Quiz,
    ReleasePolicy,
    RevealPolicy,
    Scoring,
    Wording,
)
from lti_app.models.rehearsals import Rehearsal
from lti_app.models.retraining import (
    CourseTraining,
    FittedOn,
    JobState,
    ModelVersion,
    Origin,
    TrainingJob,
    TrainingUpload,
    UploadFeatures,
    UploadUse,
)
from lti_app.models.student_groups import GroupMember, GroupTerms, StudentGroup
from lti_app.models.trials import Trial
from lti_app.models.tries import AnswerTry
