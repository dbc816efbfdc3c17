import json
import lzma
from pathlib import Path

import pytest

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder of what one release recorded."""
    return request.param


@pytest.fixture
def recorded(release):
    return lambda name: json.loads((release / name).read_text())


@pytest.fixture
def dialect(servers):
    return "postgresql" if servers else "sqlite"


@pytest.fixture
def environment(recorded, dialect, servers, tmp_path):
    """An installation with no database yet, and the secret of the release's backup."""
    environment = {
        "SHORTMARK_HOME": str(tmp_path / "home"),
        "SHORTMARK_SECRET_KEY": recorded(f"{dialect}.grades.json")["sample_secret"],
        "SHORTMARK_ALLOW_LOOPBACK": "1",
    }
    if servers:
        environment["SHORTMARK_DATABASE_URL"] = servers.postgres.new_database()
        environment["SHORTMARK_BROKER_URL"] = servers.redis.url
    return environment


@pytest.fixture
def backup(release, dialect, tmp_path):
    file = tmp_path / "released.backup"
    file.write_bytes(lzma.decompress((release / f"{dialect}.backup.xz").read_bytes()))
    return file
