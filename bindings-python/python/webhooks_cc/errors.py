"""The exceptions. Those about a call to the service derive from `WebhooksCCError`."""

from __future__ import annotations

import builtins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from webhooks_cc.models import NearMiss, Request

__all__ = [
    "AgentAuthError",
    "InvalidInputError",
    "NetworkError",
    "NotFoundError",
    "PowError",
    "RateLimitError",
    "SandboxError",
    "TimeoutError",
    "UnauthorizedError",
    "WebhookVerificationError",
    "WebhooksCCError",
]


class _Error(Exception):
    message: str = ""
    """What happened, and the next step if one is known."""
    code: str | None = None
    """The code to branch on, such as `invalid_grant`."""
    hint: str | None = None
    """The next step alone."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message

    def __reduce__(self) -> tuple[object, ...]:
        return _rebuild, (type(self), self.args, vars(self))


class WebhooksCCError(_Error):
    """A call failed."""

    status_code: int = 0
    """The HTTP status, or 0 when no server answered."""
    retry_after: int | None = None
    """The pause that the server asked for, in seconds."""
    description: str | None = None
    """The server's own words about the code."""
    details: dict[str, Any]
    """The rest of what is known. It can hold a claim token, so it is never printed."""

    def __init__(self, status_code: int, message: str) -> None:
        super().__init__(message)
        self.status_code = status_code
        self.details = {}

    @property
    def status(self) -> int:
        """The same as `status_code`."""
        return self.status_code


class UnauthorizedError(WebhooksCCError):
    """The credential was refused, or no token could be had."""

    def __init__(self, message: str = "The API key is missing or invalid") -> None:
        super().__init__(401, message)


class NotFoundError(WebhooksCCError):
    """The resource does not exist, or is someone else's."""

    def __init__(self, message: str = "Not found") -> None:
        super().__init__(404, message)


class RateLimitError(WebhooksCCError):
    """The server asked for a pause. `limit`, `remaining` and `reset` come only together."""

    limit: int | None = None
    remaining: int | None = None
    reset: int | None = None

    def __init__(
        self,
        retry_after: int | None = None,
        *,
        limit: int | None = None,
        remaining: int | None = None,
        reset: int | None = None,
    ) -> None:
        pause = "" if retry_after is None else f", retry after {retry_after}s"
        super().__init__(429, f"Rate limited{pause}")
        self.retry_after = retry_after
        self.limit, self.remaining, self.reset = limit, remaining, reset


class TimeoutError(WebhooksCCError, builtins.TimeoutError):
    """A call or a wait ran out of time."""

    timeout_ms: float = 0
    """The time that was allowed."""

    def __init__(self, timeout_ms: float, message: str | None = None) -> None:
        super().__init__(0, message or f"Request timed out after {timeout_ms:.0f}ms")
        self.timeout_ms = timeout_ms

    @property
    def arrived(self) -> int:
        """How many captures a wait saw, matching or not."""
        return self.details.get("arrived", 0)

    @property
    def nearest_misses(self) -> list[NearMiss]:
        """The captures that came closest to matching, each with the condition that it failed."""
        from webhooks_cc.models import NearMiss

        return [NearMiss.from_dict(miss) for miss in self.details.get("nearestMisses", [])]

    @property
    def partial_results(self) -> list[Request]:
        """The captures that did match, when a wait wanted more."""
        from webhooks_cc.models import Request

        return [Request.from_dict(found) for found in self.details.get("partialResults", [])]


class NetworkError(WebhooksCCError, ConnectionError):
    """The server could not be reached, or the connection broke."""


class AgentAuthError(WebhooksCCError):
    """A step of registration, claim or token exchange was refused."""


class SandboxError(WebhooksCCError):
    """A sandbox call was refused."""


class _NoClaimError(SandboxError, RuntimeError):
    """`wait_for_claim` came before `claim`."""


class InvalidInputError(_Error, ValueError):
    """An argument was refused before anything was sent, or there is no credential to use."""


class _ParsedBodyError(InvalidInputError, TypeError):
    """A signature was to be checked against a body that is no longer its bytes."""


class _CertificateError(NetworkError, RuntimeError):
    """PayPal's certificate could not be fetched."""


class _RequestAssertionError(_Error, AssertionError):
    """A capture is not what `assert_request` expected."""


class PowError(_Error, ValueError):
    """A proof-of-work challenge is unacceptable."""


class WebhookVerificationError(_Error):
    """A signed delivery does not verify."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


_CLASS_OF_KIND: dict[str, type[_Error]] = {
    "agent_auth": AgentAuthError,
    "invalid_input": InvalidInputError,
    "network": NetworkError,
    "not_connected": InvalidInputError,
    "not_found": NotFoundError,
    "pow": PowError,
    "rate_limited": RateLimitError,
    "sandbox": SandboxError,
    "timeout": TimeoutError,
    "unauthorized": UnauthorizedError,
    "verification": WebhookVerificationError,
}

_CLASS_OF_CODE: dict[str, type[_Error]] = {
    "assertion_failed": _RequestAssertionError,
    "certificate_unavailable": _CertificateError,
    "no_claim": _NoClaimError,
    "parsed_body": _ParsedBodyError,
}


def _rebuild(cls: type[_Error], args: tuple[object, ...], attributes: dict[str, Any]) -> _Error:
    error = cls.__new__(cls)
    error.args = args
    vars(error).update(attributes)
    return error


def _from_record(record: dict[str, Any]) -> _Error:
    """The exception for the core's error record. The native module calls this."""
    cls = _CLASS_OF_KIND.get(record["kind"], WebhooksCCError)
    cls = _CLASS_OF_CODE.get(record["code"], cls)
    message = " — ".join(filter(None, (record["message"], record["hint"])))
    pause = record["retryAfterMs"]
    attributes = {
        "message": message,
        "code": record["code"],
        "hint": record["hint"],
        "status_code": record["status"] or 0,
        "retry_after": None if pause is None else -(-pause // 1000),
        "description": record["description"],
        "details": record["details"],
        "timeout_ms": record["timeoutMs"] or 0,
        **(record["rateLimit"] or {}),
    }
    return _rebuild(cls, (message,), attributes)
