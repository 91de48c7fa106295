"""Python values to and from the JSON that the core speaks.

Modules that are slow to import are imported only by the values that need them.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from datetime import datetime
    from typing import Any


class _Marker:
    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return self._name

    def _to_wire(self) -> None:
        return None


UNSET: Any = _Marker("UNSET")
"""The default of an argument for which `None` means "clear this setting"."""

_NULL = _Marker("null")


class Callback:
    """A function of the user's.

    `takes` is the kind (see `_model.py`) of its one argument, and `gives` converts its result.
    """

    __slots__ = ("function", "gives", "takes")

    def __init__(
        self, function: Callable[..., object], takes: object, gives: Callable[[Any], object]
    ) -> None:
        if not callable(function):
            raise TypeError(f"Expected a function, but got a {type(function).__name__}")
        self.function, self.takes, self.gives = function, takes, gives


class RawBody:
    """A body that travels beside the JSON. `form` is `textAt` or `bytesAt`."""

    __slots__ = ("data", "form")

    def __init__(self, form: str, data: bytes) -> None:
        self.form, self.data = form, data


def callback(function: Callable[..., object] | None, takes: object = None) -> Callback | None:
    """A function whose result the core needs."""
    return None if function is None else Callback(function, takes, lambda result: result)


def observer(function: Callable[..., object] | None, takes: object = None) -> Callback | None:
    """A function whose result is ignored."""
    return None if function is None else Callback(function, takes, lambda _: None)


def given(options: Mapping[str, object]) -> dict[str, object]:
    """The options that the caller set; the core has the defaults."""
    return {key: value for key, value in options.items() if value is not None}


def clearable(value: object) -> object:
    """An option of an update: `UNSET` leaves the setting, and `None` clears it."""
    # No setting is binary, and bytes would travel as base64.
    if isinstance(value, (bytes, bytearray)):
        text = value.decode(errors="replace")
        if text.encode() != value:
            raise ValueError("A setting that is given as bytes must be UTF-8 text")
        return text
    return None if value is UNSET else _NULL if value is None else value


def refuse_http_client(http_client: object) -> None:
    if http_client is not None:
        raise ValueError(
            "http_client is not supported, because this SDK does not use httpx. "
            "Pass proxy= for a proxy and ca_file= for a private certificate authority"
        )


def to_wire(value: Any) -> object:
    """Replaces a value that JSON has no form for."""
    if hasattr(value, "_to_wire"):
        return value._to_wire()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, (bytes, bytearray, memoryview)):
        from binascii import b2a_base64

        return b2a_base64(value, newline=False).decode()

    from collections.abc import Mapping, Sequence, Set
    from datetime import datetime, timedelta

    if isinstance(value, timedelta):
        return value / timedelta(milliseconds=1)
    if isinstance(value, datetime):
        return round(value.timestamp() * 1000)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (Sequence, Set)):
        return list(value)
    raise TypeError(f"A value of type {type(value).__name__} cannot be sent as JSON")


def to_iso_time(value: Any) -> object:
    """A `datetime` as ISO text. Any other value is left for the core to judge."""
    if not hasattr(value, "astimezone"):
        return value
    return value.astimezone().isoformat(timespec="milliseconds")


def from_iso_time(text: str) -> datetime:
    from datetime import datetime

    return datetime.fromisoformat(text.replace("Z", "+00:00"))


def from_base64(text: str) -> bytes:
    from binascii import a2b_base64

    return a2b_base64(text)


def to_tuple(items: list[Any]) -> tuple[Any, ...]:
    return tuple(items)
