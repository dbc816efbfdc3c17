import pytest


@pytest.fixture
def environment(environment, reader_environment):
    return environment | reader_environment
