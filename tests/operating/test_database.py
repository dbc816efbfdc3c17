import shutil
from pathlib import Path

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text

from lti_app.core.settings import Settings
from lti_app.db.database import connect
from lti_app.models import Base, ToolKey
from tests.support.site import ICE
from tests.support.staff import mark

OLD, NEW = "o" * 32, "n" * 32


def contents(environment):
    engine = connect(Settings.from_environment(environment))
    with engine.connect() as connection:
        rows = {
            name: connection.execute(select(table).order_by(table.c.id)).all()
            for name, table in Base.metadata.tables.items()
            # Migrating seals the keys afresh.
            if name != "tool_keys"
        }
    engine.dispose()
    return rows


def fill(site):
    quiz = site.place_quiz()
    mark(site, quiz.submit("student-1", "Glace, 冰, \r\n'light' 🧊"), 0.5, comment="Nearly")
    quiz.submit("student-2", ICE[1])
    site.work()


def empty_installation(environment, servers, tmp_path):
    home = tmp_path / "restored"
    home.mkdir()
    shutil.copy(Path(environment["SHORTMARK_HOME"], "secret.key"), home)
    database_url = servers.postgres.new_database() if servers else ""
    return {"home": str(home), "database_url": database_url}


def test_the_migrations_match_the_models_and_keep_what_is_stored(site, environment, shortmark):
    fill(site)
    before = contents(environment)
    assert shortmark("migrate").exit_code == 0
    assert contents(environment) == before
    with site.database() as session:
        assert (
            compare_metadata(MigrationContext.configure(session.connection()), Base.metadata) == []
        )


def test_a_database_from_a_newer_release_is_left_alone(site, shortmark):
    with site.database.begin() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    result = shortmark("migrate")
    assert (result.exit_code, "newer Shortmark" in result.stderr) == (2, True)


def test_a_backup_restores_whole_and_only_into_an_empty_database(
    site, environment, servers, shortmark, tmp_path
):
    fill(site)
    file, damaged = tmp_path / "it's a backup", tmp_path / "damaged"
    assert shortmark("backup", file).exit_code == 0
    assert "already exists" in shortmark("backup", file).stderr
    assert "not empty" in shortmark("restore", file).stderr

    new = empty_installation(environment, servers, tmp_path)
    damaged.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert shortmark("restore", damaged, **new).exit_code == 2
    assert shortmark("restore", file, **new).exit_code == 0
    restored = {f"SHORTMARK_{name.upper()}": value for name, value in new.items()}
    assert contents(restored) == contents(environment)
    assert len(contents(restored)["answers"]) == 2
    assert shortmark("doctor", "keys", **new).exit_code == 0


def test_private_keys_are_encrypted_and_the_secret_can_be_replaced(site, environment, shortmark):
    with site.database() as session:
        assert "PRIVATE KEY" not in session.scalar(select(ToolKey.sealed_private_pem))
    assert shortmark("migrate", secret_key=OLD).exit_code == 0
    Path(environment["SHORTMARK_HOME"], "secret.key").unlink()
    assert "another secret" in shortmark("migrate", secret_key=NEW).stderr
    assert shortmark("migrate", secret_key=f"{NEW} {OLD}").exit_code == 0
    assert shortmark("doctor", "keys", secret_key=NEW).exit_code == 0
    assert shortmark("doctor", "keys", secret_key=OLD).exit_code == 1
    assert shortmark("keys", "replace", "--yes", secret_key=OLD).exit_code == 0
    assert shortmark("doctor", "keys", secret_key=OLD).exit_code == 0


def test_a_restore_that_cannot_be_used_changes_nothing(
    site, environment, servers, shortmark, tmp_path
):
    fill(site)
    shortmark("backup", file := tmp_path / "backup")
    with site.database.begin() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    shortmark("backup", newer := tmp_path / "newer")
    new = empty_installation(environment, servers, tmp_path)
    assert "newer Shortmark" in shortmark("restore", newer, **new).stderr

    Path(new["home"], "secret.key").unlink()
    for secret_key in ("", NEW):
        refused = shortmark("restore", file, secret_key=secret_key, **new)
        assert refused.exit_code == 2
        assert "Nothing was restored" in refused.stderr and "SHORTMARK_SECRET_KEY" in refused.stderr
        assert list(Path(new["home"]).iterdir()) == []

    assert shortmark("restore", file, "--new-key", **new).exit_code == 0
    restored = {f"SHORTMARK_{name.upper()}": value for name, value in new.items()}
    assert contents(restored)["answers"] == contents(environment)["answers"]
    assert shortmark("doctor", "keys", **new).exit_code == 0


def test_a_missing_secret_is_not_replaced_by_a_wrong_one(environment, shortmark):
    (secret := Path(environment["SHORTMARK_HOME"], "secret.key")).unlink()
    assert "another secret" in shortmark("migrate").stderr
    assert not secret.exists()
