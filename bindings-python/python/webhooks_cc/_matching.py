"""Matchers on their way to the core, which runs the built-in ones itself."""

from __future__ import annotations

from webhooks_cc._bridge import run
from webhooks_cc._values import Callback
from webhooks_cc.models import Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from webhooks_cc._types import Matcher


class BuiltinMatcher:
    """A matcher that the core runs, so that a timeout can say which part a capture failed."""

    __slots__ = ("_spec",)

    def __init__(self, spec: object) -> None:
        self._spec = spec

    def __call__(self, request: Request) -> bool:
        return run("waits.matches", self, request)

    def _to_wire(self) -> object:
        return self._spec

    def __repr__(self) -> str:
        return f"Matcher({run('waits.describeMatcher', self)})"


def from_builtin(spec: object) -> BuiltinMatcher:
    return BuiltinMatcher(spec)


def to_builtin(matcher: Matcher | None) -> BuiltinMatcher | None:
    return matcher if isinstance(matcher, BuiltinMatcher) else None


def to_predicate(matcher: Matcher | None) -> Callback | None:
    if matcher is None or isinstance(matcher, BuiltinMatcher):
        return None
    return Callback(matcher, Request, gives=bool)
