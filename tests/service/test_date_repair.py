"""Capture times do not depend on the system clock, and those that 0.4 discarded are read again."""

from contextlib import closing
from dataclasses import replace
from threading import Event

import msgspec
import numpy as np
import pytest
from filmed import video_bytes
from job_helpers import create_watched_album
from made import file_bytes, photo

from photoplay.analysis.encoding import encode_features
from photoplay.analysis.origin.names import read_name
from photoplay.analysis.picture import times
from photoplay.analysis.records import Metadata
from photoplay.service.analysing.worker import digest_of
from photoplay.service.library.date_repair import repair_dates
from photoplay.service.library.events import regroup
from photoplay.service.library.watching import scan
from photoplay.storage.feature_cache import FeatureCache
from photoplay.storage.library.schema.job_recovery import add_job_recovery

PIXELS = np.zeros((64, 64, 3), np.uint8)
SIDECAR = '{"title": "a.jpg", "photoTakenTime": {"timestamp": "1716026400"}}'


def apply_migration(site):
    for statement in ("trigger cancel_date_repair", "table date_repairs", "table clock_state"):
        site._database.execute(f"drop {statement}")
    add_job_recovery(site._database)


def store_undated_photo(user, name, content):
    """Store an upload as 0.4 did in the year 2000. Return its id."""
    original = photo(len(content))
    features = replace(original.features, metadata=Metadata())
    _, [photo_id] = user.stock([replace(original, name=name, digest=digest_of(content), features=features)])
    user.library.pictures.make_folders()
    user.library.pictures.original(photo_id).write_bytes(content)
    return photo_id


def test_parsing_does_not_read_the_system_clock(monkeypatch):
    class DatetimeIn2000(times.datetime):
        @classmethod
        def now(cls, tz=None):
            return cls(2000, 1, 2, tzinfo=tz)

    monkeypatch.setattr(times, "datetime", DatetimeIn2000)
    assert times.parse_time("2024:05:18 10:00:00").taken_at == "2024-05-18T10:00:00"
    assert read_name("IMG_20240518_100000.jpg").taken_at == "2024-05-18T10:00:00"


def test_an_undated_photo_gets_its_date_and_exclusion_without_analysis(ada, site, model_files):
    dated_id = store_undated_photo(ada, "a.jpg", file_bytes(PIXELS, "2024:05:18 10:00:00"))
    undated_id = store_undated_photo(ada, "b.jpg", file_bytes(PIXELS + 99))
    ada.library.periods.create(first_day="2024-05-18", last_day="2024-05-18")
    assert not ada.library.photos.described([dated_id])[dated_id]["barred"]
    apply_migration(site)

    original = ada.library.pictures.original(dated_id)
    unreachable = original.rename(original.with_name("unreachable"))
    repair_dates(site, model_files, Event())
    assert [row["id"] for row in site.upkeep.list_date_repairs("photo")] == [dated_id]
    unreachable.rename(original)
    repair_dates(site, model_files, Event())
    regroup(ada.library, model_files)

    rows = ada.library.photos.described([dated_id, undated_id]).values()
    assert [(row["taken_at"], row["barred"], row["pending"], row["model"]) for row in rows] == [
        ("2024-05-18T10:00:00", 1, 0, "made up"),
        (None, 0, 0, "made up"),
    ]
    assert site.upkeep.list_date_repairs("photo") == []


def test_a_dated_photo_is_not_read_again(ada, site):
    ada.stock([photo(1)])
    apply_migration(site)
    assert (site.upkeep.list_date_repairs("photo"), site.users.with_work()) == ([], [])


def test_a_date_in_a_file_name_is_recovered(ada, site, model_files, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(times, "LATEST_YEAR", 2001)
        photo_id = store_undated_photo(ada, "IMG_20240518_100000.jpg", file_bytes(PIXELS))
    assert ada.library.photos.get(photo_id)["taken_at"] is None
    apply_migration(site)
    regroup(ada.library, model_files)
    assert ada.library.photos.get(photo_id)["taken_at"] == "2024-05-18T10:00:00"


def test_a_date_in_a_watched_sidecar_is_recovered(ada, site, tmp_path, monkeypatch):
    album = create_watched_album(ada, directory := tmp_path / "watched")
    (directory / "a.jpg").write_bytes(file_bytes(PIXELS))
    (directory / "a.jpg.json").write_text(SIDECAR)
    with monkeypatch.context() as patch:
        patch.setattr(times, "LATEST_YEAR", 2001)
        scan(ada.library, ada.library.albums.get(album), Event())
    assert "2024-05-18" not in str(ada.library.notes.contents(album))
    apply_migration(site)
    scan(ada.library, ada.library.albums.get(album), Event())
    assert "2024-05-18" in str(ada.library.notes.contents(album))


@pytest.mark.parametrize(("preview", "expected_model"), [(None, None), ("/preview", "made up")])
def test_a_linked_photo_is_downloaded_again_only_if_its_tags_were_the_source(
    ada, site, preview, expected_model
):
    photo_id = store_undated_photo(ada, "a.jpg", file_bytes(PIXELS))
    remote = msgspec.json.encode({"preview": preview}).decode()
    site._database.execute("update files set path = x'61', remote = ?", [remote])
    apply_migration(site)
    assert ada.library.photos.get(photo_id)["model"] == expected_model
    assert site.upkeep.list_date_repairs("photo") == []


def test_an_undated_video_gets_its_date(ada, site, model_files):
    content = video_bytes([PIXELS] * 3, tags={"creation_time": "2024-05-18T10:00:00Z"})
    record = msgspec.json.encode({"metadata": Metadata(), "appeal": 0.5}).decode()
    video_id = ada.library.videos.create(
        name="a.mp4", digest=digest_of(content), pending=False, record=record
    )
    ada.library.pictures.make_folders()
    ada.library.pictures.video(video_id).write_bytes(content)
    apply_migration(site)
    repair_dates(site, model_files, Event())
    video = ada.library.videos.get(video_id)
    record = msgspec.json.decode(video["record"])
    assert (record["metadata"]["time"], record["appeal"]) == ("2024-05-18T10:00:00Z", 0.5)
    assert (video["unsettled"], video["pending"]) == (1, 0)


def test_the_command_line_cache_drops_only_undated_records_and_only_once(tmp_path):
    features = photo(1).features
    records = {
        "dated": encode_features(features),
        "undated": encode_features(replace(features, metadata=Metadata())),
        "unreadable": encode_features("the file is empty"),
    }
    with closing(FeatureCache(tmp_path, "model")) as cache:
        for digest, record in records.items():
            cache.save_features(digest, record)
        cache._database.execute("delete from _sqlite_migrations where name = 'delete_undated_records'")
    with closing(FeatureCache(tmp_path, "model")) as cache:
        assert [digest for digest in records if cache.features(digest)] == ["dated", "unreadable"]
        cache.save_features("undated", records["undated"])
    with closing(FeatureCache(tmp_path, "model")) as cache:
        assert cache.features("undated")
