"""The keys that sign id_tokens."""

import hashlib
from dataclasses import dataclass
from typing import Self

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from lti_app.practice.protocol import Json


@dataclass
class SigningKey:
    private: rsa.RSAPrivateKey

    @classmethod
    def generate(cls) -> Self:
        return cls(rsa.generate_private_key(public_exponent=65537, key_size=2048))

    @classmethod
    def from_private_jwk(cls, jwk: Json) -> Self:
        return cls(jwt.PyJWK(jwk, "RS256").key)

    @property
    def kid(self) -> str:
        modulus = self.private.public_key().public_numbers().n
        return hashlib.sha256(str(modulus).encode()).hexdigest()[:20]

    def private_jwk(self) -> Json:
        return RSAAlgorithm.to_jwk(self.private, as_dict=True)

    def public_jwk(self) -> Json:
        jwk = RSAAlgorithm.to_jwk(self.private.public_key(), as_dict=True)
        return {name: jwk[name] for name in ("kty", "n", "e")} | {
            "kid": self.kid,
            "alg": "RS256",
            "use": "sig",
        }

    def sign(self, claims: Json, kid: str | None = None) -> str:
        """The header names this key, unless `kid` names another or is empty."""
        headers = {} if kid == "" else {"kid": kid or self.kid}
        return jwt.encode(claims, self.private, "RS256", headers=headers)
