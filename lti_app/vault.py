"""Encrypts what must not be readable in a copy of the database."""

import base64
import hashlib
import os

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from lti_app.errors import Refusal
from lti_app.settings import Settings
from lti_app.tokens import new_token

SECRET_FILE = "secret.key"


class WrongSecret(Refusal):
    status = 500


class Vault:
    """Seals with the first secret, and opens with any, so that secrets can be replaced."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def seal(self, text: str) -> str:
        return self._cipher().encrypt(text.encode()).decode()

    def open(self, sealed: str) -> str:
        try:
            return self._cipher().decrypt(sealed).decode()
        except InvalidToken:
            raise WrongSecret(
                "Shortmark's signing key was encrypted with another secret. "
                f"Put back SHORTMARK_SECRET_KEY, or {SECRET_FILE} in the data folder."
            ) from None

    def _cipher(self) -> MultiFernet:
        secrets = list(self._settings.secret_keys)
        file = self._settings.home / SECRET_FILE
        if not secrets and not file.exists():
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as new:
                new.write(new_token())
        if file.exists():
            secrets.append(file.read_text().strip())
        digests = (hashlib.sha256(secret.encode()).digest() for secret in secrets)
        return MultiFernet([Fernet(base64.urlsafe_b64encode(digest)) for digest in digests])
