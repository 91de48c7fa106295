from __future__ import annotations

from webhooks_cc._values import from_base64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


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
            return json.loads(self.body or "")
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

    def _missing_id(self: Any) -> str:
        return str(self.raw.get("_id", ""))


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
