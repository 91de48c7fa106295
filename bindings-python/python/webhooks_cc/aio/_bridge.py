"""Calls into the core that are awaited on an asyncio event loop."""

from __future__ import annotations

import asyncio
import socket
from itertools import count
from typing import TYPE_CHECKING, Any, Generic, TypeVar
from weakref import WeakValueDictionary, finalize

import webhooks_cc
from webhooks_cc import _bridge, _native

if TYPE_CHECKING:
    from typing_extensions import Self

_Item = TypeVar("_Item")
_tokens = count(1)

# pytest would print the arguments of these frames, secrets among them.
__tracebackhide__ = True


class _Waker:
    """Wakes the tasks of one event loop when their calls have news."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.mailbox, descriptor = _native.Mailbox.open()
        self._loop = loop
        self._sleepers: dict[int, asyncio.Future[None]] = {}
        self._listener: asyncio.Task[None] | None = None
        self._bell = socket.socket(fileno=descriptor)
        self._bell.setblocking(False)
        # In a cycle the socket might be collected before a `__del__` here ran, and would warn.
        finalize(self, self._bell.close)
        try:
            loop.add_reader(self._bell, self._on_readable)
            self._is_watched = True
        except NotImplementedError:
            self._is_watched = False

    async def sleep(self, token: int) -> None:
        """Returns when the call with this token may have an event."""
        self._sleepers[token] = sleeper = self._loop.create_future()
        if not self._is_watched and (self._listener is None or self._listener.done()):
            self._listener = self._loop.create_task(self._listen())
        try:
            await sleeper
        finally:
            self._sleepers.pop(token, None)

    def _on_readable(self) -> None:
        self._bell.recv(4096)
        self._wake()

    async def _listen(self) -> None:
        """For loops that cannot watch a descriptor, such as the default one on Windows."""
        while self._sleepers:
            await self._loop.sock_recv(self._bell, 4096)
            self._wake()

    def _wake(self) -> None:
        for token in self.mailbox.take():
            sleeper = self._sleepers.pop(token, None)
            if sleeper is not None and not sleeper.done():
                sleeper.set_result(None)


# A loop holds its waker as a reader, so the sockets close when the loop does.
_wakers: WeakValueDictionary[asyncio.AbstractEventLoop, _Waker] = WeakValueDictionary()


class _Exchange(_bridge.Exchange):
    __slots__ = ()

    def class_named(self, module: str, name: str) -> type[_bridge.Object]:
        return getattr(webhooks_cc, f"Async{name}", None) or super().class_named(module, name)


def run(path: str, *arguments: object, into: object = None) -> Any:
    """Runs an operation that does not wait. An object that it returns is the awaited twin."""
    exchange = _Exchange(arguments)
    return exchange.result(_native.run(path, exchange.input), into)


class _Running:
    """A call that has started."""

    def __init__(self, path: str, arguments: tuple[object, ...]) -> None:
        loop = asyncio.get_running_loop()
        self._waker = waker = _wakers.get(loop) or _wakers.setdefault(loop, _Waker(loop))
        self._exchange = exchange = _Exchange(arguments)
        self._token = next(_tokens)
        self._call = _native.Call(path, exchange.input, waker.mailbox, self._token)

    async def result(self, into: object) -> Any:
        try:
            while not isinstance(event := self._call.poll(), (_native.Json, _native.Handle)):
                if event is None:
                    await self._waker.sleep(self._token)
                else:
                    await _answer(self._exchange, event)
        except BaseException as error:
            self._call.cancel()
            if (explained := self._exchange.explain(error)) is error:
                raise
        else:
            return self._exchange.result(event, into)
        raise explained


async def call(path: str, *arguments: object, into: object = None) -> Any:
    """Runs an operation that waits. Cancelling the task stops the work."""
    return await _Running(path, arguments).result(into)


class Starting(Generic[_Item]):
    """An iterator that starts when it is made. Use it with `async for` or `async with`."""

    def __init__(self, path: str, *arguments: object) -> None:
        # A task of its own, so that a cancelled `anext` does not lose the iterator.
        self._opening = asyncio.create_task(_Running(path, arguments).result(None))

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> _Item:
        if self._opening.cancelled():
            raise StopAsyncIteration
        return await anext(await self._opened())

    async def _opened(self) -> Any:
        return await asyncio.shield(self._opening)

    async def close(self) -> None:
        """Ends the iteration and closes its connection."""
        self._opening.cancel()
        await asyncio.wait([self._opening])
        if not self._opening.cancelled() and self._opening.exception() is None:
            await self._opening.result().close()

    aclose = close

    async def __aenter__(self) -> Self:
        await self._opened()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


async def _answer(exchange: _Exchange, question: _native.Question) -> None:
    try:
        answer = exchange.ask(question)
        if hasattr(answer, "__await__"):
            answer = await answer
        exchange.answer(question, answer)
    except Exception as failure:
        exchange.fail(question, failure)
