"""Lets tests share what libraries would work out afresh for each."""

import functools
import itertools

import jwt.algorithms
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from sqlalchemy import Engine, event

_generate_key = rsa.generate_private_key


class CompiledStatements(dict):
    """SQLAlchemy keeps them for each engine, and every test has an engine of its own."""

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, statement):
        super().__setitem__((key[0].name, *key[1:]), statement)


_STATEMENTS = CompiledStatements()
jwt.algorithms.load_pem_private_key = functools.cache(jwt.algorithms.load_pem_private_key)


@event.listens_for(Engine, "engine_connect")
def share_statements(connection):
    connection.execution_options(compiled_cache=_STATEMENTS)


@functools.cache
def _key(_number, *arguments, **options):
    return _generate_key(*arguments, **options)


@pytest.fixture(autouse=True)
def rsa_keys(monkeypatch):
    """Within a test, each new key is different."""
    numbers = itertools.count()
    monkeypatch.setattr(rsa, "generate_private_key", lambda *a, **k: _key(next(numbers), *a, **k))
