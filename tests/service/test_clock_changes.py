"""A wrong system clock stops no job and deletes nothing."""

import re
import time
from itertools import count
from unittest.mock import Mock

import pytest
from counterparts import FacebookPage, counterpart
from cuts import cut
from furniture import jpeg
from job_helpers import (
    count_analysed_photos,
    create_watched_album,
    patch_system_clock,
    run_background,
    wait_until,
)
from made import photo

from photoplay.service import accounts
from photoplay.service.automation.weekly import change_preferences
from photoplay.service.background import Background
from photoplay.service.care.tidying import tidy
from photoplay.service.jobs.clock import ClockMonitor
from photoplay.service.keepsakes.renders import KEPT_SECONDS
from photoplay.service.settings import Settings
from photoplay.storage.library import clock as clock_storage

HOUR, DAY, YEAR = 3600, 86400, 365 * 86400
YEAR_2000 = 960_000_000


@pytest.fixture
def clock(monkeypatch):
    return patch_system_clock(monkeypatch)


def simulate_restart(site):
    ClockMonitor().check_clock(site.upkeep.clock)
    tidy(site)


def test_analysis_and_scans_continue_after_a_backward_step(
    ada, site, model_files, clock, tmp_path, monkeypatch
):
    monkeypatch.setattr("photoplay.service.library.watching.MIN_PAUSE", 0.1)
    create_watched_album(ada, directory := tmp_path / "watched")
    (directory / "1.jpg").write_bytes(jpeg(1))
    with run_background(site, model_files):
        wait_until(lambda: count_analysed_photos(ada) == 1)
        clock.offset = -2 * HOUR
        (directory / "2.jpg").write_bytes(jpeg(2))
        wait_until(lambda: count_analysed_photos(ada) == 2)
    assert ada.library.albums.watched()[0]["scanned_at"] <= time.time()


@pytest.mark.parametrize("has_checkpoint", [True, False], ids=["this version", "0.4"])
def test_scans_resume_after_a_run_a_year_ahead(ada, site, model_files, clock, tmp_path, has_checkpoint):
    create_watched_album(ada, tmp_path / "watched")
    clock.offset = YEAR
    ada.work()
    if has_checkpoint:
        simulate_restart(site)
    clock.offset = 0
    assert site.upkeep.list_due_scans() == []
    simulate_restart(site)
    clock.offset = 15
    assert len(site.upkeep.list_due_scans()) == 1


@pytest.mark.parametrize("step", [2 * HOUR, YEAR])
def test_every_job_keeps_its_remaining_delay(ada, site, clock, step):
    library = ada.library
    clock.offset = step
    simulate_restart(site)
    due_at = time.time() + 120
    link = library.links.create(
        service="s", account="a", name="n", typed="{}", local=0, secrets=b"", limits="{}"
    )
    library.albums.create(name="Linked", link=link, role="photos", next_scan=due_at)
    post_columns = {"key": "k", "plan": "{}", "fingerprint": "", "photos": "[]", "is_draft": 0, "public": 0}
    library.posts.create(link=link, due_at=due_at, **post_columns)
    library.pickings.create(
        link=link, remote_id="", url="", shared=0, expires_at=due_at + HOUR, due_at=due_at
    )
    target = library.targets.create(kind="webhook", label="", secrets=b"")
    library.outbox.create(target=target, key="k", content="{}", due_at=due_at)
    library.chats.pair(link, "private", "owner")
    library.chats.add_task(link, "{}")
    library.chats.postpone_task(1, due_at)
    library.preferences.note_call()
    job_types = ("sync", "post", "pick", "deliver", "chat")

    clock.offset = 0
    simulate_restart(site)
    assert [job_type for job_type in job_types if site.agenda.due(job_type)] == []
    assert library.preferences.mine()["active_at"] <= time.time()
    clock.offset = 180
    assert [job_type for job_type in job_types if not site.agenda.due(job_type)] == []


def test_a_due_time_a_year_ahead_is_corrected_without_evidence_of_a_step(ada, site):
    target = ada.library.targets.create(kind="webhook", label="", secrets=b"")
    ada.library.outbox.create(target=target, key="stuck", content="{}", due_at=time.time() + YEAR)
    ada.library.outbox.create(target=target, key="in backoff", content="{}", due_at=time.time() + HOUR)
    simulate_restart(site)
    assert [message["key"] for message in ada.library.outbox.due(target)] == ["stuck"]


@pytest.mark.parametrize("step", [YEAR, YEAR_2000 - time.time()], ids=["a year ahead", "in 2000"])
def test_a_run_with_a_wrong_clock_deletes_no_session_invitation_or_film(ada, site, clock, step):
    story, [photo_id] = ada.draft([photo(1)])
    render_columns = {"kind": "film", "plan": "{}", "seal": "", "photos": "[]", "state": "done"}
    ada.library.renders.create(story=story["id"], expires_at=time.time() + KEPT_SECONDS, **render_columns)
    tokens = {kind: accounts.issue(ada.library.tokens, kind) for kind in ("session", "invitation")}
    arrived_at = ada.library.photos.get(photo_id)["arrived_at"]
    for clock.offset in (0, step, step + HOUR, 0):
        simulate_restart(site)
        assert site.agenda.due("render") == []
    for kind, token in tokens.items():
        assert site.users.token(token["hash"], kind)
    assert ada.library.photos.get(photo_id)["arrived_at"] == arrived_at
    assert ada.library.renders.get(1)["expires_at"] <= time.time() + KEPT_SECONDS


def test_an_invitation_issued_a_year_ahead_expires_after_its_lifetime(ada, site, clock):
    clock.offset = YEAR
    simulate_restart(site)
    token = accounts.issue(ada.library.tokens, "invitation")
    clock.offset = 0
    simulate_restart(site)
    assert site.users.token(token["hash"], "invitation")
    for day in range(1, 18):
        clock.offset = day * DAY / 2
        simulate_restart(site)
    assert [row["kind"] for row in site._database["tokens"].rows] == ["api"]


def test_a_reset_clock_does_not_reschedule_the_weekly_digest(ada, site, model_files, clock):
    next_at = change_preferences(ada.library, weekly=True)["next_at"]
    clock.offset = YEAR_2000 - time.time()
    background = Background(site.home, model_files, Settings())
    background.dispatch()
    background._finish()
    assert ada.library.preferences.mine()["next_at"] == next_at


def test_every_due_time_column_is_corrected(site):
    columns = {
        (table.name, column.name)
        for table in site._database.tables
        for column in table.columns
        if re.fullmatch(r"(\w+_)?(due|retry)_at|next_\w+", column.name)
    }
    assert columns - set(clock_storage.DUE_COLUMNS) == {
        ("preferences", "next_at")
    }  # `run_if_due` corrects it


def test_a_post_whose_reply_is_lost_while_the_clock_is_ahead_is_not_repeated(ada, tmp_path, monkeypatch):
    album, _ = ada.upload({"a.jpg": jpeg(1)})
    ada.work()
    story = ada("POST /stories", album=album)
    with counterpart(FacebookPage, ada, tmp_path / "facebook") as facebook:
        link = facebook.link()
        for step in count():
            story = ada.edit(ada(f"GET /stories/{story['id']}"), "PATCH", title=f"Step {step}")
            ada.post(story, link, again=True)
            with monkeypatch.context() as patch, cut(step, "the reply is lost") as cut_requests:
                patch.setattr("photoplay.service.posting.sending.time", Mock(time=lambda: time.time() + DAY))
                ada.work("post")
            ada.work("post", impatient=True)
            assert len(facebook.posts()) == step + 1
            if not cut_requests:
                break
