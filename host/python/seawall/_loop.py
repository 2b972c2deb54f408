"""Runs operations on Seawall's threads, and their host functions on the asyncio loop that has asked."""

import asyncio
import contextvars
import os
from collections import Counter
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from . import _native
from ._calls import Call, enclosing
from ._host import Function

# After so many, the loop's other work has a turn.
_EVENTS_AT_A_TIME = 64


class _Pending:
    """An async call that has started."""

    __slots__ = ("call", "context", "future", "number", "resource", "tasks")

    def __init__(self, call: Call, resource: _native.Resource, number: int, future: "asyncio.Future[Any]") -> None:
        self.call, self.resource, self.number, self.future = call, resource, number, future
        self.tasks: set[asyncio.Future[Any]] = set()
        self.context = contextvars.copy_context()
        self.context.run(enclosing.set, (*enclosing.get(), call))


class Driver:
    """The calls of one loop."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._native = _native.Driver()
        self._pending: dict[int, _Pending] = {}
        self.uses: Counter[_native.Resource] = Counter()
        # A callback keeps the context that it was added in, which must not be that of the first caller.
        contextvars.Context().run(loop.add_reader, self._native.descriptor, self._take_events)

    async def run(self, call: Call, resource: _native.Resource, request: bytes) -> Any:
        number = self._native.start(resource, request, call.interrupt)
        pending = self._pending[number] = _Pending(call, resource, number, asyncio.get_running_loop().create_future())
        self.uses[resource] += 1
        try:
            return call.conclude(*await (pending.future if call.report is None else self._reported(pending)))
        finally:
            self._stop(pending)
            call.end()

    async def _reported(self, pending: _Pending) -> Any:
        """A cancellation waits for the script to stop, so that the report has what it used."""
        try:
            return await asyncio.shield(pending.future)
        except asyncio.CancelledError:
            self._native.interrupt(pending.number)
            with suppress(Exception):
                pending.call.conclude(*await pending.future)
            raise

    def _stop(self, pending: _Pending) -> None:
        if self._pending.pop(pending.number, None) is None:
            return
        self._native.cancel(pending.number)
        self.uses[pending.resource] -= 1
        if not self.uses[pending.resource]:
            del self.uses[pending.resource]
        for task in pending.tasks:
            task.cancel()

    def _take_events(self) -> None:
        for _ in range(_EVENTS_AT_A_TIME):
            event = self._native.next_event()
            if event is None:
                return
            number, ticket, message, made = event
            pending = self._pending[number]
            if pending.future.done():
                self._stop(pending)
            elif ticket is None:
                self._stop(pending)
                pending.future.set_result((message, made))
            else:
                self._serve(pending, ticket, message)

    def _serve(self, pending: _Pending, ticket: int, question: _native.Message) -> None:
        def defer(awaitable: Awaitable[Any], function: Function) -> None:
            task = asyncio.ensure_future(awaitable)
            # A future that the function has only passed on may have others waiting for it.
            if task is not awaitable:
                pending.tasks.add(task)
            task.add_done_callback(lambda _: self._settle(pending, ticket, task, function))

        try:
            answer = pending.context.run(pending.call.serve, question, defer)
        except Exception as error:
            self._stop(pending)
            pending.future.set_exception(error)
        except BaseException:
            self._stop(pending)
            pending.future.cancel()
            raise
        else:
            self._native.answer(pending.resource, pending.number, ticket, answer)

    def _settle(self, pending: _Pending, ticket: int, task: "asyncio.Future[Any]", function: Function) -> None:
        pending.tasks.discard(task)
        error = RuntimeError(f"{function.name} was cancelled") if task.cancelled() else task.exception()
        if self._pending.get(pending.number) is not pending:
            return
        if error is not None and not isinstance(error, Exception):
            self._stop(pending)
            pending.future.cancel()
            return
        try:
            answer = pending.call.failure(error) if error else pending.call.success(task.result(), function)
        except Exception as refusal:
            answer = pending.call.failure(refusal)
        self._native.answer(pending.resource, pending.number, ticket, answer)


_drivers: WeakKeyDictionary[asyncio.AbstractEventLoop, Driver] = WeakKeyDictionary()
os.register_at_fork(after_in_child=_drivers.clear)


def driver() -> Driver:
    """That of the running loop."""
    loop = asyncio.get_running_loop()
    return _drivers.get(loop) or _drivers.setdefault(loop, Driver(loop))


def is_used_by_this_thread(resource: _native.Resource) -> bool:
    """Whether blocking this thread would keep one of its async calls from ending."""
    loop = asyncio._get_running_loop()
    return loop is not None and loop in _drivers and resource in _drivers[loop].uses
