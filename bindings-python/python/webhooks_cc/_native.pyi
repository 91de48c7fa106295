from collections.abc import Callable, Sequence
from typing import Any, TypeVar, final

from typing_extensions import Self

__all__ = [
    "VERSION",
    "Call",
    "Field",
    "Handle",
    "Json",
    "Keys",
    "Mailbox",
    "Question",
    "build",
    "check",
    "dumps",
    "forwarded",
    "paypal_message",
    "run",
    "verify",
    "whk",
]

VERSION: str

@final
class Handle:
    @property
    def path(self) -> str: ...

@final
class Json:
    def __new__(cls, json: bytes) -> Self: ...
    def read(self, kind: object) -> Any: ...

@final
class Field:
    def __new__(
        cls, key: str, kind: object, missing: Callable[[Any], object] | None, secret: bool
    ) -> Self: ...
    def __get__(self, model: object, owner: type | None = None, /) -> Any: ...
    @property
    def key(self) -> str: ...
    @property
    def secret(self) -> bool: ...

@final
class Question:
    @property
    def callback(self) -> int: ...
    @property
    def argument(self) -> Json: ...
    def answer(self, json: bytes) -> None: ...
    def fail(self, cause: str) -> None: ...

@final
class Mailbox:
    @staticmethod
    def open() -> tuple[Mailbox, int]: ...
    def take(self) -> list[int]: ...

@final
class Call:
    def __new__(
        cls,
        path: str,
        arguments: tuple[list[Handle], bytes, bytes],
        mailbox: Mailbox | None = None,
        token: int = 0,
    ) -> Self: ...
    def wait(self) -> Question | Json | Handle: ...
    def poll(self) -> Question | Json | Handle | None: ...
    def cancel(self) -> None: ...
    def stop(self) -> None: ...

def run(path: str, arguments: tuple[list[Handle], bytes, bytes]) -> Json | Handle: ...
def dumps(value: object, convert: Callable[[Any], object]) -> bytes: ...

_Model = TypeVar("_Model")

@final
class Keys:
    def __new__(cls, provider: str, keys: Sequence[object], tolerance: float | None) -> Self: ...
    def verify(self, request: tuple[object, ...]) -> bool: ...
    def check(self, request: tuple[object, ...]) -> Json: ...

def verify(
    provider: str, secret: object, public_key: object, request: tuple[object, ...]
) -> bool: ...
def check(
    provider: str, secret: object, public_key: object, request: tuple[object, ...]
) -> Json: ...
def forwarded(kind: str, secret: object, request: tuple[object, ...]) -> str: ...
def paypal_message(body: object, id: str, time: str, webhook_id: str) -> str: ...
def build(
    model: type[_Model],
    url: str,
    checks_url: bool,
    names: tuple[str | None, ...],
    timestamp: object,
    body: object,
    headers: object,
    overrides: object,
    to_wire: Callable[[Any], object],
) -> _Model: ...
def whk(arguments: list[str]) -> int: ...
