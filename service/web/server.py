"""The one process tree that `photoplay serve` runs."""

import gc
import shutil
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

from filelock import FileLock, Timeout

from photoplay.analysis.allocator import limit_arenas
from photoplay.analysis.memory import budget
from photoplay.analysis.models.files import ModelFiles
from photoplay.service.accounts import setup_token
from photoplay.service.analysing.pool import workers_here
from photoplay.service.background import Background
from photoplay.service.errors import Problem
from photoplay.service.folders import Folders
from photoplay.service.memory_limits import compute_limits
from photoplay.service.settings import Settings
from photoplay.service.web import create_app
from photoplay.service.web.connections import create_http_server
from photoplay.storage.database import SERVE_LOCK
from photoplay.storage.library import Site

OPEN_FILES = 4096  # each connection may also hold a temporary file, and a thread with a database connection
UNNAMED_PROXY = (
    "PHOTOPLAY_URL is https, but PHOTOPLAY_PROXY does not name the proxy. "
    "One visitor's wrong passwords will make everyone wait."
)


def run_server(folders: Folders, host: str, port: int, say: Callable[[str], None]) -> None:
    """Until Ctrl-C or SIGTERM."""
    settings = Settings.from_environment()
    raise_open_file_limit()
    limit_arenas()
    budget.limits = compute_limits(workers_here())
    with ExitStack() as stack:
        # Held open throughout: the last connection to close rewrites the log, which would slow requests.
        site = stack.enter_context(closing(Site(folders.home, prepare=True)))
        try:
            stack.enter_context(FileLock(folders.home / SERVE_LOCK, blocking=False))
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = socket.create_server((host, port), family=family)
        except Timeout as error:
            raise Problem(f"Another Photoplay is already serving {folders.home}.") from error
        except OSError as error:
            raise Problem(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error

        # Uploads wait on the disk that they are bound for, since the system's may be small or in memory.
        shutil.rmtree(spool := folders.home / "incoming", ignore_errors=True)
        spool.mkdir(mode=0o700)
        tempfile.tempdir = str(spool)

        app = create_app(folders, settings)
        app.config["THREAD_STATE"] = threading.local()
        server = create_http_server(app, listener, **_trust(settings.proxy))
        background = Background(folders.home, ModelFiles(folders.models), settings)
        stack.callback(background.stop)
        background.start()

        name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        address = f"http://{name}:{listener.getsockname()[1]}"
        say(f"Photoplay is at {address}")
        if settings.url.startswith("https:") and not settings.proxy:
            say(UNNAMED_PROXY)
        if token := setup_token(site):
            link = f"{settings.url or address}/join/{token}"
            say(f"Make the owner's account with this link, which works once:\n{link}")
        gc.freeze()  # the imported modules, which every full collection would otherwise walk
        server.run()


def _trust(proxy: str) -> dict[str, Any]:
    """Waitress drops every other forwarded header, and these too when they come from elsewhere."""
    headers = {"x-forwarded-for", "x-forwarded-proto"}
    return {"trusted_proxy": proxy, "trusted_proxy_headers": headers} if proxy else {}


def raise_open_file_limit() -> None:
    """Raise the soft limit, which is 1,024 on Linux and 256 on macOS, to `OPEN_FILES` or the hard limit."""
    if sys.platform != "win32":
        import resource

        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft_limit < OPEN_FILES:
            new_limit = hard_limit if 0 <= hard_limit < OPEN_FILES else OPEN_FILES
            resource.setrlimit(resource.RLIMIT_NOFILE, (new_limit, hard_limit))
