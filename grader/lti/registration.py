"""How kmquiz describes itself to an LMS: by Dynamic Registration, or in settings that an administrator pastes.

With Dynamic Registration, the administrator gives the LMS one address of kmquiz's. The LMS then names the address of
its own configuration, and `register` reads that, posts a description of kmquiz, and gets a client id back. LTI calls
the LMS the platform, and kmquiz the tool.
"""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import msgspec

from grader.lti.calls import call
from grader.lti.platforms import Platform, origin_of, require_safe
from grader.lti.services import SCOPES
from problems.errors import InputError

_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_DESCRIPTION = "Quizzes and practice for a machine-learning course"
CUSTOM = {"username": "$User.username"}  # asks the LMS to send each person's username when they open a link
# The places in Canvas from which an instructor can pick links to kmquiz.
_CANVAS_PICKERS = ("assignment_selection", "link_selection", "module_index_menu_modal")


@dataclass(frozen=True)
class Addresses:
    """The addresses of the tool on a server."""

    root: str

    @property
    def login(self) -> str:
        return f"{self.root}/lti/login"

    @property
    def launch(self) -> str:
        return f"{self.root}/lti/launch"

    @property
    def keys(self) -> str:
        return f"{self.root}/lti/jwks"

    @property
    def domain(self) -> str:
        """Return the host with its port, which Moodle compares with that of the launch."""
        return urlsplit(self.root).netloc


class _Configuration(msgspec.Struct):
    """The platform's OpenID configuration."""

    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: str | None = None
    product: dict[str, Any] = msgspec.field(
        default_factory=dict, name="https://purl.imsglobal.org/spec/lti-platform-configuration"
    )


class _Registered(msgspec.Struct):
    """The platform's reply to a registration."""

    client_id: str | int
    tool: dict[str, Any] = msgspec.field(default_factory=dict, name=_TOOL)


def register(configuration_url: str, token: str, addresses: Addresses) -> Platform:
    """Register kmquiz with the platform whose configuration is at this address, and return the registration.

    This fetches what its caller names and trusts the result, so it must stand behind a secret.
    """
    # Canvas wants the token on both calls.
    headers = {"accept": "application/json"} | ({"authorization": f"Bearer {token}"} if token else {})
    configuration = call("GET", require_safe(configuration_url), headers).read(_Configuration)
    if not _lies_under(configuration_url, configuration.issuer):
        raise InputError(f'this LMS calls itself "{configuration.issuer[:200]}", but its settings came from elsewhere.')
    urls = (configuration.authorization_endpoint, configuration.token_endpoint, configuration.jwks_uri)
    for url in (*urls, configuration.registration_endpoint):
        require_safe(url)
    is_canvas = configuration.product.get("product_family_code") == "canvas"
    description = _description(addresses, is_canvas)
    registered = call("POST", configuration.registration_endpoint, headers, json=description).read(_Registered)
    deployment = registered.tool.get("deployment_id")
    return Platform(
        configuration.issuer,
        str(registered.client_id),
        *urls,
        # Canvas names a bare host as its authorisation server, and documents the token address as the audience.
        token_audience="" if is_canvas else configuration.authorization_server or "",
        # Canvas makes one more deployment for each account or course that installs the tool.
        deployments=(str(deployment),) if deployment and not is_canvas else (),
    )


def _lies_under(url: str, issuer: str) -> bool:
    """Return whether an address is on the issuer's host and under its path, so that no LMS can pose as another."""
    path = urlsplit(url).path
    is_same_host = origin_of(url) == origin_of(issuer)
    return is_same_host and path.startswith(urlsplit(issuer).path.rstrip("/") + "/") and ".." not in path


def _description(addresses: Addresses, is_canvas: bool) -> dict[str, Any]:
    """Return the description of kmquiz that Dynamic Registration posts to the platform."""
    picker: dict[str, Any] = {"type": "LtiDeepLinkingRequest", "target_link_uri": addresses.launch, "label": "kmquiz"}
    tool: dict[str, Any] = {
        "domain": addresses.domain,
        "target_link_uri": addresses.launch,
        "description": _DESCRIPTION,
        "custom_parameters": CUSTOM,
        "claims": ["iss", "sub", "name", "email"],
        "messages": [picker],
    }
    if is_canvas:
        picker["placements"] = [f"https://canvas.instructure.com/lti/{place}" for place in _CANVAS_PICKERS]
        tool["https://canvas.instructure.com/lti/privacy_level"] = "public"
    return {
        "application_type": "web",
        "client_name": "kmquiz",
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "initiate_login_uri": addresses.login,
        "redirect_uris": [addresses.launch],
        "jwks_uri": addresses.keys,
        "token_endpoint_auth_method": "private_key_jwt",
        "scope": " ".join(SCOPES),
        _TOOL: tool,
    }


def canvas_settings(addresses: Addresses) -> dict[str, Any]:
    """Return the JSON that a Canvas administrator pastes into a new LTI key."""
    placements = [{"placement": place, "message_type": "LtiDeepLinkingRequest"} for place in _CANVAS_PICKERS]
    extension = {
        "platform": "canvas.instructure.com",
        "domain": addresses.domain,
        "privacy_level": "public",
        "settings": {"text": "kmquiz", "placements": placements},
    }
    return {
        "title": "kmquiz",
        "description": _DESCRIPTION,
        "oidc_initiation_url": addresses.login,
        "target_link_uri": addresses.launch,
        "public_jwk_url": addresses.keys,
        "scopes": list(SCOPES),
        "custom_fields": CUSTOM,
        "extensions": [extension],
    }
