"""The service in this process, with users who call its API."""

import io
import secrets
from contextlib import closing
from datetime import datetime, timedelta
from threading import Event
from urllib.parse import urlencode

import pytest
from made import stock
from PIL import Image
from PIL.ExifTags import IFD, Base
from standins import Server, running
from standins.dav import Dav, Nextcloud
from standins.fediverse import Fediverse
from standins.immich import Immich
from standins.mail import receiving_mail
from werkzeug import Request, Response

from photoplay.service import accounts
from photoplay.service.analysing.pool import Workers
from photoplay.service.analysing.worker import analyse_for_library
from photoplay.service.background import chores
from photoplay.service.folders import Folders
from photoplay.service.library.analysing import analyse_waiting
from photoplay.service.library.events import regroup
from photoplay.service.library.watching import scan
from photoplay.service.settings import Settings
from photoplay.service.web import create_app
from photoplay.storage.library import Site

SETTINGS = Settings(quiet_seconds=0)


class User:
    """Calls the API with a personal token."""

    def __init__(self, app, site, models, workers, name, is_owner=False):
        id = site.users.create(name=name, login=name, password_hash=secrets.token_hex(), is_owner=is_owner)
        self.library, self.models, self.workers = site.library(id), models, workers
        self.client = app.test_client()
        token = accounts.issue(self.library.tokens, "api", "test")["secret"]
        self.client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"

    def __call__(self, request, status=None, **body):
        method, path = request.split()
        response = self.client.open(f"/api/v1{path}", method=method, json=body or None)
        assert response.status_code == status if status else response.status_code < 300, response.text
        return response.json if response.is_json and response.data else response.data

    def items(self, path):
        return self(f"GET {path}")["items"]

    def stock(self, photos, **album):
        album, ids = stock(self.library, photos, **album)
        regroup(self.library, self.models)
        return album, ids

    def draft(self, photos, length=20):
        album, ids = self.stock(photos)
        return self("POST /stories", album=album, length=length), ids

    def edit(self, story, request, status=None, **body):
        method, _, ending = request.partition(" ")
        return self(f"{method} /stories/{story['id']}{ending}", status, revision=story["revision"], **body)

    def upload(self, files, album=None, status=200):
        album = album or self("POST /albums", name="Uploaded")["id"]
        parts = [(io.BytesIO(content), name) for name, content in files.items()]
        response = self.client.post(f"/api/v1/albums/{album}/photos", data={"files": parts})
        assert response.status_code == status, response.text
        return album, response.json

    def link(self, service, server, status=None, **fields):
        answer = self("POST /links", status, service=service, server=server.url, **fields)
        return answer["link"]["id"] if answer.get("link") else answer

    def link_by_oauth(self, service, server, **fields):
        response = self.client.get(server.agree(self.link(service, server, **fields)["authorize"]))
        assert response.status_code == 303, response.text
        return self.items("/links")[-1]["id"]

    def link_nextcloud(self, server, **fields):
        assert self.link("nextcloud", server, **fields)["authorize"].startswith(server.url)
        self.work("link")
        assert self.items("/links") == []
        server.granted = True
        self.work("link", impatient=True)
        return self.items("/links")[0]["id"]

    def post(self, story, link, status=None, approve=True, again=False, **options):
        preview = self(f"GET /stories/{story['id']}/previews/{link}?{urlencode(options)}")
        body = {"link": link, "fingerprint": preview["fingerprint"], "approve": approve, "again": again}
        return preview, self(f"POST /stories/{story['id']}/posts", status, **body, **options)

    def work(self, *only, impatient=False):
        """What the background would do. `impatient` skips the pauses after failures, and between polls."""
        site, tasks = self.library.site, chores(SETTINGS, self.models, Event())
        if impatient:
            for table in ("posts", "outbox", "wanted", "link_requests", "pickings", "chat_tasks"):
                site._database.execute(f"update {table} set due_at = min(due_at, unixepoch() - 1)")
            site._database.execute("update albums set next_scan = 0")
            site._database.execute("update chats set draft_at = 0 where draft_at")
        for _ in range(1 if only else 5):
            if not only:
                for album in self.library.albums.watched():
                    scan(self.library, album, Event())
                analyse_waiting(site, self.workers, self.models, Event())
            if not (due := [(name, *item) for name in only or tasks for item in site.agenda.due(name)]):
                break
            for name, user, id in due:
                tasks[name](site.library(user), id)


@pytest.fixture(scope="session")
def workers(model_files):
    with closing(Workers(analyse_for_library, model_files, 2)) as workers:
        yield workers


@pytest.fixture
def app(tmp_path, model_files):
    return create_app(Folders(tmp_path / "home", model_files.folder))


@pytest.fixture
def site(app):
    with closing(Site(app.config["FOLDERS"].home)) as site:
        yield site


@pytest.fixture
def ada(app, site, model_files, workers):
    return User(app, site, model_files, workers, "ada", is_owner=True)


@pytest.fixture
def bob(app, site, model_files, workers, ada):
    return User(app, site, model_files, workers, "bob")


@pytest.fixture
def files(staged):
    return {file.name: file.read_bytes() for file in staged.iterdir()}


@pytest.fixture(scope="session")
def weekend(staged):
    """With retakes a minute apart and a fuller first day, so that it is enough of an event to be found."""
    files = {}
    for file in sorted(staged.iterdir()):
        image = Image.open(file)
        exif = image.getexif()
        time = datetime.strptime(exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal], "%Y:%m:%d %H:%M:%S")
        time += timedelta(seconds=14 * time.second, hours=-20 * (file.stem == "photographer"))
        exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"{time:%Y:%m:%d %H:%M:%S}"
        image.save(buffer := io.BytesIO(), "JPEG", exif=exif, quality="keep")
        files[file.name] = buffer.getvalue()
    return files


@pytest.fixture
def fediverse():
    with running(Fediverse()) as server:
        yield server
    assert server.faults == []


@pytest.fixture
def immich():
    with running(Immich()) as server:
        yield server
    assert server.faults == []


@pytest.fixture
def dav(tmp_path):
    with running(Dav(tmp_path / "dav")) as server:
        yield server


@pytest.fixture
def nextcloud(tmp_path):
    with running(Nextcloud(tmp_path / "nextcloud")) as server:
        yield server


@pytest.fixture
def listener():
    """Answers 200 to anything, and keeps each request's body."""

    @Request.application
    def app(request):
        server.bodies.append(request.get_data())
        return Response("{}")

    with running(server := Server(app)):
        server.bodies = []
        yield server


@pytest.fixture
def mailbox():
    with receiving_mail() as mailbox:
        yield mailbox
