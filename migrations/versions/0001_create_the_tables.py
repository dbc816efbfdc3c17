"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "heartbeats",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("beat_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_heartbeats"),
        sa.UniqueConstraint("queue", name="uq_heartbeats_queue"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "operators",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_operators"),
        sa.UniqueConstraint("name", name="uq_operators_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "platforms",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("issuer", sa.Text(), nullable=False),
        sa.Column("client_id", sa.Text(), nullable=False),
        sa.Column("auth_url", sa.Text(), nullable=False),
        sa.Column("token_url", sa.Text(), nullable=False),
        sa.Column("jwks_url", sa.Text(), nullable=False),
        sa.Column("deployment_ids", sa.JSON(), nullable=False),
        sa.Column("any_deployment", sa.Boolean(), nullable=False),
        sa.Column("linked_to_id", sa.Integer(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["linked_to_id"], ["platforms.id"], name="fk_platforms_linked_to_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_platforms"),
        sa.UniqueConstraint("issuer", "client_id", name="uq_platforms_issuer_client_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sign_in_tries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name_hash", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sign_in_tries"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tool_keys",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("sealed_private_pem", sa.Text(), nullable=False),
        sa.Column("public_pem", sa.Text(), nullable=False),
        sa.Column("signs_from", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_tool_keys"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "institutions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("platform_id", sa.Integer(), nullable=False),
        sa.Column("guid", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("product", sa.Text(), nullable=False),
        sa.Column("throttled_until", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["platform_id"], ["platforms.id"], name="fk_institutions_platform_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_institutions"),
        sa.UniqueConstraint("platform_id", "guid", name="uq_institutions_platform_id_guid"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "invitations",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("used_at", sa.DateTime(), nullable=True),
        sa.Column("platform_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["platform_id"], ["platforms.id"], name="fk_invitations_platform_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_invitations"),
        sa.UniqueConstraint("token_hash", name="uq_invitations_token_hash"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "logins",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("platform_id", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("nonce", sa.Text(), nullable=False),
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("storage_target", sa.Text(), nullable=True),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["platform_id"], ["platforms.id"], name="fk_logins_platform_id"),
        sa.PrimaryKeyConstraint("id", name="pk_logins"),
        sa.UniqueConstraint("state", name="uq_logins_state"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("logins") as batch_op:
        batch_op.create_index("ix_logins_expires_at", ["expires_at"], unique=False)

    op.create_table(
        "sign_ins",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("operator_id", sa.Integer(), nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("notice", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["operator_id"], ["operators.id"], name="fk_sign_ins_operator_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_sign_ins"),
        sa.UniqueConstraint("token_hash", name="uq_sign_ins_token_hash"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "courses",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("institution_id", sa.Integer(), nullable=False),
        sa.Column("lms_id", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("copied_from_id", sa.Integer(), nullable=True),
        sa.Column("platform_id", sa.Integer(), nullable=True),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("line_items_url", sa.Text(), nullable=True),
        sa.Column("roster_url", sa.Text(), nullable=True),
        sa.Column("roster_due_at", sa.DateTime(), nullable=True),
        sa.Column("roster_read_at", sa.DateTime(), nullable=True),
        sa.Column("roster_error", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["copied_from_id"], ["courses.id"], name="fk_courses_copied_from_id"
        ),
        sa.ForeignKeyConstraint(
            ["institution_id"], ["institutions.id"], name="fk_courses_institution_id"
        ),
        sa.ForeignKeyConstraint(["platform_id"], ["platforms.id"], name="fk_courses_platform_id"),
        sa.PrimaryKeyConstraint("id", name="pk_courses"),
        sa.UniqueConstraint("institution_id", "lms_id", name="uq_courses_institution_id_lms_id"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("courses") as batch_op:
        batch_op.create_index("ix_courses_roster_due_at", ["roster_due_at"], unique=False)

    op.create_table(
        "people",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("institution_id", sa.Integer(), nullable=False),
        sa.Column("lms_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("sis_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["institution_id"], ["institutions.id"], name="fk_people_institution_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_people"),
        sa.UniqueConstraint("institution_id", "lms_id", name="uq_people_institution_id_lms_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "audit_entries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["course_id"], ["courses.id"], name="fk_audit_entries_course_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_audit_entries"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("audit_entries") as batch_op:
        batch_op.create_index("ix_audit_entries_course_id", ["course_id"], unique=False)

    op.create_table(
        "marker_preferences",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("marker_id", sa.Integer(), nullable=False),
        sa.Column("hides_names", sa.Boolean(), nullable=False),
        sa.Column("uses_shortcuts", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["marker_id"], ["people.id"], name="fk_marker_preferences_marker_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_marker_preferences"),
        sa.UniqueConstraint("marker_id", name="uq_marker_preferences_marker_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "memberships",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column(
            "role",
            sa.Enum(
                "teacher",
                "admin",
                "assistant",
                "designer",
                "student",
                "test_student",
                "observer",
                name="role",
                native_enum=False,
                length=40,
            ),
            nullable=False,
        ),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("launched_at", sa.DateTime(), nullable=True),
        sa.Column("named_assistant", sa.Boolean(), nullable=False),
        sa.Column("edits_course", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name="fk_memberships_course_id"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_memberships_person_id"),
        sa.PrimaryKeyConstraint("id", name="pk_memberships"),
        sa.UniqueConstraint("course_id", "person_id", name="uq_memberships_course_id_person_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "model_versions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column(
            "origin",
            sa.Enum(
                "trained",
                "refitted",
                "imported",
                "inherited",
                name="origin",
                native_enum=False,
                length=40,
            ),
            nullable=False,
        ),
        sa.Column("file", sa.LargeBinary(), nullable=False),
        sa.Column("encoders", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("report", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("objections", sa.JSON(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("compared_with", sa.Integer(), nullable=False),
        sa.Column("replaced", sa.Integer(), nullable=True),
        sa.Column("checked_with", sa.Text(), nullable=False),
        sa.Column("retired", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["course_id"], ["courses.id"], name="fk_model_versions_course_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_model_versions"),
        sa.UniqueConstraint("course_id", "number", name="uq_model_versions_course_id_number"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("model_versions") as batch_op:
        batch_op.create_index("ix_model_versions_checked_with", ["checked_with"], unique=False)

    op.create_table(
        "quizzes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("terms", sa.JSON(), nullable=False),
        sa.Column(
            "release",
            sa.Enum(
                "at_once",
                "when_sure",
                "after_review",
                name="releasepolicy",
                native_enum=False,
                length=40,
            ),
            nullable=False,
        ),
        sa.Column(
            "counting",
            sa.Enum("best", "last", "first", name="countingpolicy", native_enum=False, length=40),
            nullable=False,
        ),
        sa.Column(
            "reveal",
            sa.Enum(
                "after_close",
                "with_feedback",
                "never",
                name="revealpolicy",
                native_enum=False,
                length=40,
            ),
            nullable=False,
        ),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("finalised_at", sa.DateTime(), nullable=True),
        sa.Column("copied_from_id", sa.Integer(), nullable=True),
        sa.Column("awaits_confirmation", sa.Boolean(), nullable=False),
        sa.Column("link_id", sa.Text(), nullable=True),
        sa.Column("link_key", sa.Text(), nullable=True),
        sa.Column("lms_terms", sa.JSON(), nullable=False),
        sa.Column("platform_id", sa.Integer(), nullable=True),
        sa.Column("line_item_url", sa.Text(), nullable=True),
        sa.Column("creates_line_item", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["copied_from_id"],
            ["quizzes.id"],
            name="fk_quizzes_copied_from_id",
            ondelete="SET NULL",
        ),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name="fk_quizzes_course_id"),
        sa.ForeignKeyConstraint(["platform_id"], ["platforms.id"], name="fk_quizzes_platform_id"),
        sa.PrimaryKeyConstraint("id", name="pk_quizzes"),
        sa.UniqueConstraint("course_id", "link_id", name="uq_quizzes_course_id_link_id"),
        sa.UniqueConstraint("key", name="uq_quizzes_key"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("quizzes") as batch_op:
        batch_op.create_index("ix_quizzes_link_key", ["link_key"], unique=False)

    op.create_table(
        "training_uploads",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column(
            "kind",
            sa.Enum("marks", "material", name="uploaduse", native_enum=False, length=40),
            nullable=False,
        ),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("content_hash", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["course_id"], ["courses.id"], name="fk_training_uploads_course_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_training_uploads"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("training_uploads") as batch_op:
        batch_op.create_index("ix_training_uploads_course_id", ["course_id"], unique=False)

    op.create_table(
        "course_training",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("active_id", sa.Integer(), nullable=True),
        sa.Column("teachers_may_retrain", sa.Boolean(), nullable=False),
        sa.Column("uses_inherited_marks", sa.Boolean(), nullable=False),
        sa.Column("every", sa.Integer(), nullable=True),
        sa.Column("last_mark_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["active_id"],
            ["model_versions.id"],
            name="fk_course_training_active_id",
            ondelete="SET NULL",
        ),
        sa.ForeignKeyConstraint(
            ["course_id"], ["courses.id"], name="fk_course_training_course_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_course_training"),
        sa.UniqueConstraint("course_id", name="uq_course_training_course_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "launches",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("membership_id", sa.Integer(), nullable=False),
        sa.Column(
            "role",
            sa.Enum(
                "teacher",
                "admin",
                "assistant",
                "designer",
                "student",
                "test_student",
                "observer",
                name="role",
                native_enum=False,
                length=40,
            ),
            nullable=False,
        ),
        sa.Column("platform_id", sa.Integer(), nullable=False),
        sa.Column("deployment_id", sa.Text(), nullable=False),
        sa.Column("frame_origins", sa.JSON(), nullable=False),
        sa.Column("quiz_id", sa.Integer(), nullable=True),
        sa.Column("deep_linking", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("notice", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["membership_id"],
            ["memberships.id"],
            name="fk_launches_membership_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["platform_id"], ["platforms.id"], name="fk_launches_platform_id"),
        sa.ForeignKeyConstraint(
            ["quiz_id"], ["quizzes.id"], name="fk_launches_quiz_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_launches"),
        sa.UniqueConstraint("key", name="uq_launches_key"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("launches") as batch_op:
        batch_op.create_index("ix_launches_expires_at", ["expires_at"], unique=False)

    op.create_table(
        "participants",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("quiz_id", sa.Integer(), nullable=False),
        sa.Column("student_id", sa.Integer(), nullable=False),
        sa.Column("lms_terms", sa.JSON(), nullable=False),
        sa.Column("lms_attempts_used", sa.Integer(), nullable=False),
        sa.Column("extension", sa.JSON(), nullable=False),
        sa.Column("zeroed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["quiz_id"], ["quizzes.id"], name="fk_participants_quiz_id"),
        sa.ForeignKeyConstraint(["student_id"], ["people.id"], name="fk_participants_student_id"),
        sa.PrimaryKeyConstraint("id", name="pk_participants"),
        sa.UniqueConstraint("quiz_id", "student_id", name="uq_participants_quiz_id_student_id"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("participants") as batch_op:
        batch_op.create_index("ix_participants_student_id", ["student_id"], unique=False)

    op.create_table(
        "portions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("quiz_id", sa.Integer(), nullable=False),
        sa.Column("marker_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["marker_id"], ["people.id"], name="fk_portions_marker_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["quiz_id"], ["quizzes.id"], name="fk_portions_quiz_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_portions"),
        sa.UniqueConstraint("quiz_id", "marker_id", name="uq_portions_quiz_id_marker_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "questions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("quiz_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("points", sa.Double(), nullable=False),
        sa.Column(
            "scoring",
            sa.Enum("counted", "dropped", "credited", name="scoring", native_enum=False, length=40),
            nullable=False,
        ),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("learning_due_at", sa.DateTime(), nullable=True),
        sa.CheckConstraint("points > 0", name="ck_questions_points"),
        sa.ForeignKeyConstraint(["quiz_id"], ["quizzes.id"], name="fk_questions_quiz_id"),
        sa.PrimaryKeyConstraint("id", name="pk_questions"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("questions") as batch_op:
        batch_op.create_index("ix_questions_learning_due_at", ["learning_due_at"], unique=False)
        batch_op.create_index("ix_questions_quiz_id", ["quiz_id"], unique=False)

    op.create_table(
        "training_jobs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column(
            "origin",
            sa.Enum(
                "trained",
                "refitted",
                "imported",
                "inherited",
                name="origin",
                native_enum=False,
                length=40,
            ),
            nullable=False,
        ),
        sa.Column("requested_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("file", sa.LargeBinary(), nullable=True),
        sa.Column("file_name", sa.Text(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "waiting",
                "running",
                "done",
                "failed",
                "cancelled",
                name="jobstate",
                native_enum=False,
                length=40,
            ),
            nullable=False,
        ),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["course_id"], ["courses.id"], name="fk_training_jobs_course_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["version_id"],
            ["model_versions.id"],
            name="fk_training_jobs_version_id",
            ondelete="SET NULL",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_training_jobs"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("training_jobs") as batch_op:
        batch_op.create_index("ix_training_jobs_course_id", ["course_id"], unique=False)
        batch_op.create_index("ix_training_jobs_due_at", ["due_at"], unique=False)

    op.create_table(
        "upload_features",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("upload_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["upload_id"],
            ["training_uploads.id"],
            name="fk_upload_features_upload_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_upload_features"),
        sa.UniqueConstraint("upload_id", "key", name="uq_upload_features_upload_id_key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "uploads",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("quiz_id", sa.Integer(), nullable=True),
        sa.Column("uploader_id", sa.Integer(), nullable=False),
        sa.Column(
            "kind",
            sa.Enum("questions", "answers", name="uploadkind", native_enum=False, length=40),
            nullable=False,
        ),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("time_zone", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=True),
        sa.Column("outline", sa.JSON(none_as_null=True), nullable=True),
        sa.Column(
            "state",
            sa.Enum(
                "reading",
                "ready",
                "refused",
                "storing",
                "stopped",
                "done",
                name="uploadstate",
                native_enum=False,
                length=40,
            ),
            nullable=False,
        ),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("layout", sa.Text(), nullable=False),
        sa.Column("chosen", sa.JSON(), nullable=False),
        sa.Column("to_add", sa.Integer(), nullable=False),
        sa.Column("added", sa.Integer(), nullable=False),
        sa.Column("known", sa.Integer(), nullable=False),
        sa.Column("unfinished", sa.Integer(), nullable=False),
        sa.Column("unasked", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["course_id"], ["courses.id"], name="fk_uploads_course_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["quiz_id"], ["quizzes.id"], name="fk_uploads_quiz_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["uploader_id"], ["people.id"], name="fk_uploads_uploader_id"),
        sa.PrimaryKeyConstraint("id", name="pk_uploads"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("uploads") as batch_op:
        batch_op.create_index("ix_uploads_due_at", ["due_at"], unique=False)
        batch_op.create_index("ix_uploads_quiz_id", ["quiz_id"], unique=False)

    op.create_table(
        "attempts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("participant_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("submission_key", sa.Text(), nullable=False),
        sa.Column("submitted_at", sa.DateTime(), nullable=False),
        sa.Column("released_at", sa.DateTime(), nullable=True),
        sa.Column("seen_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="fk_attempts_participant_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_attempts"),
        sa.UniqueConstraint("participant_id", "number", name="uq_attempts_participant_id_number"),
        sa.UniqueConstraint(
            "participant_id", "submission_key", name="uq_attempts_participant_id_submission_key"
        ),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "cached_features",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["question_id"],
            ["questions.id"],
            name="fk_cached_features_question_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_cached_features"),
        sa.UniqueConstraint("question_id", "key", name="uq_cached_features_question_id_key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "drafts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("participant_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("texts", sa.JSON(), nullable=False),
        sa.Column("worded_at", sa.DateTime(), nullable=False),
        sa.Column("saved_at", sa.DateTime(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("page_key", sa.Text(), nullable=False),
        sa.Column("edits", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["participant_id"],
            ["participants.id"],
            name="fk_drafts_participant_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_drafts"),
        sa.UniqueConstraint("participant_id", "number", name="uq_drafts_participant_id_number"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("drafts") as batch_op:
        batch_op.create_index("ix_drafts_due_at", ["due_at"], unique=False)

    op.create_table(
        "imported_students",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("quiz_id", sa.Integer(), nullable=False),
        sa.Column("participant_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("canvas_id", sa.Text(), nullable=False),
        sa.Column("sis_id", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("section", sa.Text(), nullable=False),
        sa.Column("matched_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"],
            ["participants.id"],
            name="fk_imported_students_participant_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["quiz_id"], ["quizzes.id"], name="fk_imported_students_quiz_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_imported_students"),
        sa.UniqueConstraint("participant_id", name="uq_imported_students_participant_id"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("imported_students") as batch_op:
        batch_op.create_index("ix_imported_students_quiz_id", ["quiz_id"], unique=False)

    op.create_table(
        "pulled_out",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("text_hash", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name="fk_pulled_out_question_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_pulled_out"),
        sa.UniqueConstraint("question_id", "text_hash", name="uq_pulled_out_question_id_text_hash"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "trials",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("author_id", sa.Integer(), nullable=False),
        sa.Column("quiz_id", sa.Integer(), nullable=True),
        sa.Column("question_id", sa.Integer(), nullable=True),
        sa.Column("wording", sa.JSON(), nullable=False),
        sa.Column("points", sa.Double(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("assessment", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["author_id"], ["people.id"], name="fk_trials_author_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["course_id"], ["courses.id"], name="fk_trials_course_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name="fk_trials_question_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["quiz_id"], ["quizzes.id"], name="fk_trials_quiz_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_trials"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "wordings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("prompt", sa.Text(), nullable=False),
        sa.Column("references", sa.JSON(), nullable=False),
        sa.Column("ideas", sa.JSON(), nullable=False),
        sa.Column("wrong_answers", sa.JSON(), nullable=False),
        sa.Column("hint", sa.Text(), nullable=False),
        sa.Column("step", sa.Double(), nullable=True),
        sa.Column("strictness", sa.Double(), nullable=False),
        sa.Column("passage", sa.Text(), nullable=False),
        sa.Column("shows_passage", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["question_id"], ["questions.id"], name="fk_wordings_question_id"),
        sa.PrimaryKeyConstraint("id", name="pk_wordings"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("wordings") as batch_op:
        batch_op.create_index("ix_wordings_question_id", ["question_id"], unique=False)

    op.create_table(
        "assessments",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("wording_id", sa.Integer(), nullable=False),
        sa.Column("text_hash", sa.Text(), nullable=False),
        sa.Column(
            "label",
            sa.Enum(
                "correct",
                "partially_correct_incomplete",
                "contradictory",
                "irrelevant",
                "non_domain",
                name="label",
                native_enum=False,
                length=40,
            ),
            nullable=False,
        ),
        sa.Column("mark", sa.Double(), nullable=False),
        sa.Column("expected_mark", sa.Double(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("reasons", sa.JSON(), nullable=False),
        sa.Column("findings", sa.JSON(), nullable=False),
        sa.Column("feedback", sa.Text(), nullable=False),
        sa.Column("model_version", sa.Text(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["wording_id"], ["wordings.id"], name="fk_assessments_wording_id"),
        sa.PrimaryKeyConstraint("id", name="pk_assessments"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("assessments") as batch_op:
        batch_op.create_index("ix_assessments_wording_id", ["wording_id"], unique=False)

    op.create_table(
        "deliveries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("participant_id", sa.Integer(), nullable=False),
        sa.Column("attempt_id", sa.Integer(), nullable=True),
        sa.Column("earned", sa.Double(), nullable=False),
        sa.Column("possible", sa.Double(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "waiting",
                "sent",
                "held",
                "failed",
                "paused",
                "kept",
                "withdrawn",
                name="deliverystate",
                native_enum=False,
                length=40,
            ),
            nullable=False,
        ),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("owed_since", sa.DateTime(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("leased_until", sa.DateTime(), nullable=False),
        sa.Column("expected_shares", sa.JSON(), nullable=False),
        sa.Column("found_share", sa.Double(), nullable=True),
        sa.Column("sent_attempt_ids", sa.JSON(), nullable=False),
        sa.Column("sent_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["attempt_id"], ["attempts.id"], name="fk_deliveries_attempt_id"),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="fk_deliveries_participant_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_deliveries"),
        sa.UniqueConstraint("participant_id", name="uq_deliveries_participant_id"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("deliveries") as batch_op:
        batch_op.create_index("ix_deliveries_state_due_at", ["state", "due_at"], unique=False)

    op.create_table(
        "imported_attempts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("attempt_id", sa.Integer(), nullable=False),
        sa.Column("imported_student_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=True),
        sa.Column("submitted", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.id"],
            name="fk_imported_attempts_attempt_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["imported_student_id"],
            ["imported_students.id"],
            name="fk_imported_attempts_imported_student_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_imported_attempts"),
        sa.UniqueConstraint("attempt_id", name="uq_imported_attempts_attempt_id"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("imported_attempts") as batch_op:
        batch_op.create_index(
            "ix_imported_attempts_imported_student_id", ["imported_student_id"], unique=False
        )

    op.create_table(
        "question_checks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("wording_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("report", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["wording_id"],
            ["wordings.id"],
            name="fk_question_checks_wording_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_question_checks"),
        sa.UniqueConstraint("wording_id", name="uq_question_checks_wording_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "answers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("attempt_id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("wording_id", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("text_hash", sa.Text(), nullable=False),
        sa.Column("assessment_id", sa.Integer(), nullable=True),
        sa.Column("latest_id", sa.Integer(), nullable=True),
        sa.Column("mark_id", sa.Integer(), nullable=True),
        sa.Column("grading_due_at", sa.DateTime(), nullable=True),
        sa.Column("grading_tries", sa.Integer(), nullable=False),
        sa.Column("in_background", sa.Boolean(), nullable=False),
        sa.Column("worth", sa.Double(), nullable=False),
        sa.Column("group", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["assessment_id"], ["assessments.id"], name="fk_answers_assessment_id"
        ),
        sa.ForeignKeyConstraint(["attempt_id"], ["attempts.id"], name="fk_answers_attempt_id"),
        sa.ForeignKeyConstraint(["latest_id"], ["assessments.id"], name="fk_answers_latest_id"),
        sa.ForeignKeyConstraint(["question_id"], ["questions.id"], name="fk_answers_question_id"),
        sa.ForeignKeyConstraint(["wording_id"], ["wordings.id"], name="fk_answers_wording_id"),
        sa.PrimaryKeyConstraint("id", name="pk_answers"),
        sa.UniqueConstraint("attempt_id", "question_id", name="uq_answers_attempt_id_question_id"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("answers") as batch_op:
        batch_op.create_index("ix_answers_grading_due_at", ["grading_due_at"], unique=False)
        batch_op.create_index(
            "ix_answers_in_background_grading_due_at",
            ["in_background", "grading_due_at"],
            unique=False,
        )
        batch_op.create_index(
            "ix_answers_question_id_text_hash", ["question_id", "text_hash"], unique=False
        )

    op.create_table(
        "appeals",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("answer_id", sa.Integer(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("reply", sa.Text(), nullable=False),
        sa.Column("replier_id", sa.Integer(), nullable=True),
        sa.Column("replied_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["answer_id"], ["answers.id"], name="fk_appeals_answer_id"),
        sa.ForeignKeyConstraint(["replier_id"], ["people.id"], name="fk_appeals_replier_id"),
        sa.PrimaryKeyConstraint("id", name="pk_appeals"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("appeals") as batch_op:
        batch_op.create_index("ix_appeals_answer_id", ["answer_id"], unique=False)

    op.create_table(
        "events",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("participant_id", sa.Integer(), nullable=False),
        sa.Column("answer_id", sa.Integer(), nullable=True),
        sa.Column("actor_id", sa.Integer(), nullable=True),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("share", sa.Double(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["actor_id"], ["people.id"], name="fk_events_actor_id"),
        sa.ForeignKeyConstraint(["answer_id"], ["answers.id"], name="fk_events_answer_id"),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="fk_events_participant_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_events"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("events") as batch_op:
        batch_op.create_index("ix_events_participant_id", ["participant_id"], unique=False)

    op.create_table(
        "marks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("answer_id", sa.Integer(), nullable=False),
        sa.Column("share", sa.Double(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("personal", sa.Boolean(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=True),
        sa.Column("marker_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("undone_at", sa.DateTime(), nullable=True),
        sa.CheckConstraint("share >= 0 AND share <= 1", name="ck_marks_share"),
        sa.ForeignKeyConstraint(["answer_id"], ["answers.id"], name="fk_marks_answer_id"),
        sa.ForeignKeyConstraint(["marker_id"], ["people.id"], name="fk_marks_marker_id"),
        sa.ForeignKeyConstraint(["source_id"], ["marks.id"], name="fk_marks_source_id"),
        sa.PrimaryKeyConstraint("id", name="pk_marks"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("marks") as batch_op:
        batch_op.create_index("ix_marks_answer_id", ["answer_id"], unique=False)
        batch_op.create_index("ix_marks_source_id", ["source_id"], unique=False)

    op.create_table(
        "sampled_answers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("answer_id", sa.Integer(), nullable=False),
        sa.Column("assessment_id", sa.Integer(), nullable=False),
        sa.Column("drawn_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["answer_id"], ["answers.id"], name="fk_sampled_answers_answer_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["assessment_id"],
            ["assessments.id"],
            name="fk_sampled_answers_assessment_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_sampled_answers"),
        sa.UniqueConstraint("answer_id", name="uq_sampled_answers_answer_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "turns",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("marker_id", sa.Integer(), nullable=False),
        sa.Column("answer_id", sa.Integer(), nullable=False),
        sa.Column("served_at", sa.DateTime(), nullable=False),
        sa.Column("skipped", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["answer_id"], ["answers.id"], name="fk_turns_answer_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["marker_id"], ["people.id"], name="fk_turns_marker_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name="fk_turns_question_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_turns"),
        sa.UniqueConstraint(
            "question_id", "marker_id", "answer_id", name="uq_turns_question_id_marker_id_answer_id"
        ),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "fitted_on",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("mark_id", sa.Integer(), nullable=True),
        sa.Column("upload_id", sa.Integer(), nullable=True),
        sa.CheckConstraint("(mark_id IS NULL) <> (upload_id IS NULL)", name="ck_fitted_on_source"),
        sa.ForeignKeyConstraint(
            ["mark_id"], ["marks.id"], name="fk_fitted_on_mark_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["upload_id"],
            ["training_uploads.id"],
            name="fk_fitted_on_upload_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["version_id"],
            ["model_versions.id"],
            name="fk_fitted_on_version_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_fitted_on"),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("fitted_on") as batch_op:
        batch_op.create_index("ix_fitted_on_mark_id", ["mark_id"], unique=False)
        batch_op.create_index("ix_fitted_on_upload_id", ["upload_id"], unique=False)
        batch_op.create_index("ix_fitted_on_version_id", ["version_id"], unique=False)

    # Answers and marks refer to each other.
    with op.batch_alter_table("answers", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_foreign_key("fk_answers_mark_id", "marks", ["mark_id"], ["id"])
