"""Logs, metrics, bounded caches and stopping."""

import json
import logging
import os
import re
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from threading import Event

import pytest
import requests
from furniture import PASSWORD, jpeg
from made import COMMAND, noise, photo
from prometheus_client.parser import text_string_to_metric_families
from standins.immich import KEY

from photoplay.service import accounts
from photoplay.service.background import Background
from photoplay.service.care.logs import JsonLines
from photoplay.service.care.tidying import tidy
from photoplay.service.jobs.queue import JobKey
from photoplay.service.settings import Settings
from photoplay.storage.feature_cache import FeatureCache

SECRET = "hunter2-" + "swordfish"


@contextmanager
def service(home):
    """Its address and its process. Once it has stopped, the process has its `log`."""
    environment = os.environ | {"PHOTOPLAY_HOME": str(home), "PHOTOPLAY_LOG_LEVEL": "debug"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([COMMAND, "serve", "--port", "0"], env=environment, **pipes) as process:
        try:
            yield re.findall(r"http\S+", process.stdout.readline())[0], process
        finally:
            process.terminate()
            process.log = process.communicate()[1]
    assert process.returncode == 0


def test_the_log_tells_what_happened_and_no_secret(ada, site, fediverse, listener):
    story = ada.edit(ada.draft([photo(n) for n in range(3)])[0], "POST /approve")
    link, invitation = (
        ada(f"POST /stories/{story['id']}/link")["link"],
        ada("POST /invitations", name="")["link"],
    )
    token = ada.client.environ_base["HTTP_AUTHORIZATION"]
    with service(site.home) as (address, process), requests.Session() as web:
        web.headers["Authorization"], api = token, f"{address}/api/v1"
        asked = web.post(f"{api}/links", json={"service": "mastodon", "server": fediverse.url}).json()
        callback = fediverse.agree(asked["authorize"])
        target = {"kind": "notification", "url": f"json://ada:{SECRET}@{listener.url[7:]}/{SECRET}"}
        answers = [
            web.get(address + callback[callback.index("/oauth") :], allow_redirects=False),
            web.get(address + link),
            web.get(address + invitation),
            web.get(f"{address}/{SECRET}?code={SECRET}"),
            web.post(f"{address}/sign-in", data={"name": SECRET, "password": PASSWORD}),
            web.post(f"{api}/targets", json=target),
            web.post(f"{api}/targets/1/test"),
        ]
        site._database.execute(
            "update stories set content = ?", [json.dumps({"title": "", "method": SECRET})]
        )
        site.close()
        answers.append(web.get(address + link))
    assert [answer.status_code for answer in answers] == [303, 200, 200, 404, 403, 201, 200, 500]
    state = re.search(r"state=([^&]+)", callback)[1]
    secrets = [
        link[3:],
        invitation[6:],
        token[7:],
        state,
        "code=",
        *fediverse.tokens,
        SECRET,
        PASSWORD,
        listener.url[7:],
    ]
    assert [secret for secret in secrets if secret in process.log] == []

    lines = list(map(json.loads, process.log.splitlines()))
    assert (lines[0]["message"], lines[-1]["message"]) == ("Started.", "Stopped.")
    assert not (site.home / "library.db-wal").exists()
    shared = [(line["level"], line["status"]) for line in lines if line.get("route") == "/s/<token>"]
    assert shared == [("debug", 200), ("error", 500)]
    [[error, *_]] = [line["errors"] for line in lines if "errors" in line]
    assert (error["type"], error["stack"][-1].split()[-1]) == ("ValidationError", "decode_draft")


@pytest.mark.parametrize(
    ("message", "values", "logged"),
    [
        (f"Exception while serving '/s/{SECRET}'", (), "Exception while serving"),
        ("Failed to parse headers (url=%s)", (SECRET,), "Failed to parse headers"),
        (f"Refused {SECRET}", (), "Refused"),
        (f"https://{SECRET}", (), ""),
    ],
)
def test_only_the_opening_words_of_a_library_are_logged(message, values, logged):
    line = JsonLines().format(logging.LogRecord("other", 40, "/lib/other/a.py", 7, message, values, None))
    assert json.loads(line).items() >= {"message": logged, "at": "other/a.py:7"}.items()
    assert SECRET not in line


def figures(user):
    families = text_string_to_metric_families(user("GET /metrics").decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_metrics_count_and_are_the_owners(app, ada, bob, site, model_files, caplog):
    background, before = Background(site.home, model_files, Settings()), figures(ada)
    bob.upload({"a.jpg": jpeg(1), "b.jpg": jpeg(2)})
    bob("GET /metrics", 403)
    assert app.test_client().get("/api/v1/metrics").status_code == 401
    app.test_client().get(f"/s/{SECRET}")
    app.test_client().open(f"/{SECRET}", method=SECRET)
    background._chores["post"] = lambda *_: requests.get(SECRET)  # it is no address, which the error quotes
    background._user_queues["post"].submit(JobKey(2, 1))
    assert background._user_queues["post"].wait_until_idle(60)
    assert SECRET in caplog.text
    assert SECRET not in JsonLines().format(caplog.records[-1])

    grown = {key: value - before.get(key, 0) for key, value in figures(ada).items()}
    assert grown["photoplay_photos_waiting",] == 2
    assert grown["photoplay_requests_total", "GET", "/s/<token>", "404"] == 1
    assert grown["photoplay_request_seconds_count", "GET", "/s/<token>"] == 1
    assert grown["photoplay_chores_total", "post", "failed"] == 1
    assert SECRET not in str(grown).lower()


def test_the_feature_cache_stays_within_its_bound_and_keeps_what_is_in_use(tmp_path):
    for run in range(6):
        with closing(FeatureCache(tmp_path, "model", most_bytes=400_000)) as cache:
            assert run == 0 or cache.features("0 0")
            for number in range(30):
                cache.save_features(f"{run} {number}", noise(number, 500).tobytes())
                cache.save_digest(f"file {run} {number}", f"{run} {number}")
        assert (tmp_path / "features.db").stat().st_size <= 400_000
    with closing(FeatureCache(tmp_path, "model")) as cache:
        assert [bool(cache.features(digest)) for digest in ("0 1", "5 0", "5 29")] == [False, True, True]
        assert [cache.digest(f"file {digest}") for digest in ("0 1", "5 0")] == [None, "5 0"]


def test_tidying_drops_old_previews_but_not_a_storys(ada, site, monkeypatch):
    ada.draft([photo(1)])
    ada.stock([photo(n) for n in (2, 3, 4)])
    (pictures := ada.library.pictures).make_folders()
    for id, seen in {1: 10, 2: 40, 3: 20, 4: 30}.items():
        pictures.preview(id).write_bytes(bytes(100))
        os.utime(pictures.preview(id), (seen, 1))
    monkeypatch.setitem(accounts.LIFETIMES, "session", -1)
    accounts.issue(ada.library.tokens, "session")
    tidy(site, preview_bytes=250)
    assert pictures.previews() == set(map(pictures.preview, (1, 2, 4)))
    assert [token["kind"] for token in site._database["tokens"].rows] == ["api"]


def test_a_stop_during_an_import_loses_nothing(ada, site):
    ada.upload({f"{n}.jpg": jpeg(n) for n in range(40)})
    site.close()
    with service(site.home) as (address, process):
        token = {"Authorization": ada.client.environ_base["HTTP_AUTHORIZATION"]}
        while requests.get(f"{address}/api/v1/progress", headers=token).json()["waiting"] == 40:
            Event().wait(0.2)
    assert '"level": "error"' not in process.log
    with closing(sqlite3.connect(site.home / "library.db")) as database:
        query = "select count(*) from photos where error is null and (pending or kind not null)"
        assert database.execute(query).fetchone() == (40,)


def test_a_stop_does_not_wait_for_a_server_that_hangs(ada, site, immich):
    ada.link("immich", immich, password=KEY)
    asked, ended = Event(), Event()
    immich.intercept = lambda _: asked.set() or (ended.wait() and None)
    try:
        with service(site.home) as (_, process):
            assert asked.wait(60)
    finally:
        ended.set()
    assert "without waiting" in json.loads(process.log.splitlines()[-1])["message"]
