"""A database that cannot take an attempt is not ready, and a full disk gives a plain error."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

from lti_app.app import create_app
from lti_app.core.settings import Settings

# Fills a disk of its own, which exists only for this process.
ON_A_FULL_DISK = """
import contextlib, os, pathlib, shutil, subprocess, sys
from click.testing import CliRunner
from lti_app.app import create_app
from lti_app.cli import main

disk = sys.argv[1]
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk], check=True)
os.environ["SHORTMARK_HOME"] = shutil.copytree(os.environ["SHORTMARK_HOME"], f"{disk}/home")
client, filler = create_app().test_client(), pathlib.Path(disk, "filler")

def look():
    print(client.get("/readyz").status_code, CliRunner().invoke(main, "doctor database").exit_code)

look()
with contextlib.suppress(OSError):
    filler.write_bytes(bytes(8 << 20))
look()
filler.unlink()
look()
"""
PRIVATELY = ["unshare", "--map-root-user", "--mount"]


def readiness(environment):
    app = create_app(Settings.from_environment(environment))
    status = app.test_client().get("/readyz").status_code
    app.config["DATABASE"].kw["bind"].dispose()
    return status


def test_a_full_disk_is_not_ready_until_it_has_room(environment, servers, tmp_path):
    probe = f"{' '.join(PRIVATELY)} mount -t tmpfs tmpfs /mnt"
    if servers or subprocess.run(probe, shell=True, capture_output=True).returncode:
        pytest.skip("needs SQLite, and a system that lets a process mount a disk of its own")
    (disk := tmp_path / "disk").mkdir()
    run = subprocess.run(
        [*PRIVATELY, sys.executable, "-c", ON_A_FULL_DISK, disk],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
    )
    assert run.stdout.splitlines() == ["200 0", "503 1", "200 0"], run.stderr


def test_a_read_only_database_is_not_ready(environment, servers, shortmark):
    assert (readiness(environment), shortmark("doctor", "database").exit_code) == (200, 0)
    if servers:
        url = environment["SHORTMARK_DATABASE_URL"]
        with psycopg.connect(url) as connection:
            name = connection.info.dbname
            connection.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    else:
        url = f"sqlite:///file:{environment['SHORTMARK_HOME']}/shortmark.db?mode=ro&uri=true"
    assert readiness({**environment, "SHORTMARK_DATABASE_URL": url}) == 503
    doctor = shortmark("doctor", "database", database_url=url)
    assert (doctor.exit_code, "read-only" in doctor.stdout) == (1, True)
    assert "The database cannot be used" in shortmark("migrate", database_url=url).stderr


@pytest.mark.needs_servers
@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_is_not_utf8_is_refused_and_the_cure_works(
    environment, servers, shortmark, tmp_path, encoding
):
    def create(name, encoding):
        with psycopg.connect(servers.postgres.url("postgres"), autocommit=True) as connection:
            options = f"ENCODING {encoding} LOCALE 'C' TEMPLATE template0"
            connection.execute(f"CREATE DATABASE {name} {options}")
        return servers.postgres.url(name)

    old = create(f"old_{encoding.lower()}", encoding)
    shortmark("admin", "add", "Zoë")
    shortmark("backup", first := tmp_path / "first")
    for command in (["migrate"], ["doctor", "database"], ["restore", first]):
        result = shortmark(*command, database_url=old)
        assert result.exit_code and encoding in result.output and "createdb" in result.output

    subprocess.run(["pg_restore", f"--dbname={old}", first], check=True)
    new = create(f"new_{encoding.lower()}", "UTF8")
    assert shortmark("backup", tmp_path / "second", database_url=old).exit_code == 0
    assert shortmark("restore", tmp_path / "second", database_url=new).exit_code == 0
    assert "zoë" in shortmark("admin", "list", database_url=new).stdout


def test_a_backup_that_runs_out_of_room_says_so_and_leaves_nothing(environment, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    room = 40_000
    run = subprocess.run(
        [sys.executable, "-m", "lti_app.cli", "backup", Path(folder, "monday")],
        env={**os.environ, **environment, "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert (run.returncode, list(folder.iterdir())) == (2, [])
    assert run.stderr.startswith("Error: No backup was made") and "has room" in run.stderr
