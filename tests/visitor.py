"""A browser's requests to a running server, without the browser."""

import re
import time
from urllib.parse import urljoin

import requests
from requests.adapters import HTTPAdapter

PASSWORD = "correct horse"


class Visitor(requests.Session):
    """`source` is the loopback address that it comes from."""

    def __init__(self, address, certificate=True, source="127.0.0.1"):
        super().__init__()
        self.address, self.verify, self.trust_env = address, certificate, False
        adapter = HTTPAdapter()
        adapter.init_poolmanager(1, 1, source_address=(source, 0))
        self.mount(address, adapter)

    def request(self, method, url, **options):
        return super().request(method, urljoin(self.address, url), timeout=120, **options)

    def submit(self, page, **fields):
        token = re.search(r'name="csrf_token" value="([^"]+)"', self.get(page).text)[1]
        return self.post(page, {"csrf_token": token, **fields}, allow_redirects=False)

    def join(self, server):
        """As the owner, by the link that the process prints."""
        link = next(line.strip() for line in server.stdout if "/join/" in line)
        assert link.startswith(self.address)
        assert self.submit(link, name="Ada", password=PASSWORD).status_code == 303
        self.headers["X-CSRFToken"] = re.search(r'data-csrf="([^"]+)"', self.get("/").text)[1]

    def call(self, method, path, **options):
        response = self.request(method, f"/api/v1{path}", **options)
        assert response.ok, response.text
        return response.json()

    def wait_for_analysis(self):
        deadline = time.monotonic() + 120
        while self.call("GET", "/progress")["waiting"]:
            assert time.monotonic() < deadline, "The photos were not analysed."
            time.sleep(0.2)
