"""The platform's side of LTI as `lti1p3platform` has it, which is an implementation independent of kmquiz.

It writes and signs the launches, checks the tool's signatures, grants the access tokens and guards the services.
"""

from functools import cache

import pytest
from cryptography.hazmat.primitives.asymmetric.rsa import generate_private_key
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

pytest.importorskip("lti1p3platform")

from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.service_connector import BasicService, authenticate


@cache
def rsa_key(name):
    return generate_private_key(public_exponent=65537, key_size=2048)


class ToolRegistration(Registration):
    """The peer parses its private key anew for each signature, which is slow, so this hands it a parsed one."""

    key_name = "first"

    def get_platform_private_key(self):
        return rsa_key(self.key_name)

    def get_platform_public_key(self):
        public = rsa_key(self.key_name).public_key()
        return public.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()

    def get_kid(self):
        return self.get_jwks()[0]["kid"]


class Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self):
        return self._registration


class PeerRequest(Request):
    def build_metadata(self, request):
        return request


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class ServiceGuard(BasicService):
    """Says whether a request has an access token for a scope."""

    def __init__(self, configuration, method, headers, scope):
        self.platform_config, self.allowed_scopes = configuration, [scope]
        self.request = PeerRequest({"method": method, "headers": headers})

    @authenticate(allow_methods=["GET", "POST"])  # so a PUT or a DELETE of a column is refused
    def _admit(self):
        return None

    def refusal(self):
        return self.handle_resp(self._admit)
