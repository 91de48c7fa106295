from __future__ import annotations

from webhooks_cc import _native
from webhooks_cc._native import verify as _verify
from webhooks_cc.models import RelayedRequestInfo, SignatureCheck

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from datetime import datetime
    from typing import Any, Protocol, TypeAlias

    class _HasItems(Protocol):
        def items(self) -> Iterable[tuple[Any, Any]]: ...

    BodyInput: TypeAlias = str | bytes | bytearray | memoryview | Mapping[str, Any] | None
    """The raw body. Only Twilio's may also be its parsed form."""
    HeadersInput: TypeAlias = _HasItems | Iterable[tuple[Any, Any]] | None
    """A dict, the headers of Starlette, Flask, Django, httpx or `http.server`, or pairs."""
    CertificateFetcher: TypeAlias = Callable[[str], str | bytes]
    """Gives the PEM at one of PayPal's URLs. What it returns is trusted."""
else:
    BodyInput = HeadersInput = CertificateFetcher = object

__all__ = [
    "BodyInput",
    "CertificateFetcher",
    "HeadersInput",
    "RelayedRequestInfo",
    "Verifier",
    "build_paypal_transmission_message",
    "check_signature",
    "verify_forwarded_email",
    "verify_forwarded_json",
    "verify_forwarded_request",
    "verify_relayed_request",
    "verify_signature",
]

# pytest would print the arguments of these frames, secrets among them.
__tracebackhide__ = True


def verify_signature(
    provider: str,
    *,
    body: BodyInput,
    headers: HeadersInput,
    secret: str | None = None,
    public_key: str | None = None,
    url: str | None = None,
    method: str | None = None,
    now: float | datetime | None = None,
    tolerance_seconds: float | None = None,
    ignore_age: bool = False,
    fetch_certificate: CertificateFetcher | None = None,
) -> bool:
    """Whether a request carries a fresh, genuine signature of `provider`.

    Nothing that a sender writes raises. A mistake in the arguments raises `ValueError`, and a
    PayPal certificate that cannot be fetched `RuntimeError`.

    Args:
        body: The exact bytes or text that arrived, before any parsing.
        secret: The signing secret; for PayPal, the webhook id.
        public_key: The key for Discord and SendGrid.
        url: The URL that the provider called, for Twilio, Square and HubSpot.
        method: The HTTP method, for HubSpot. The default is POST.
        now: The moment to measure age from, in epoch milliseconds. The default is the clock.
        tolerance_seconds: How far a signed timestamp may be from `now`. `None` means 300.
        ignore_age: Accept a signature of any age, and so a replayed request too.
        fetch_certificate: Replaces the download of PayPal's certificate.
    """
    request = body, headers, url, method, now, tolerance_seconds, ignore_age, fetch_certificate
    return _verify(provider, secret, public_key, request)


def check_signature(
    provider: str,
    *,
    body: BodyInput,
    headers: HeadersInput,
    secret: str | None = None,
    public_key: str | None = None,
    url: str | None = None,
    method: str | None = None,
    now: float | datetime | None = None,
    tolerance_seconds: float | None = None,
    ignore_age: bool = False,
    fetch_certificate: CertificateFetcher | None = None,
) -> SignatureCheck:
    """Like `verify_signature`, but says why a request fails. The result is true only if valid."""
    request = body, headers, url, method, now, tolerance_seconds, ignore_age, fetch_certificate
    return _native.check(provider, secret, public_key, request).read(SignatureCheck)


class Verifier:
    """Verifies many requests with keys that are decoded once. Threads can share it.

    `secret` and `public_key` take one key or several. Any one is enough, so an old and a new
    secret can overlap during a rotation. The other arguments are those of `verify_signature`.
    """

    __slots__ = ("_fetch", "_ignore_age", "_keys", "_tolerance", "provider")

    def __init__(
        self,
        provider: str,
        secret: str | Iterable[str] | None = None,
        *,
        public_key: str | Iterable[str] | None = None,
        tolerance_seconds: float | None = None,
        ignore_age: bool = False,
        fetch_certificate: CertificateFetcher | None = None,
    ) -> None:
        given = public_key if secret is None else secret
        keys = [given] if given is None or isinstance(given, (str, bytes)) else list(given)
        self.provider = provider
        self._keys = _native.Keys(provider, keys, tolerance_seconds)
        self._tolerance, self._ignore_age = tolerance_seconds, ignore_age
        self._fetch = fetch_certificate

    def verify(
        self,
        body: BodyInput,
        headers: HeadersInput,
        *,
        url: str | None = None,
        method: str | None = None,
        now: float | datetime | None = None,
    ) -> bool:
        """Whether a request carries a fresh signature made with one of the keys."""
        request = body, headers, url, method, now, self._tolerance, self._ignore_age, self._fetch
        return self._keys.verify(request)

    def check(
        self,
        body: BodyInput,
        headers: HeadersInput,
        *,
        url: str | None = None,
        method: str | None = None,
        now: float | datetime | None = None,
    ) -> SignatureCheck:
        """Like `verify`, but says why a request fails."""
        request = body, headers, url, method, now, self._tolerance, self._ignore_age, self._fetch
        return self._keys.check(request).read(SignatureCheck)

    def __repr__(self) -> str:
        return f"Verifier({self.provider!r})"


def _forwarded(kind: str, secret: str, body: BodyInput, headers: HeadersInput, *age: Any) -> Any:
    from json import loads

    return loads(_native.forwarded(kind, secret, (body, headers, None, None, *age, None)))


def verify_forwarded_email(
    body: BodyInput,
    headers: HeadersInput,
    secret: str,
    *,
    tolerance_seconds: float | None = None,
    now: float | datetime | None = None,
    ignore_age: bool = False,
) -> dict[str, Any]:
    """Verifies an email that webhooks.cc forwarded, and returns its `email.received` event.

    A delivery that fails raises `WebhookVerificationError`, whose `code` is `missing_headers`,
    `timestamp_out_of_range`, `invalid_signature` or `invalid_payload`.
    """
    return _forwarded("email", secret, body, headers, now, tolerance_seconds, ignore_age)


def verify_forwarded_request(
    body: BodyInput,
    headers: HeadersInput,
    secret: str,
    *,
    tolerance_seconds: float | None = None,
    now: float | datetime | None = None,
    ignore_age: bool = False,
) -> dict[str, Any]:
    """Like `verify_forwarded_email`, for a `request.received` event."""
    return _forwarded("request", secret, body, headers, now, tolerance_seconds, ignore_age)


def verify_forwarded_json(
    body: BodyInput,
    headers: HeadersInput,
    secret: str,
    *,
    tolerance_seconds: float | None = None,
    now: float | datetime | None = None,
    ignore_age: bool = False,
) -> Any:
    """Like `verify_forwarded_email`, for any JSON."""
    return _forwarded("json", secret, body, headers, now, tolerance_seconds, ignore_age)


def verify_relayed_request(
    body: BodyInput, headers: HeadersInput, secret: str
) -> RelayedRequestInfo:
    """Verifies a request forwarded as received. Retries keep its time, so any age passes."""
    info = _forwarded("relayed", secret, body, headers, None, None, False)
    return RelayedRequestInfo.from_dict(info)


def build_paypal_transmission_message(
    body: BodyInput, transmission_id: str, transmission_time: str, webhook_id: str
) -> str:
    """The text that PayPal signs for one delivery."""
    return _native.paypal_message(body, transmission_id, transmission_time, webhook_id)
