"""Webhooks in and out, drafts of what arrives, and the weekly digest."""

import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from made import START, photo
from standardwebhooks import Webhook
from standins.dav import PASSWORD
from standins.immich import KEY
from werkzeug import Response

from photoplay.service.automation.arrivals import tend_arrivals
from photoplay.service.automation.weekly import next_time, run_if_due
from photoplay.service.settings import Settings

DAY = 24 * 60
SATURDAY = START.replace(tzinfo=UTC)


def signed(secret, id="msg_1", age=0, body=b"{}"):
    when = datetime.now(UTC) - timedelta(seconds=age)
    signature = Webhook(secret).sign(id, when, body)
    return {"webhook-id": id, "webhook-timestamp": str(int(when.timestamp())), "webhook-signature": signature}


@pytest.fixture
def told(ada, mailbox):
    ada("POST /targets", kind="notification", url=mailbox.url, pictures=True)
    return mailbox


def test_only_a_fresh_signature_or_the_secret_is_accepted(app, ada):
    hook, other = ada("POST /hooks", name="Camera"), ada("POST /hooks", name="Camera")

    def call(headers, url=hook["url"]):
        return app.test_client().post(url, data=b"{}", headers=headers).status_code

    secret = hook["secret"]
    for headers in (
        {},
        {"X-Photoplay-Secret": ""},
        {"X-Photoplay-Secret": "é"},
        {"X-Photoplay-Secret": other["secret"]},
        signed(other["secret"]),
        signed(secret, age=400),
        signed(secret, body=b"another"),
        signed(secret) | {"webhook-signature": "v1"},
        signed(secret) | {"webhook-timestamp": "nan"},
    ):
        assert call(headers) == 403, headers
    assert call(signed(secret), "/api/v1/hooks/99/call") == 403
    assert ada.library.preferences.mine()["active_at"] is None
    assert [call(signed(secret)), call(signed(secret)), call({"X-Photoplay-Secret": secret})] == [
        204,
        409,
        204,
    ]


def test_800_calls_give_one_draft_and_late_photos_keep_the_edits(app, ada, immich, weekend, told):
    link = ada.link("immich", immich, password=KEY)
    ada("POST /hooks", link=link)
    ada(f"PATCH /links/{link}", post_drafts=True)
    ada.work()
    [config] = [workflow["steps"][0]["config"] for workflow in immich.workflows.values()]
    late = {name: content for name, content in weekend.items() if name.startswith("rocket")}

    def call():
        headers = {config["headerName"]: config["headerValue"]}
        assert (
            app.test_client().post(config["url"], json={"type": "AssetV1"}, headers=headers).status_code
            == 204
        )

    immich.put({name: content for name, content in weekend.items() if name not in late})
    for _ in range(800):
        call()
    tend_arrivals(ada.library, Settings(quiet_seconds=600))
    assert ada.items("/stories") == []
    ada.work()
    [story] = ada.items("/stories")
    assert (story["state"], story["length"], [mail["Subject"] for mail in told]) == (
        "draft",
        5,
        ["Your draft is ready"],
    )
    assert f"/stories/{story['id']}" in told.text()
    assert [part.get_content_type() for part in told[0].iter_attachments()] == ["image/jpeg"]

    first, second, *_ = (pick["id"] for pick in ada(f"GET /stories/{story['id']}")["photos"])
    story = ada.edit(
        ada.edit(story, f"POST /photos/{first}/remove"), f"PATCH /photos/{second}", caption="Mine"
    )
    immich.put(late)
    call()
    ada.work()
    ada.work()
    story = ada(f"GET /stories/{story['id']}")
    assert [ada(f"GET /photos/{p['id']}")["name"] for p in story["photos"]][::4] == ["cat.jpg", "rocket.jpg"]
    assert (story["photos"][0]["caption"], len(ada.items("/stories")), len(told)) == ("Mine", 1, 1)
    assert [(album["assetCount"], album["shared"]) for album in immich.albums.values()] == [(5, False)]


def test_a_call_does_not_draft_what_was_there_before(app, ada, immich, weekend):
    immich.put(weekend)
    ada.link("immich", immich, password=KEY)
    hook = ada("POST /hooks", name="Immich")
    app.test_client().post(hook["url"], headers={"X-Photoplay-Secret": hook["secret"]})
    ada.work()
    assert (len(ada.items("/events")), ada.items("/stories")) == (1, [])


def test_polling_needs_no_webhook_and_strays_need_no_draft(ada, dav, weekend, told):
    ada.link("webdav", dav, name="ada", password=PASSWORD)
    ada.work()
    dav.put({"cat.jpg": weekend["cat.jpg"]})
    ada.work(impatient=True)
    assert (len(ada.items("/photos")), ada.items("/stories")) == (1, [])
    dav.put({name: content for name, content in weekend.items() if name != "cat.jpg"})
    ada.work(impatient=True)
    assert (len(ada.items("/stories")), len(told)) == (1, 1)


def test_a_watched_folder_drafts_what_comes_later(ada, tmp_path, weekend):
    (folder := tmp_path / "camera").mkdir()
    ada("POST /allowed-folders", path=str(folder), user=1)
    ada("POST /albums", folder=str(folder))
    ada.work()
    for name, content in weekend.items():
        (folder / name).write_bytes(content)
    ada.work()
    assert len(ada.items("/stories")) == 1


@pytest.mark.parametrize("minutes", [lambda n: 3 * n, lambda n: None], ids=["dated", "undated"])
def test_an_upload_gets_a_draft_only_with_a_call(app, ada, minutes):
    ada.stock([photo(minutes(n)) for n in range(30)])
    ada.work()
    assert ada.items("/stories") == []
    hook = ada("POST /hooks", name="Camera")
    for id in ("msg_1", "msg_2"):
        app.test_client().post(hook["url"], data=b"{}", headers=signed(hook["secret"], id))
        ada.work()
        assert [story["length"] for story in ada.items("/stories")] == [20]


def test_events_go_out_signed_and_are_retried_under_one_id(ada, listener):
    secret = ada("POST /targets", kind="webhook", url=listener.url)["secret"]
    listener.intercept = lambda request: Response("oops", 500) if len(listener.requests) == 1 else None
    story, _ = ada.draft([photo(0)])
    ada.work()
    assert "500" in ada.items("/targets")[0]["problem"]
    ada.edit(story, "POST /approve")
    link = ada(f"POST /stories/{story['id']}/link")["link"]
    ada(f"POST /stories/{story['id']}/link")
    ada.work(impatient=True)
    events = [
        Webhook(secret).verify(body, dict(r.headers))
        for body, r in zip(listener.bodies, listener.requests[1:], strict=True)
    ]
    assert [event["type"] for event in events] == ["draft.ready", "story.published"]
    assert events[1]["data"] == {"story": story["id"], "photos": 1, "url": f"http://localhost{link}"}
    assert listener.requests[0].headers["webhook-id"] == listener.requests[1].headers["webhook-id"]

    listener.intercept = lambda request: Response(status=410)
    ada.draft([photo(1)])
    ada.work()
    assert not ada.items("/targets")[0]["enabled"]


def weekly(user, after_days):
    """Runs what is due so many days after the Saturday on which made-up photos start."""
    run_if_due(user.library, (SATURDAY + timedelta(days=after_days)).timestamp())
    user.work("deliver")


@pytest.fixture
def subscribed(ada, told):
    ada("PATCH /preferences", weekly=True, weekday=6, hour=18, zone="UTC")
    ada.library.preferences.set(next_at=(SATURDAY + timedelta(days=1, hours=9)).timestamp())
    return told


def stock_long_ago(user, photos):
    user.stock(photos)
    user.library.site._database.execute("update photos set arrived_at = 0")


def test_a_missed_digest_is_sent_once_and_opening_it_approves_nothing(ada, subscribed):
    stock_long_ago(ada, [photo(day * DAY + 3 * n) for day in (0, 21, 24) for n in range(30)])
    ada(f"PATCH /events/{ada.items('/events')[0]['id']}", dismissed=True)
    weekly(ada, 1)
    assert subscribed == []
    for days in (26, 26, 25.9, 27):  # after weeks switched off; a restart; the clock set back
        weekly(ada, days)
    [story] = ada.items("/stories")
    assert [mail["Subject"] for mail in subscribed] == ["This week's story"]
    assert ada(f"GET /events/{story['event']}")["first_day"] == "2024-06-08"
    assert ada.client.get(subscribed.text().split()[-1]).status_code == 200
    assert ada(f"GET /stories/{story['id']}")["state"] == "draft"


@pytest.mark.parametrize(
    ("strays", "year_ago", "subjects"),
    [
        ({}, True, ["The best of your week"]),
        ({"blurred": 0.9}, True, ["A year ago this week"]),
        ({"appeal": 0.1}, False, []),
    ],
)
def test_without_an_event_the_weeks_best_or_an_anniversary_or_nothing(
    ada, subscribed, strays, year_ago, subjects
):
    earlier = [photo(-365 * DAY + 3 * n) for n in range(30 * year_ago)]
    stock_long_ago(ada, [*earlier, *(photo(-n * DAY, **strays) for n in range(6))])
    weekly(ada, 1.5)
    assert [mail["Subject"] for mail in subscribed] == subjects
    assert len(ada.items("/stories")) == len(subjects)


@pytest.mark.parametrize("start", ["2027-03-20", "2027-10-23"])
def test_a_clock_change_neither_doubles_nor_skips_a_week(start):
    schedule = {"weekday": 6, "hour": 2, "zone": "Europe/Berlin", "ran_at": 0}
    now, times = datetime.fromisoformat(f"{start}T00:00Z").timestamp(), []
    for _ in range(3):
        schedule["ran_at"] = now = next_time(schedule, now)
        times.append(datetime.fromtimestamp(now, ZoneInfo("Europe/Berlin")))
    assert [(later.date() - times[0].date()).days for later in times] == [0, 7, 14]
    assert [when.hour for when in times] == [2, 3 if "03" in start else 2, 2]


def test_the_schedule_is_in_the_users_zone(ada):
    due = ada("PATCH /preferences", weekly=True, weekday=0, hour=7, zone="Asia/Tokyo")["next_at"]
    assert f"{datetime.fromtimestamp(due, UTC):%a %H}" == "Sun 22"
    assert time.time() < due <= time.time() + 7 * 86400
    assert "time zone" in ada("PATCH /preferences", 422, zone="../etc")["message"]
