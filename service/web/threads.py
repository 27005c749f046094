"""The web server's thread pool, in which a blocked request does not count towards the thread limit."""

from threading import Lock

from waitress.task import ThreadedTaskDispatcher


class ThreadPool:
    """Keeps `thread_count` threads for requests that can run, and one more for each detached request."""

    def __init__(self, dispatcher: ThreadedTaskDispatcher, thread_count: int) -> None:
        self._dispatcher, self._thread_count = dispatcher, thread_count
        self._detached: set[object] = set()
        self._lock = Lock()

    @property
    def detached_count(self) -> int:
        return len(self._detached)

    def detach_request(self, key: object) -> None:
        """Start a thread in place of the one that serves `key`. Idempotent until `finish_request`."""
        with self._lock:
            if key not in self._detached:
                self._detached.add(key)
                self._resize_pool()

    def finish_request(self, key: object) -> None:
        with self._lock:
            if key in self._detached:
                self._detached.remove(key)
                self._resize_pool()

    def _resize_pool(self) -> None:
        with self._dispatcher.lock:
            is_shutting_down = len(self._dispatcher.threads) == self._dispatcher.stop_count
        if not is_shutting_down:
            self._dispatcher.set_thread_count(self._thread_count + len(self._detached))
