"""Posts, drafts and notification targets of release 0.4 after the upgrade."""

import json
import sqlite3
from contextlib import closing

import pytest
from folders import unpacked

from photoplay.service.chat.tasks import decode_task
from photoplay.service.posting.history import get_post_statuses
from photoplay.service.posting.journal import posted_ids
from photoplay.service.posting.retraction import retract_excluded_photos
from photoplay.storage.library import Site

MASTODON_LINK_ID, IMMICH_LINK_ID, CHAT_ID = 1, 2, 4
POSTED_PHOTO_IDS = [2, 3, 4]


@pytest.fixture
def upgrade(tmp_path):
    """Return a function that runs SQL on the released library, upgrades it and returns its first user's."""
    home, sites = unpacked("home-3.tar.xz", tmp_path / "home"), []

    def upgrade_library(script=""):
        with closing(sqlite3.connect(home / "library.db", autocommit=True)) as connection:
            connection.executescript(script)
        sites.append(Site(home, prepare=True))
        return sites[-1].library(1)

    yield upgrade_library
    for site in sites:
        site.close()


@pytest.mark.parametrize(
    ("script", "expected_status"),
    [
        ("", "posted"),
        ("update posts set story = null", "posted"),
        ("""update posts set state = 'failed', journal = '{"tried_at": 1}'""", "in_doubt"),
        ("update posts set state = 'failed', journal = '{}'", None),
        ("update posts set is_draft = true", None),
    ],
)
def test_recorded_posts_enter_the_history(upgrade, script, expected_status):
    library = upgrade(script)
    expected = dict.fromkeys(POSTED_PHOTO_IDS, expected_status) if expected_status else {}
    assert get_post_statuses(library, MASTODON_LINK_ID, POSTED_PHOTO_IDS) == expected
    assert ("103" in library.posts.history.list_remote_ids(MASTODON_LINK_ID)) == (expected_status == "posted")


def test_the_post_of_a_deleted_story_keeps_its_remote_id_and_loses_its_words(upgrade):
    library = upgrade("update posts set story = null")
    assert posted_ids(library, MASTODON_LINK_ID) == {"103"}
    assert "First" not in library.posts.get(1)["plan"]


def test_existing_drafts_and_chat_messages_can_be_retracted(upgrade):
    library = upgrade(f"""update posts set is_draft = true, cancelled = true, link = {IMMICH_LINK_ID};
        update chats set shown = '{{"1 photos": ["7", "8"], "1 question": ["9"]}}'""")
    for is_excluded in (False, True):
        library.photos.change(POSTED_PHOTO_IDS[1], hidden=is_excluded)
        library.site._database.execute("update photos set pending = false")
        for link_id in (IMMICH_LINK_ID, CHAT_ID):
            retract_excluded_photos(library, link_id)
        tasks = [decode_task(row["content"]) for row in library.chats.tasks(CHAT_ID)]
        retracted_ids = [id for task in tasks for id in task.retracted_messages]
        expected = (True, ["7", "8"]) if is_excluded else (False, [])
        assert (library.posts.get(1)["has_excluded_photo"], retracted_ids) == expected


def test_targets_and_queued_messages_lose_covers_and_locations(upgrade):
    library = upgrade("""update targets set kind = 'notification', pictures = true;
        update outbox set content = '{"title": "Your draft is ready", "text": "Paris", "story": 1}'""")
    [target] = library.targets.all()
    assert (target["pictures"], target["locations"]) == (False, False)
    content = json.loads(library.outbox.get(1)["content"])
    assert (content["text"], content["detailed_text"]) == ("http://localhost/", "Paris")
