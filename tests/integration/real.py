"""The servers that `servers/install.sh` installs, each with what its user would do in a browser."""

import html
import json
import re
import secrets
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import requests
from standins import free_port

SCRIPTS = Path(__file__).with_name("servers")
INSTALLED = Path(__file__).parents[2] / ".servers"
POSTS = "app.bsky.feed.post"


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if result := condition():
                return result
        time.sleep(0.1)
    raise TimeoutError


@contextmanager
def started(url, *command):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: requests.get(url).status_code)
            yield
        finally:
            process.kill()


def node(script, *arguments):
    return "node", shutil.copy(SCRIPTS / script, INSTALLED), *arguments


def submit(page_url, **fields):
    """Sends the page's form, and returns where that leads."""
    page = requests.get(page_url).text
    hidden = {
        name: html.unescape(value)
        for name, value in re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page)
    }
    action = urljoin(page_url, re.search('action="([^"]*)"', page)[1])
    return requests.post(action, hidden | fields, allow_redirects=False).headers["Location"]


class MastodonLike:
    """`token` is that of another app of the same user."""

    def __init__(self, url, **login):
        self.url, self.login, back = url, login, "http://127.0.0.1/back"
        scope = "read write"
        app = self.call(
            "POST", "/api/v1/apps", data={"client_name": "Other", "redirect_uris": back, "scopes": scope}
        )
        client = {"client_id": app["client_id"], "redirect_uri": back, "scope": scope}
        code = dict(
            parse_qsl(
                urlsplit(self.agree(f"{url}/oauth/authorize?response_type=code&{urlencode(client)}")).query
            )
        )["code"]
        grant = {"grant_type": "authorization_code", "code": code, "client_secret": app["client_secret"]}
        self.token = self.call("POST", "/oauth/token", data=client | grant)["access_token"]
        self.id = self.call("GET", "/api/v1/accounts/verify_credentials")["id"]

    def call(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"} if hasattr(self, "token") else {}
        response = requests.request(method, self.url + path, headers=headers, **options)
        response.raise_for_status()
        return response.json()

    def agree(self, url):
        return submit(url, **self.login)

    def share(self, data):
        media = self.call(
            "POST", "/api/v2/media", files={"file": (f"{secrets.token_hex()}.jpg", data, "image/jpeg")}
        )
        self.call(
            "POST",
            "/api/v1/statuses",
            json={"status": "Earlier", "media_ids": [media["id"]], "visibility": "public"},
        )

    def posts(self, after=0):
        """The oldest first: each one's text and pictures, and whether it is a reply."""
        path, statuses = f"/api/v1/accounts/{self.id}/statuses?limit=40", []
        while page := [
            s
            for s in self.call("GET", path + "".join(f"&max_id={s['id']}" for s in statuses[-1:]))
            if s not in statuses
        ]:
            statuses += page
        return [
            (
                s["content"],
                [requests.get(m["url"]).content for m in s["media_attachments"]],
                bool(s["in_reply_to_id"]),
            )
            for s in statuses[::-1][after:]
        ]


@contextmanager
def snac(folder):
    program, port = INSTALLED / "snac/usr/bin/snac", free_port()
    answers = f"127.0.0.1\n{port}\n127.0.0.1:{port}\n\n\n"
    subprocess.run([program, "init", folder], input=answers, text=True, check=True, capture_output=True)
    quiet = {"protocol": "http", "disable_inbox_collection": True, "disable_email_notifications": True}
    (folder / "server.json").write_text(json.dumps(json.loads((folder / "server.json").read_text()) | quiet))
    made = subprocess.run([program, "adduser", folder, "ada"], text=True, check=True, capture_output=True)
    with started(url := f"http://127.0.0.1:{port}", program, "httpd", folder):
        yield MastodonLike(url, login="ada", passwd=re.search(r"password is (\S+)", made.stdout)[1])


@contextmanager
def mastodon_mock():
    program, port = INSTALLED / "mock/bin/mastodon_mock", free_port()
    with started(
        url := f"http://127.0.0.1:{port}",
        program,
        "serve",
        "--in-memory",
        "--host",
        "127.0.0.1",
        "--port",
        port,
    ):
        yield MastodonLike(url, username="testuser")


class BlueskyUser:
    def __init__(self, url):
        self.url, self.handle, self.password, self.token = (
            url,
            f"ada{secrets.token_hex(4)}.test",
            secrets.token_hex(),
            None,
        )
        account = {"handle": self.handle, "email": f"{self.handle}@example.org", "password": self.password}
        self.token = self.call("server.createAccount", json=account)["accessJwt"]

    def call(self, name, headers=(), **options):
        headers = dict(headers) | ({"Authorization": f"Bearer {self.token}"} if self.token else {})
        response = requests.post(f"{self.url}/xrpc/com.atproto.{name}", headers=headers, **options)
        assert response.ok, response.text
        return response.content and response.json()

    def share(self, data, gallery=False):
        image = {
            "image": self.call("repo.uploadBlob", {"Content-Type": "image/jpeg"}, data=data)["blob"],
            "alt": "",
        }
        embed = {"$type": "app.bsky.embed.images", "images": [image]}
        if gallery:
            image |= {"$type": "app.bsky.embed.gallery#image", "aspectRatio": {"width": 1, "height": 1}}
            embed = {"$type": "app.bsky.embed.gallery", "items": [image]}
        record = {"$type": POSTS, "text": "Earlier", "createdAt": "2024-01-01T00:00:00Z", "embed": embed}
        self.call("repo.createRecord", json={"repo": self.handle, "collection": POSTS, "record": record})

    def posts(self, after=0):
        xrpc, query = f"{self.url}/xrpc/com.atproto", {"repo": self.handle, "collection": POSTS, "limit": 100}
        return [
            (
                record["value"]["text"],
                [
                    requests.get(
                        f"{xrpc}.sync.getBlob",
                        {"did": record["uri"].split("/")[2], "cid": image["image"]["ref"]["$link"]},
                    ).content
                    for image in record["value"]["embed"].get("images", [])
                ],
                "reply" in record["value"],
            )
            for record in requests.get(f"{xrpc}.repo.listRecords", query).json()["records"][::-1][after:]
        ]

    def agree_in(self, page):
        """On the server's own pages."""
        page.wait_for_url(f"{self.url}/**")
        page.locator("input[name=password]").fill(self.password)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("button", name="Authorize").click()


@contextmanager
def bluesky(folder, site):
    port = free_port()
    with started(
        f"http://127.0.0.1:{port}/xrpc/_health", *node("bluesky.mjs", folder, port, free_port(), site)
    ):
        yield f"http://localhost:{port}"


@contextmanager
def oidc_provider(callback):
    port = free_port()
    with started(url := f"http://127.0.0.1:{port}", *node("oidc.mjs", port, callback)):
        yield url
