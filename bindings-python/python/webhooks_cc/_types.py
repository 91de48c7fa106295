"""Type aliases. Generated modules import this only for type checkers."""

from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from webhooks_cc.models import Request

Duration: TypeAlias = float | str | timedelta
"""Milliseconds, text such as `"30s"`, or a `timedelta`."""

Matcher: TypeAlias = Callable[["Request"], object]
"""A built-in matcher, or any function that tells whether a capture is wanted."""
