"""Encrypts what must not be readable in a copy of the database."""

import base64
import hashlib
import os
from contextlib import suppress

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from lti_app.core.errors import Refusal
from lti_app.core.settings import Settings
from lti_app.core.tokens import new_token

SECRET_FILE = "secret.key"


class WrongSecret(Refusal):
    status = 500


class Vault:
    """Seals with the first secret, and opens with any, so that secrets can be replaced."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._file = settings.home / SECRET_FILE

    def seal(self, text: str) -> str:
        if not self._secrets():
            self._make_secret()
        return self._cipher().encrypt(text.encode()).decode()

    def open(self, sealed: str) -> str:
        if self._secrets():
            with suppress(InvalidToken):
                return self._cipher().decrypt(sealed).decode()
        raise WrongSecret(
            "Shortmark's signing key was encrypted with another secret. "
            f"Put back SHORTMARK_SECRET_KEY, or {SECRET_FILE} in the data folder."
        )

    def _secrets(self) -> list[str]:
        stored = [self._file.read_text().strip()] if self._file.exists() else []
        return [*self._settings.secret_keys, *stored]

    def _make_secret(self) -> None:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(self._file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            with os.fdopen(descriptor, "w") as new:
                new.write(new_token())
        except OSError:
            # A full disk would leave an empty secret for the next start to use.
            self._file.unlink()
            raise

    def _cipher(self) -> MultiFernet:
        digests = (hashlib.sha256(secret.encode()).digest() for secret in self._secrets())
        return MultiFernet([Fernet(base64.urlsafe_b64encode(digest)) for digest in digests])
