"""Building the requests that providers send, from their sample payloads or a body of your own."""

from __future__ import annotations

from webhooks_cc._native import build as _build
from webhooks_cc._values import to_wire
from webhooks_cc.models import BuiltRequest, TemplateProviderInfo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from datetime import datetime
    from typing import Any

__all__ = ["TemplateProviderInfo", "build_request", "build_template_request"]

# pytest would print the arguments of these frames, secrets among them.
__tracebackhide__ = True


def build_request(
    url: str,
    *,
    provider: str | None = None,
    secret: str | None = None,
    body: Any = None,
    headers: Mapping[str, str] | None = None,
    method: str | None = None,
    template: str | None = None,
    event: str | None = None,
    timestamp: float | datetime | None = None,
    message_id: str | None = None,
    private_key: str | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> BuiltRequest:
    """Builds a request, signed if a provider is named, without sending it. It needs no client.

    Args:
        provider: The id of the provider to imitate, such as `stripe`.
        secret: The secret to sign with; for PayPal, the webhook id.
        body: Text or bytes, sent unchanged, or any other value, sent as JSON. With a provider,
            the default is the template's sample payload.
        headers: They replace built ones of the same name, and do not affect the signature.
        method: The default is POST.
        template: Which of the provider's samples to start from. The default is the one for
            `event`, or else its first.
        event: The name of the event, where it should differ from the template's.
        timestamp: The time to sign, in seconds since the epoch. The default is now.
        message_id: For providers that sign one. The default is random.
        private_key: A test key, with which Discord, SendGrid and PayPal are really signed.
        overrides: Fields to change in the sample, by path, such as `data.object.amount`.
    """
    names = provider, secret, private_key, method, template, event, message_id
    return _build(BuiltRequest, url, True, names, timestamp, body, headers, overrides, to_wire)


def build_template_request(
    url: str,
    *,
    provider: str,
    secret: str | None = None,
    body: Any = None,
    headers: Mapping[str, str] | None = None,
    method: str | None = None,
    template: str | None = None,
    event: str | None = None,
    timestamp: float | datetime | None = None,
    message_id: str | None = None,
    private_key: str | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> BuiltRequest:
    """Like `build_request`, but `url` may be anything, such as a path for a test client."""
    names = provider, secret, private_key, method, template, event, message_id
    return _build(BuiltRequest, url, False, names, timestamp, body, headers, overrides, to_wire)
