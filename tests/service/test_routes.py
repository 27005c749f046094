"""What holds for every route."""

import io
import re
import zipfile

import pytest
from made import THUMBNAIL, photo
from openapi_spec_validator import validate

from photoplay.service.web.guard import PUBLIC

HOSTILE = "<script>alert(1)</script>\"'{{7*7}}"
BODIES = {
    "api.account.delete_user": {"password": "x"},
    "api.books.create_book": {},
    "api.books.caption_photo": {"revision": 1, "caption": "x"},
    "api.books.set_cover": {"revision": 1, "photo": 2},
    "api.books.set_layout": {"revision": 1, "layout": 1},
    "api.books.swap_photo": {"revision": 1, "replacement": 2},
    "api.films.make_film": {},
    "api.events.merge_events": {"ids": [1, 1]},
    "api.events.split_event": {"photo": 2},
    "api.links.change_link": {"post_drafts": True},
    "api.links.open_server": {"address": "http://127.0.0.1:1"},
    "api.automation.change_preferences": {"audience": 1},
    "api.automation.create_hook": {"link": 1},
    "api.posts.create_post": {"link": 1, "fingerprint": "x"},
    "api.people.merge_people": {"ids": [1, 2]},
    "api.people.split_person": {"faces": [1]},
    "api.search.tell_search": {"like": 1},
    "api.stories.create_story": {"event": 1},
    "api.stories.add": {"revision": 1, "photo": 2},
    "api.stories.add_clip": {"revision": 1, "video": 1},
    "api.stories.set_clock": {"revision": 1, "camera": "x", "shift": "0"},
    "api.stories.swap": {"revision": 1, "replacement": 2},
}


@pytest.fixture
def furnished(ada, tmp_path, fediverse):
    """Ada has one of everything, with the id 1, and has called it all the same hostile name."""
    people = ["ann", "ben", "cy"]
    ada.stock(
        [photo(2 * n, people[n % 3], name=HOSTILE) for n in range(12)], name=HOSTILE, thumbnail=THUMBNAIL
    )
    story = ada.edit(ada("POST /stories", event=1), "PATCH", title=HOSTILE)
    story = ada.edit(story, "PATCH /photos/1", caption=HOSTILE, alt=HOSTILE)
    for path in ("/people/1", "/events/1"):
        ada(f"PATCH {path}", name=HOSTILE)
    ada("POST /tokens", name=HOSTILE)
    video = ada.library.videos.create(name=HOSTILE, digest="made up")
    ada.library.video_files.save(1, video=video, name=HOSTILE, digest="made up")
    ada("POST /hidden-periods", first_day="2001-01-01", last_day="2001-01-02")
    (tmp_path / "photos").mkdir()
    ada("POST /allowed-folders", path=str(tmp_path / "photos"), user=1)
    fediverse.username = HOSTILE
    ada.link_by_oauth("mastodon", fediverse)
    ada("POST /open-servers", address=fediverse.url)
    ada("POST /hooks", name=HOSTILE)
    ada("POST /targets", kind="webhook", url=fediverse.url)
    ada("POST /stories/1/book", afresh=False)
    ada("POST /stories/1/slideshow", seconds=1)
    ada.library.site.apps.save("flickr", b"")
    ada.library.site.apps.note_problem("flickr", HOSTILE)
    ada.post(story, 1)


def private_routes(app):
    for rule in app.url_map.iter_rules():
        if rule.endpoint not in PUBLIC:
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                yield rule, method, re.sub("<[^>]+>", "1", rule.rule)


def test_nobody_gets_anything(app, furnished):
    routes = list(private_routes(app))
    assert len(routes) > 70
    for _, method, path in routes:
        response = app.test_client().open(path, method=method)
        assert response.status_code == 401 or response.location.startswith("/sign-in"), path


def test_another_user_gets_nothing_and_changes_nothing(app, ada, bob, furnished):
    def everything():
        return [
            ada.client.get(path).data
            for _, method, path in private_routes(app)
            if method == "GET" and path.startswith("/api") and not path.endswith(("download", "metrics"))
        ]

    before = everything()
    for rule, method, path in private_routes(app):
        body = BODIES.get(rule.endpoint, {"revision": 1} if "stories" in path else {})
        sent = (
            {"data": {name: (io.BytesIO(b"x"), "x.jpg") for name in ("files", "file")}}
            if "upload" in rule.endpoint
            else {"json": body}
        )
        response = bob.client.open(path, method=method, **sent)
        assert b"alert(1)" not in response.data, path
        if rule.arguments or rule.endpoint in BODIES:
            assert response.status_code in (403, 404), (method, path, response.text)
    for query in ("album=1", "event=1", "person=1"):
        assert bob.items(f"/photos?{query}") == []
    bob("GET /taste?story=1", 404)
    bob("GET /metrics", 403)
    with zipfile.ZipFile(io.BytesIO(bob("GET /me/download"))) as export:
        assert [name for name in export.namelist() if b"alert(1)" in export.read(name)] == []
    assert everything() == before


def test_another_users_ids_are_refused_inside_a_request(bob, furnished):
    story, _ = bob.draft([photo(n, "ann") for n in range(3)])
    mine, [person] = story["photos"][0]["id"], bob.items("/people")
    assert person["photos"] == 3  # the same face as Ada's, but not the same person
    bob.edit(story, "POST /photos", 404, photo=1)
    bob.edit(story, f"POST /photos/{mine}/swap", 404, replacement=1)
    bob.edit(story, "PATCH", 409, cover=1)
    bob("POST /people/merge", 404, ids=[person["id"], 1])
    bob(f"POST /people/{person['id']}/split", 404, faces=[1])
    bob("POST /stories", 404, album=1)
    bob("POST /stories", 404, album=story["album"], audience=1)
    bob(f"GET /stories/{story['id']}/previews/1", 404)
    bob(f"POST /stories/{story['id']}/posts", 404, link=1, fingerprint="x", approve=True)


def test_text_stays_text_under_a_strict_policy(app, ada, furnished):
    pages = [
        path
        for _, method, path in private_routes(app)
        if method == "GET" and not path.startswith(("/api", "/oauth"))
    ]
    for path in [*pages, ada("POST /stories/1/link")["link"]]:
        response = ada.client.get(path)
        assert response.status_code == 200, path
        assert "&lt;script&gt;" in response.text, path
        assert "<script>alert" not in response.text
        assert " style=" not in response.text
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert "unsafe" not in response.headers["Content-Security-Policy"]


def test_the_description_is_valid_and_covers_the_api(app):
    spec = app.test_client().get("/api/v1/openapi.json").json
    validate(spec)
    described = {
        (method.upper(), re.sub("{[^}]+}", "1", path))
        for path in spec["paths"]
        for method in spec["paths"][path]
    }
    hooks = {
        ("POST", "/api/v1/hooks/1/call"),
        *((verb, "/api/v1/apps/1/webhook") for verb in ("GET", "POST")),
    }
    assert described - hooks == {
        (method, path) for _, method, path in private_routes(app) if path.startswith("/api")
    }


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/nothing", None, 404),
        ("GET", "/photos/" + "9" * 30, None, 404),
        ("GET", "/photos?limit=0", None, 422),
        ("PUT", "/albums", None, 405),
        ("POST", "/albums", "{", 400),
        ("POST", "/albums", "[" * 10**6, 400),
        ("POST", "/albums", "[]", 422),
        ("POST", "/albums", '{"nmae": "x"}', 422),
        ("POST", "/albums", '{"name": "\\ud800"}', 422),
        ("POST", "/albums", '{"folder": "/\\u0000"}', 422),
        ("POST", "/albums", " " * 2**21, 413),
        ("POST", "/stories", "{}", 422),
        ("POST", "/hidden-periods", '{"first_day": "2020-02-02", "last_day": "2020-01-01"}', 422),
    ],
    ids=lambda value: str(value)[:20],
)
def test_every_error_has_one_format(ada, method, path, body, status):
    response = ada.client.open(f"/api/v1{path}", method=method, data=body)
    assert response.json.keys() == {"status", "message", "fields"}
    assert response.status_code == response.json["status"] == status


def test_paging_gives_each_item_once(ada):
    _, ids = ada.stock([photo(n // 2) for n in range(7)])
    seen, offset = [], 0
    while offset is not None:
        page = ada(f"GET /photos?limit=3&offset={offset}")
        seen, offset = seen + [item["id"] for item in page["items"]], page["next_offset"]
    assert seen == ids[::-1]
    assert ada.items("/photos?before=1970-01-01") == []
