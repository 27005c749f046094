"""Small servers on loopback, for services that cannot be installed, and for rare faults."""

import io
import socket
from contextlib import contextmanager
from threading import Thread

from cheroot import wsgi
from PIL import Image, ImageOps
from werkzeug import Request


class Server:
    """`requests` are those that it has had. `intercept` may answer one in its place."""

    def __init__(self, app=None):
        self.app, self.requests, self.intercept = app, [], lambda request: None

    def __call__(self, environ, start_response):
        self.requests.append(request := Request(environ, shallow=True))
        return (self.intercept(request) or self.app)(environ, start_response)

    def asked(self, method, part=""):
        return [request for request in self.requests if request.method == method and part in request.path]


@contextmanager
def running(server):
    listener = wsgi.Server(("127.0.0.1", 0), server, shutdown_timeout=1)
    listener.expiration_interval = 0.02
    listener.prepare()
    server.url = f"http://127.0.0.1:{listener.bind_addr[1]}"
    Thread(target=listener.serve, daemon=True).start()
    try:
        yield server
    finally:
        listener.stop()


def preview_of(data, side=1440):
    """Upright and without EXIF, as services make them."""
    picture = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGB")
    picture.thumbnail((side * 4 // 3, side * 4 // 3))
    picture.save(buffer := io.BytesIO(), "JPEG", quality=80)
    return buffer.getvalue()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
