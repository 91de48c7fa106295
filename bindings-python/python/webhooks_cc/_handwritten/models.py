from __future__ import annotations

from webhooks_cc._sending import Response
from webhooks_cc._values import from_base64, given

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime
    from typing import Any

    from webhooks_cc.models import SignatureCheck

__all__ = ["Response"]

# pytest would print the arguments of these frames, secrets among them.
__tracebackhide__ = True


class RequestMixin:
    __slots__ = ()

    def header(self: Any, name: str) -> str | None:
        """The value of a header, whatever the case of its name."""
        wanted = name.lower()
        return next((value for key, value in self.headers.items() if key.lower() == wanted), None)

    def json(self: Any) -> Any:
        """The body parsed as JSON, or `None` if it is not JSON."""
        import json

        try:
            return json.loads((self.body or "").removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            return None

    @property
    def body_bytes(self: Any) -> bytes:
        """The body exactly as it was sent."""
        return from_base64(self.body_raw) if self.body_raw else (self.body or "").encode()

    @property
    def is_email(self: Any) -> bool:
        """Whether this is a mail."""
        from webhooks_cc._bridge import run

        is_email: bool = run("requests.isEmail", self)
        return is_email

    def verify(
        self: Any,
        provider: str,
        secret: str | None = None,
        *,
        public_key: str | None = None,
        url: str | None = None,
        signature_header: str | None = None,
        certificate: str | None = None,
        now: float | datetime | None = None,
        tolerance_seconds: float | None = None,
        ignore_age: bool = False,
    ) -> SignatureCheck:
        """Checks the signature as it stood when the request arrived. True only if it is valid.

        The arguments are those of `verify_signature`. `signature_header` is for the provider
        `generic-hmac`, and `certificate` is PayPal's, in PEM, to use instead of downloading it.
        """
        from webhooks_cc._bridge import call
        from webhooks_cc.models import SignatureCheck

        options: dict[str, object] = {
            "provider": provider,
            "secret": secret,
            "publicKey": public_key,
            "url": url,
            "signatureHeader": signature_header,
            "certificate": certificate,
            "now": now,
            "toleranceSeconds": tolerance_seconds,
            "ignoreAge": ignore_age,
        }
        return call("verify.verifyCaptured", self, given(options), into=SignatureCheck)

    def _shown_headers(self: Any) -> object:
        from webhooks_cc._bridge import run

        return run("requests.shownHeaders", {key: str(text) for key, text in self.headers.items()})

    def _missing_id(self: Any) -> str:
        return str(self.raw.get("_id", ""))


class SignatureCheckMixin:
    __slots__ = ()

    def __bool__(self: Any) -> bool:
        return self.valid


class AssertRequestResultMixin:
    __slots__ = ()

    def __bool__(self: Any) -> bool:
        return self.pass_


class BuiltRequestMixin:
    __slots__ = ()

    def __repr__(self: Any) -> str:
        # GitLab and Telegram send the secret itself as a header.
        return (
            f"BuiltRequest(method={self.method!r}, url={self.url!r}, headers={list(self.headers)})"
        )


class EndpointMixin:
    __slots__ = ()

    def _missing_fromTeams(self: Any) -> list[Any]:  # noqa: N802
        return [self.from_team] if self.from_team else []


class EmailAddressMixin:
    __slots__ = ()

    def __str__(self: Any) -> str:
        if self.name and self.address:
            return f"{self.name} <{self.address}>"
        return self.address or self.name or ""
