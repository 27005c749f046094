"""Sharing one computation among concurrent callers."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import wraps
from threading import Lock

from photoplay.analysis.blocking import report_blocking


def single_flight[**Parameters, Result](
    get_key: Callable[..., Hashable],
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """Give a call the result or exception of a running call with the same key. Nothing is cached."""

    def decorate(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        running: dict[Hashable, Future[Result]] = {}
        lock = Lock()

        @wraps(function)
        def call_once(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
            key, own_future = get_key(*arguments, **keywords), Future[Result]()
            with lock:
                future = running.setdefault(key, own_future)
            if future is not own_future:
                report_blocking()
                return future.result()
            try:
                future.set_result(result := function(*arguments, **keywords))
            except BaseException as error:
                future.set_exception(error)
                raise
            finally:
                with lock:
                    del running[key]
            return result

        return call_once

    return decorate
