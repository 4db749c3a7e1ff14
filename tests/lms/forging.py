"""Launches that are wrong in one way each, with the words of the refusal that each should meet."""

import time

import jwt

from tests.lms.peer import rsa_key

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"


def altered(lms, id_token, changes, key=None, algorithm="RS256"):
    """Return the token with some claims changed, or removed by None, and signed again."""
    claims = jwt.decode(id_token, options={"verify_signature": False}) | changes
    kept = {name: value for name, value in claims.items() if value is not None}
    key = None if algorithm == "none" else key or lms.registration.get_platform_private_key()
    return jwt.encode(kept, key, algorithm, headers={"kid": lms.registration.get_kid()})


def _with(changes):
    return lambda lms, token: altered(lms, token, changes)


def _dated(**seconds_from_now):
    return lambda lms, token: altered(
        lms, token, {name: int(time.time()) + by for name, by in seconds_from_now.items()}
    )


FAULTS = {
    "another key": (lambda lms, token: altered(lms, token, {}, rsa_key("second")), "signature is not the LMS"),
    "no signature": (lambda lms, token: altered(lms, token, {}, algorithm="none"), "signature is not the LMS"),
    "a shared secret": (lambda lms, token: altered(lms, token, {}, "s" * 32, "HS256"), "signature is not the LMS"),
    "cut short": (lambda lms, token: token[:200], "not a whole, signed"),
    "issuer": (_with({"iss": "https://other.example"}), "issuer and audience"),
    "audience": (_with({"aud": "another tool", "azp": None}), "issuer and audience"),
    "authorised party": (_with({"aud": ["client-7", "another tool"], "azp": "another tool"}), "issuer and audience"),
    "several audiences": (_with({"aud": ["client-7", "another tool"], "azp": None}), "issuer and audience"),
    "nonce": (_with({"nonce": "of another login"}), "nonce"),
    "deployment": (_with({CLAIM + "deployment_id": "99"}), "deployment"),
    "expired": (_dated(exp=-120), "time has passed"),
    "from the future": (_dated(iat=120), "clocks"),
    "signed long ago": (_dated(iat=-3600, exp=3600), "time has passed"),
    "no expiry": (_with({"exp": None}), "not a whole, signed"),
    "version": (_with({CLAIM + "version": "1.1"}), "kind of message"),
    "message type": (_with({CLAIM + "message_type": "LtiSubmissionReviewRequest"}), "kind of message"),
    "anonymous": (_with({"sub": None}), "a person in a course"),
    "no course": (_with({CLAIM + "context": {}}), "a person in a course"),
    "roles as text": (_with({CLAIM + "roles": "Instructor"}), "a person in a course"),
}
