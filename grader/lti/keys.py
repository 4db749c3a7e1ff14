"""The keys with which kmquiz and an LMS sign their messages to each other.

In LTI each message is a JSON Web Token, signed with the sender's RSA key. `ToolKey` is this course's own key.
`PlatformKeys` fetches and remembers the public keys of an LMS, which LTI calls a platform, so that its messages can be
checked. PyJWT and cryptography are imported late, because they are slow to load.
"""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from secrets import token_urlsafe
from threading import Lock
from time import monotonic, time
from typing import TYPE_CHECKING, Any

import msgspec

from grader.lti.calls import CallFailed, call

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey, RSAPublicKey

ALGORITHM = "RS256"
MESSAGE_SECONDS = 300
REFETCH_SECONDS = 10  # the least time between two fetches of a platform's keys
KEEP_SECONDS = 3600  # after which a key that the platform has withdrawn is no longer trusted


@dataclass(frozen=True)
class ToolKey:
    """The RSA key with which this course signs its messages to an LMS."""

    private_pem: str = field(repr=False)

    @classmethod
    def new(cls) -> "ToolKey":
        from cryptography.hazmat.primitives.asymmetric.rsa import generate_private_key
        from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

        key = generate_private_key(public_exponent=65537, key_size=2048)
        return cls(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode())

    @cached_property
    def _private(self) -> "RSAPrivateKey":
        from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
        from cryptography.hazmat.primitives.serialization import load_pem_private_key

        key = load_pem_private_key(self.private_pem.encode(), password=None)
        assert isinstance(key, RSAPrivateKey)
        return key

    @cached_property
    def public_pem(self) -> str:
        from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

        return self._private.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()

    @cached_property
    def public_jwk(self) -> dict[str, str]:
        """Return the public key as a JSON Web Key. Some platforms insist on `kid`, `alg` and `use`."""
        from jwt.algorithms import RSAAlgorithm

        numbers = RSAAlgorithm.to_jwk(self._private.public_key(), as_dict=True)
        key_id = sha256(self.public_pem.encode()).hexdigest()[:20]
        return {"kty": "RSA", "n": numbers["n"], "e": numbers["e"], "kid": key_id, "alg": ALGORITHM, "use": "sig"}

    def sign(self, claims: dict[str, Any]) -> str:
        """Return the claims as a signed message that can be used once, within a few minutes."""
        import jwt

        now = int(time())
        # Dated a little early, since a platform whose clock is behind would refuse a message from its future.
        dated = {"iat": now - 30, "exp": now - 30 + MESSAGE_SECONDS, "jti": token_urlsafe(16)}
        return jwt.encode(claims | dated, self._private, ALGORITHM, headers={"kid": self.public_jwk["kid"]})


class _KeySet(msgspec.Struct):
    """A JSON Web Key Set, as a platform publishes it."""

    keys: list[dict[str, Any]]


class PlatformKeys:
    """The public keys at one address. Platforms rotate them, so an unknown key id has them fetched again."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._lock = Lock()
        self._keys: dict[str, RSAPublicKey] = {}
        self._fetched_at = self._tried_at = float("-inf")
        self._failure = ""

    def get(self, key_id: str) -> "RSAPublicKey | None":
        """Return the key with this id, or None if the platform has none. Raise CallFailed if that cannot be told."""
        if key := self._fresh(key_id):
            return key
        with self._lock:
            if not self._fresh(key_id) and monotonic() - self._tried_at >= REFETCH_SECONDS:
                self._fetch()
            if self._failure:
                raise CallFailed(self._failure)
            return self._fresh(key_id)

    def _fresh(self, key_id: str) -> "RSAPublicKey | None":
        return self._keys.get(key_id) if monotonic() - self._fetched_at < KEEP_SECONDS else None

    def _fetch(self) -> None:
        try:
            listed = call("GET", self._url).read(_KeySet).keys
        except CallFailed as failure:
            self._failure = str(failure)
        else:
            self._keys = {str(jwk.get("kid", "")): key for jwk in listed if (key := _public_key(jwk))}
            self._fetched_at, self._failure = monotonic(), ""
        self._tried_at = monotonic()


def _public_key(jwk: dict[str, Any]) -> "RSAPublicKey | None":
    """Return a listed key if it is a public RSA key. Its `alg` is not asked for, since Brightspace has left it out."""
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey
    from jwt import InvalidKeyError
    from jwt.algorithms import RSAAlgorithm

    try:
        key = RSAAlgorithm.from_jwk(jwk)
    except (InvalidKeyError, ValueError, TypeError):
        return None
    return key if isinstance(key, RSAPublicKey) else None
