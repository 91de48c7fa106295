"""Bodies on their way out or being verified, and the answers to a send."""

from __future__ import annotations

from ._native import dumps
from ._values import RawBody, from_base64, to_wire
from .errors import WebhooksCCError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import timedelta
    from typing import Any

    from typing_extensions import Self


def to_body(body: object) -> RawBody | dict[str, object] | None:
    if isinstance(body, (bytes, bytearray, memoryview)):
        return RawBody("bytesAt", bytes(body))
    if not isinstance(body, str):
        return None if body is None else {"json": body}
    try:
        return RawBody("textAt", body.encode())
    except UnicodeEncodeError:
        return to_body(plain_body(body))


def to_headers(headers: Any) -> dict[str, str] | None:
    """Not every framework's headers are a `Mapping`, but all have `items`."""
    return None if headers is None else dict(headers.items())


def from_body(body: dict[str, str]) -> str | bytes:
    return body["text"] if "text" in body else from_base64(body["bytes"])


def plain_body(body: Any) -> str | bytes | None:
    """For the native module: a body in a form that it can borrow, unless it is parsed."""
    if isinstance(body, str):
        return body.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return bytes(body) if isinstance(body, (bytearray, memoryview)) else None


def parsed_body(body: Any) -> bytes:
    """For the native module: a parsed body as JSON, with all values of a form's repeated names."""
    if hasattr(body, "getlist"):
        body = {name: body.getlist(name) for name in body}
    try:
        return dumps(body, to_wire)
    except (TypeError, ValueError):
        return b"null"


class Headers(dict[str, str]):
    """An answer's headers. Names match in any case, and repeated values are joined with commas."""

    def __init__(self, values: dict[str, list[str]]) -> None:
        super().__init__((name, ", ".join(each)) for name, each in values.items())
        self._values = values

    def __getitem__(self, name: str) -> str:
        return super().__getitem__(name.lower())

    def __contains__(self, name: object) -> bool:
        return super().__contains__(str(name).lower())

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(name.lower(), default)

    def get_list(self, name: str) -> list[str]:
        """Each value of a repeated header, such as `set-cookie`."""
        return list(self._values.get(name.lower(), ()))


class Response:
    """What the receiver of a webhook answered, with the common members of `httpx.Response`."""

    def __init__(self, answer: dict[str, Any]) -> None:
        self.status_code: int = answer["status"]
        self.reason_phrase: str = answer["statusText"]
        self.url: str = answer["url"]
        self.headers = Headers(answer["headers"])
        self.content = from_base64(answer["body"])
        """The first 10 MiB of the body."""
        self.truncated: bool = answer["truncated"]
        """Whether there was more."""
        self._elapsed_ms: float = answer["elapsedMs"]

    @property
    def text(self) -> str:
        """The body as UTF-8; other bytes show as U+FFFD."""
        return self.content.decode(errors="replace")

    def json(self, **options: Any) -> Any:
        """The body parsed by `json.loads`."""
        from json import loads

        return loads(self.content, **options)

    def read(self) -> bytes:
        """The same as `content`."""
        return self.content

    @property
    def elapsed(self) -> timedelta:
        """The time from sending to the end of the body."""
        from datetime import timedelta

        return timedelta(milliseconds=self._elapsed_ms)

    @property
    def is_success(self) -> bool:
        """Whether the status is 2xx."""
        return self.status_code // 100 == 2

    @property
    def is_redirect(self) -> bool:
        """Whether the status is 3xx."""
        return self.status_code // 100 == 3

    @property
    def is_client_error(self) -> bool:
        """Whether the status is 4xx."""
        return self.status_code // 100 == 4

    @property
    def is_server_error(self) -> bool:
        """Whether the status is 5xx."""
        return self.status_code // 100 == 5

    @property
    def is_error(self) -> bool:
        """Whether the status is 4xx or 5xx."""
        return self.is_client_error or self.is_server_error

    def raise_for_status(self) -> Self:
        """Raises `WebhooksCCError` unless the status is 2xx."""
        if not self.is_success:
            message = f"The receiver answered {self.status_code} {self.reason_phrase}"
            raise WebhooksCCError(self.status_code, message)
        return self

    def __repr__(self) -> str:
        return f"<Response [{self.status_code} {self.reason_phrase}]>"


def from_response(answer: dict[str, Any]) -> Response:
    return Response(answer)
