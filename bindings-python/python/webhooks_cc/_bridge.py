"""Calls into the core that block. `aio/_bridge.py` has those that are awaited."""

from __future__ import annotations

import sys
from itertools import count

from . import _native
from ._values import Callback, RawBody, to_wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, NoReturn

_callback_keys = count(1)

# pytest would print the arguments of these frames, secrets among them.
__tracebackhide__ = True


class Object:
    """An object of the core, with the user's functions that it may ask for."""

    _handle: _native.Handle
    _callbacks: dict[int, Callback]
    _shown: ClassVar[tuple[str, ...]] = ()

    def _become(self, other: Object) -> None:
        self._handle, self._callbacks = other._handle, other._callbacks

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._shown)
        return f"{type(self).__name__}({shown})"

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"A {type(self).__name__} cannot be pickled; make one in each process")

    def __deepcopy__(self, _: object) -> Object:
        return self

    def __copy__(self) -> Object:
        return self


class Namespace(Object):
    """A group of an object's methods, such as `client.endpoints`."""

    def __init__(self, owner: Object) -> None:
        self._become(owner)


if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property:  # noqa: N801
        """`functools.cached_property`, without its import time."""

        def __init__(self, make):
            self._make, self.__doc__ = make, make.__doc__

        def __get__(self, owner, _=None):
            if owner is None:
                return self
            return vars(owner).setdefault(self._make.__name__, self._make(owner))


class Exchange:
    """One call's arguments on the way in, its questions, and its result on the way out."""

    __slots__ = ("attached", "callbacks", "failure", "input")

    def __init__(self, arguments: tuple[object, ...]) -> None:
        handles: list[_native.Handle] = []
        self.callbacks: dict[int, Callback] = {}
        self.failure: Exception | None = None
        self.attached = b""
        values = []
        for argument in arguments:
            if isinstance(argument, Object):
                handles.append(argument._handle)
                self.callbacks.update(argument._callbacks)
            else:
                values.append(argument)
        json = _native.dumps(values, self._convert)
        self.input = handles, json, self.attached

    def _convert(self, value: object) -> object:
        if isinstance(value, RawBody):
            start = len(self.attached)
            self.attached += value.data
            return {value.form: (start, len(self.attached))}
        if not isinstance(value, Callback):
            return to_wire(value)
        key = next(_callback_keys)
        self.callbacks[key] = value
        return key

    def ask(self, question: _native.Question) -> Any:
        asked = self.callbacks[question.callback]
        argument = question.argument.read(asked.takes)
        return asked.function() if argument is None else asked.function(argument)

    def answer(self, question: _native.Question, result: object) -> None:
        question.answer(_native.dumps(self.callbacks[question.callback].gives(result), to_wire))

    def fail(self, question: _native.Question, failure: Exception) -> None:
        self.failure = failure
        question.fail(f"{type(failure).__name__}: {failure}")

    def explain(self, error: BaseException) -> BaseException:
        """The exception to raise: a function's own, if that is what ended the call."""
        if self.failure is not None:
            if getattr(error, "code", None) == "callback_failed":
                return self.failure
            if getattr(error, "status_code", None) == 401:
                error.__cause__ = self.failure
        return error

    def result(self, output: _native.Json | _native.Handle, kind: object) -> Any:
        if isinstance(output, _native.Json):
            return output.read(kind)
        cls = self.class_named(*output.path.split("."))
        wrapper = cls.__new__(cls)
        wrapper._handle, wrapper._callbacks = output, self.callbacks
        return wrapper

    def class_named(self, module: str, name: str) -> type[Object]:
        __import__(f"webhooks_cc.{module}")
        cls: type[Object] = getattr(sys.modules[f"webhooks_cc.{module}"], name)
        return cls


def run(path: str, *arguments: object, into: object = None) -> Any:
    """Runs an operation that does not wait. `into` is the kind of its result."""
    exchange = Exchange(arguments)
    return exchange.result(_native.run(path, exchange.input), into)


def call(path: str, *arguments: object, into: object = None) -> Any:
    """Runs an operation that waits. The GIL is free meanwhile, and Ctrl-C stops the work."""
    exchange = Exchange(arguments)
    running = _native.Call(path, exchange.input)
    try:
        while isinstance(event := running.wait(), _native.Question):
            try:
                answer = exchange.ask(event)
                if hasattr(answer, "__await__"):
                    _refuse_awaitable(answer)
                exchange.answer(event, answer)
            except Exception as failure:
                exchange.fail(event, failure)
    except BaseException as error:
        running.stop()
        if (explained := exchange.explain(error)) is error:
            raise
    else:
        return exchange.result(event, into)
    raise explained


def _refuse_awaitable(answer: Any) -> NoReturn:
    if hasattr(answer, "close"):
        answer.close()
    raise TypeError("An async function needs an async client, such as AsyncWebhooksCC")
