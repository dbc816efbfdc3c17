import pytest

from tests.support.imports import Importer


@pytest.fixture
def importer(site):
    return Importer(site)
