"""Matchers on their way to the core, which runs the built-in ones itself."""

from __future__ import annotations

from webhooks_cc._bridge import run
from webhooks_cc._values import Callback
from webhooks_cc.models import Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Sequence
    from re import Pattern
    from typing import Any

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


class Conjunction:
    """`match_all` with functions among its parts. In a wait, the core runs the others first."""

    __slots__ = ("_parts", "builtin", "functions")

    def __init__(
        self, parts: Sequence[Matcher], builtin: BuiltinMatcher, functions: Sequence[Matcher]
    ) -> None:
        self._parts, self.builtin, self.functions = parts, builtin, functions

    def __call__(self, request: Request) -> object:
        return decide(self._parts, False, request)


def passes(verdict: object) -> bool:
    """A function is truthy, so a matcher that was left uncalled would pass everything."""
    if callable(verdict):
        raise TypeError("A match function returned a function; call that on the request")
    return bool(verdict)


def decide(tests: Sequence[Matcher], decisive: bool, request: Request) -> object:
    """Runs tests until one gives `decisive`. The result is awaitable only if a test's is."""

    async def resume(verdict: Awaitable[object], rest: Sequence[Matcher]) -> object:
        if passes(await verdict) is decisive:
            return decisive
        outcome: Any = decide(rest, decisive, request)
        return outcome if isinstance(outcome, bool) else await outcome

    for index, test in enumerate(tests):
        verdict: Any = test(request)
        if hasattr(verdict, "__await__"):
            return resume(verdict, tests[index + 1 :])
        if passes(verdict) is decisive:
            return decisive
    return not decisive


def functions_in(matcher: Matcher) -> Sequence[Matcher]:
    """The parts that the core cannot run, all of which must hold."""
    if not callable(matcher):
        raise TypeError(f"A matcher must be a function, but got a {type(matcher).__name__}")
    if isinstance(matcher, Conjunction):
        return matcher.functions
    return () if isinstance(matcher, BuiltinMatcher) else (matcher,)


def to_builtin(matcher: Matcher | None) -> BuiltinMatcher | None:
    if isinstance(matcher, Conjunction):
        return matcher.builtin
    return matcher if isinstance(matcher, BuiltinMatcher) else None


def to_predicate(matcher: Matcher | None) -> Callback | None:
    if matcher is None or isinstance(matcher, BuiltinMatcher):
        return None
    if isinstance(matcher, Conjunction):
        functions = matcher.functions
        return Callback(lambda request: decide(functions, False, request), Request, gives=passes)
    return Callback(matcher, Request, gives=passes)


def to_criterion(criterion: str | Pattern[str] | None) -> object:
    """A text as it is, or a compiled pattern as its source and flags."""
    if criterion is None or isinstance(criterion, str):
        return criterion
    import re

    if not isinstance(criterion, re.Pattern):
        raise TypeError(f"Expected a str or a pattern, but got a {type(criterion).__name__}")
    letters = {"m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}
    inline = "".join(f"(?{letter})" for letter, flag in letters.items() if criterion.flags & flag)
    return {"regex": inline + criterion.pattern, "ignore_case": bool(criterion.flags & re.I)}
