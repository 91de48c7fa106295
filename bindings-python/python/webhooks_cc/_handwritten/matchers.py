"""Tests on a capture, for waits or for calling directly. Any function of a request is one too."""

from __future__ import annotations

from webhooks_cc._matching import BuiltinMatcher, Conjunction, decide, functions_in, to_builtin
from webhooks_cc._types import Matcher

__all__ = ["Matcher", "match_all", "match_any"]


def match_all(first: Matcher, *rest: Matcher) -> Matcher:
    """Matches when every matcher does. A function runs only if those before it matched."""
    parts = (first, *rest)
    builtin = BuiltinMatcher(
        {"type": "all", "matchers": list(filter(None, map(to_builtin, parts)))}
    )
    functions = [function for part in parts for function in functions_in(part)]
    return Conjunction(parts, builtin, functions) if functions else builtin


def match_any(first: Matcher, *rest: Matcher) -> Matcher:
    """Matches when at least one matcher does."""
    parts = (first, *rest)
    if any(map(functions_in, parts)):
        return lambda request: decide(parts, True, request)
    return BuiltinMatcher({"type": "any", "matchers": parts})
