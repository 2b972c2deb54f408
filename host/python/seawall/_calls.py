"""One operation of the engine's, and the answers to its script's questions."""

import inspect
import threading
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

from . import _native
from ._errors import Error, HostError, exception_of
from ._host import LOG, Function, Host
from ._options import Console, Log, Report, Usage
from ._tools import Profile, memory_of
from ._values import plain_option


class Operation:
    """They are in the engine's order."""

    (
        CALL,
        EVAL,
        EVAL_TEXT,
        SET,
        LOAD,
        LOAD_FILE,
        LOAD_ARTIFACT,
        TYPES,
        REPL,
        FORK,
        INSTANTIATE,
        POOL,
        IS_SPENT,
        FETCH,
        READ_HEAP,
        DEBUGGER,
        POST,
        NEXT_MESSAGE,
        DISCONNECT,
    ) = range(19)


_WANTS_LOGS, _WANTS_REPORT, _MAY_WAIT = 1, 2, 4
_VALUE, _ERROR, _PROMISE = range(3)
# As many as the engine can tell apart.
_REMEMBERED_EXCEPTIONS = 256

Defer = Callable[[Awaitable[Any], Function], None]

# The calls whose host functions have led here.
enclosing: ContextVar[tuple["Call", ...]] = ContextVar("seawall", default=())


class Call:
    """A call, a load or any other operation, from its request to its result."""

    __slots__ = ("console", "failures", "host", "interrupt", "options", "raised", "report", "resource")

    def __init__(self, host: Host, resource: _native.Resource, options: Any) -> None:
        self.host = host
        # It is `None` once the call has ended.
        self.resource: _native.Resource | None = resource
        self.console: Console | None = options.pop("console", host.console)
        self.report: Report | None = options.pop("report", None)
        self.interrupt: _native.Interrupt | None = options.pop("interrupt", None)
        self.options = {name: plain_option(value) for name, value in options.items()} if options else None
        self.raised: dict[int, Exception] = {}
        self.failures = 0
        if self.console is not None and not callable(self.console):
            raise TypeError("console must be a function of a level and a text")
        if self.report is not None:
            if not isinstance(self.report, Report):
                raise TypeError("report must be a seawall.Report")
            Report.__init__(self.report)
        # The native module would refuse it only after the request had numbered its host objects.
        if self.interrupt is not None and not isinstance(self.interrupt, _native.Interrupt):
            raise TypeError("interrupt must be a seawall.Interrupt")

    def request(self, operation: int, arguments: tuple[object, ...], may_wait: bool) -> bytes:
        flags = _MAY_WAIT if may_wait else 0
        for outer in enclosing.get():
            if outer.resource is self.resource:
                flags = 0
        if self.report is not None:
            flags |= _WANTS_REPORT | _WANTS_LOGS
        elif self.console is not None:
            flags |= _WANTS_LOGS
        return _native.encode((operation, flags, self.options, *arguments), self.host.converter, "argument")

    def run(self, resource: _native.Resource, request: bytes) -> Any:
        """Runs it on this thread."""
        is_main_thread = threading.get_ident() == threading.main_thread().ident
        token = enclosing.set((*enclosing.get(), self))
        try:
            return self.conclude(*resource.run(request, self.serve, self.interrupt, is_main_thread))
        finally:
            enclosing.reset(token)
            self.end()

    def serve(self, question: _native.Message, defer: Defer | None = None) -> bytes:
        """Answers a question. What the console raises is raised here, and so is what is no `Exception`."""
        try:
            number, *arguments = question.decode(self.host.converter)
            if number != LOG:
                self.host.collect()
                return self._call(self.host.functions[number], arguments, defer)
        except Exception as error:
            return self.failure(error)
        if self.report is not None:
            self.report.logs.append(Log(*arguments))
        if self.console is not None:
            self.console(*arguments)
        return _native.encode((_VALUE,), self.host.converter, "")

    def _call(self, function: Function, arguments: list[Any], defer: Defer | None) -> bytes:
        result = function.call(*arguments)
        if not hasattr(type(result), "__await__"):
            return self.success(result, function)
        if defer is None:
            if inspect.iscoroutine(result):
                result.close()
            raise TypeError(f"{function.name} is async, so only an async call can use it")
        defer(result, function)
        return _native.encode((_PROMISE,), self.host.converter, "")

    def success(self, result: object, function: Function) -> bytes:
        return _native.encode((_VALUE, function.to_data(result)), self.host.converter, "result")

    def failure(self, error: Exception) -> bytes:
        self.failures += 1
        self.raised[self.failures] = error
        self.raised.pop(self.failures - _REMEMBERED_EXCEPTIONS, None)
        try:
            return _native.encode((_ERROR, self.failures, _for_script(error)), self.host.converter, "error")
        except Exception as refusal:
            return self.failure(refusal)

    def conclude(self, message: _native.Message, made: _native.Resource | None) -> Any:
        value, *rest = message.decode(self.host.converter)
        if rest:
            described, report = rest
            usage = Usage(**report["usage"])
            if self.report is not None:
                self.report.usage = usage
                self.report.profile = Profile(**report["profile"]) if "profile" in report else None
                self.report.memory = memory_of(report["memory"]) if "memory" in report else None
            if described is not None:
                raise _with_usage(exception_of(described, self.raised), usage)
        return value if made is None else made

    def end(self) -> None:
        self.resource = None
        self.raised.clear()
        self.host.collect()


def _for_script(error: Exception) -> HostError:
    """It has no stack: neither Python's, nor that of another script."""
    if isinstance(error, HostError):
        return error
    return HostError((Exception.__str__(error) if isinstance(error, Error) else str(error)) or type(error).__name__)


def _with_usage(error: Exception, usage: Usage) -> Exception:
    if isinstance(error, Error):
        error.usage = usage
    return error
