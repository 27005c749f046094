"""From a story to a post: its fit, its approval, and sending it once."""

import io
import time
from dataclasses import replace

import pytest
from cuts import CUTS, cut, post_with_every_cut
from made import face, photo
from PIL import Image
from standins.dav import PASSWORD
from standins.immich import KEY
from werkzeug import Response

from photoplay.analysis.picture.crop import frame_within
from photoplay.service.export.pictures import fitted

FAMILY = "👨‍👩‍👧‍👦"


@pytest.fixture
def story(ada, files):
    album, _ = ada.upload(files)
    ada.work()
    return ada("POST /stories", album=album)


@pytest.fixture
def link(ada, fediverse):
    return ada.link_by_oauth("mastodon", fediverse)


def latest(user, story):
    return user.items(f"/stories/{story['id']}/posts")[0]


def test_the_preview_is_what_is_sent_and_only_once_approved(ada, story, link, fediverse):
    first = story["photos"][0]["id"]
    story = ada.edit(story, f"PATCH /photos/{first}", caption="Café <b>", alt="A cup")
    ada.post(story, link, 409, approve=False)
    ada.work()
    assert fediverse.asked("POST", "media") == []
    preview, post = ada.post(story, link)
    assert ada.post(story, link)[1]["id"] == post["id"]  # a double click
    ada.post(story, link, 409, visibility="public")  # another tab
    ada.work()
    assert ada.post(story, link)[1]["state"] == "sent"
    ada.work()
    thread = fediverse.thread()
    assert [text for text, _ in thread] == ["18–19 May 2024\n\nCafé <b>\n\n1/2", "2/2"]
    assert [(text, len(pictures)) for text, pictures in thread] == [
        (p["text"], len(p["items"])) for p in preview["parts"]
    ]
    assert [item["photo"] for part in preview["parts"] for item in part["items"]] == [
        p["id"] for p in story["photos"]
    ]
    assert fediverse.statuses[0]["media_attachments"][0]["description"] == "A cup"
    assert {status["visibility"] for status in fediverse.statuses} == {"private"}
    assert not any(Image.open(io.BytesIO(data)).getexif() for _, pictures in thread for data in pictures)
    assert ada(f"GET /stories/{story['id']}")["state"] == "published"
    ada.work(impatient=True)
    assert ada(f"GET /links/{link}")["albums"][0]["photos"] == 0  # it counts as a story, and not twice


def test_a_story_that_changed_since_the_preview_is_not_posted(ada, story, link):
    seen = ada(f"GET /stories/{story['id']}/previews/{link}")["fingerprint"]
    ada.edit(story, "PATCH", title="Another")
    ada(f"POST /stories/{story['id']}/posts", 409, link=link, fingerprint=seen, approve=True)
    assert ada(f"GET /stories/{story['id']}")["state"] == "draft"


@pytest.mark.parametrize("change", ["veto", "stop", "reject", "delete"])
def test_a_change_of_mind_holds_back_the_rest_of_a_thread(ada, story, link, fediverse, change):
    _, post = ada.post(story, link)
    fediverse.intercept = lambda request: Response(status=503) if fediverse.statuses else None
    ada.work()
    assert (latest(ada, story)["state"], latest(ada, story)["parts_sent"]) == ("sending", 1)
    fediverse.intercept = lambda request: None
    if change == "veto":
        ada("PATCH /people/1", show="never")
    elif change == "reject":
        ada.edit(ada(f"GET /stories/{story['id']}"), "POST /reject")
    else:
        ada(f"POST /posts/{post['id']}/stop" if change == "stop" else f"DELETE /stories/{story['id']}")
    ada.work("post", impatient=True)
    assert (len(fediverse.statuses), ada.library.posts.get(post["id"])["state"]) == (1, "stopped")


def test_a_rate_limit_is_waited_out_and_a_refusal_is_told(ada, story, link, fediverse, mailbox):
    ada("POST /targets", kind="notification", url=mailbox.url)
    limited = Response("{}", 429, {"Retry-After": "1800"})
    fediverse.intercept = lambda request: limited if len(fediverse.media) == 3 else None
    _, post = ada.post(story, link)
    ada.work("post")
    assert ada.library.posts.get(post["id"])["due_at"] > time.time() + 1700
    refusal = Response('{"error": "Account suspended"}', 403)
    fediverse.intercept = lambda request: refusal if request.method == "POST" and fediverse.statuses else None
    ada.work(impatient=True)
    assert (latest(ada, story)["state"], len(fediverse.media)) == ("failed", 6)
    assert "Account suspended" in mailbox.text()
    fediverse.intercept = lambda request: None
    ada(f"POST /posts/{post['id']}/retry")
    ada.work()
    assert [len(pictures) for _, pictures in fediverse.thread()] == [3, 3]


def test_a_stop_that_came_too_late_leaves_a_finished_post(ada, story, link, fediverse):
    _, post = ada.post(story, link, thread=False)
    with cut(4, "the reply is lost"):
        ada.work("post")
    ada(f"POST /posts/{post['id']}/stop")
    ada.work("post", impatient=True)
    assert ada.post(story, link, thread=False)[1]["state"] == "sent"
    assert len(fediverse.statuses) == 1


def test_trying_a_failed_post_again_cannot_double_another(ada, story, link, fediverse):
    fediverse.intercept = lambda request: Response(status=403) if request.method == "POST" else None
    for visibility in ("private", "public"):
        _, public = ada.post(story, link, visibility=visibility)
        ada.work("post")
    fediverse.intercept = lambda request: None
    ada.post(story, link, visibility="private")
    ada.work("post")
    ada(f"POST /posts/{public['id']}/retry", 409)
    assert len(fediverse.thread()) == 2


def test_a_post_waits_for_a_new_sign_in(ada, story, link, fediverse):
    fediverse.tokens.clear()
    ada.post(story, link)
    ada.work()
    assert "sign in" in latest(ada, story)["problem"]
    ada.link_by_oauth("mastodon", fediverse)
    ada.work()
    assert len(fediverse.thread()) == 2


@pytest.mark.parametrize("how", CUTS)
def test_a_thread_survives_a_cut_at_every_step(ada, story, link, fediverse, how):
    def check(title, preview):
        assert [(text, len(pictures)) for text, pictures in fediverse.thread()] == [
            (f"{title}\n\n1/2", 3),
            ("2/2", 3),
        ]
        fediverse.statuses.clear()

    assert post_with_every_cut(ada, story, link, how, check) == 8


@pytest.mark.parametrize("how", CUTS)
def test_an_immich_album_survives_a_cut_at_every_step(ada, immich, files, how):
    ids = immich.put({name: files[name] for name in ("cat.jpg", "rocket.jpg")})
    link = ada.link("immich", immich, password=KEY)
    ada.upload({"coffee.jpg": files["coffee.jpg"]})
    ada.work()
    story = ada("POST /stories", album=ada(f"GET /links/{link}")["albums"][0]["id"])
    story = ada.edit(story, "POST /photos", photo=1)

    def check(title, preview):
        [album] = [album for album in immich.albums.values() if album["albumName"] == title]
        [made] = [made for made in immich.links if made["album"] is album]
        assert (made["showMetadata"], made["allowDownload"]) == (False, False)
        assert set(ids.values()) < set(immich.members[album["id"]]) == set(immich.assets)
        assert len(immich.assets) == 3

    assert post_with_every_cut(ada, story, link, how, check, visibility="link") == 6


@pytest.mark.parametrize("how", CUTS)
def test_a_nextcloud_folder_survives_a_cut_at_every_step(ada, story, nextcloud, how):
    link, story = ada.link_nextcloud(nextcloud), ada.edit(story, "POST /adjust", length=2)

    def check(title, preview):
        [folder] = nextcloud.folder.glob(f"Photoplay/{title[:-1][:50]}*")
        assert sorted(file.name for file in folder.iterdir()) == ["001.jpg", "002.jpg", "story.txt"]
        assert [share["path"] for share in nextcloud.shares].count(f"/Photoplay/{folder.name}") == 1

    assert post_with_every_cut(ada, story, link, how, check, visibility="link") >= 7
    ada.work(impatient=True)
    assert [album["photos"] for album in ada(f"GET /links/{link}")["albums"]] == [0, 0]


def test_pixelfed_gets_one_cropped_post_even_after_a_spent_key(ada, story, fediverse):
    fediverse.pixelfed = True
    link = ada.link_by_oauth("mastodon", fediverse)
    preview, post = ada.post(story, link)
    assert "holds 4 of the 6" in preview["notes"][0]
    fediverse.keys[f"{ada.library.posts.get(post['id'])['key']}-0"] = True
    ada.work()
    [(_, pictures)] = fediverse.thread()
    for item, data in zip(preview["parts"][0]["items"], pictures, strict=True):
        shown = Image.open(io.BytesIO(ada(f"GET /stories/{story['id']}/previews/{link}/{item['photo']}")))
        assert shown.size == Image.open(io.BytesIO(data)).size


def test_a_private_draft_is_replaced_by_the_story_and_spares_the_users_files(ada, story, dav):
    link = ada.link("webdav", dav, name="ada", password=PASSWORD)
    story = ada.edit(story, "PATCH", title="../Our: trip?")
    ada.post(story, link, approve=False, visibility="draft")
    ada.work()
    [draft] = dav.folder.glob("Photoplay drafts/Our trip (*)")
    assert f"/stories/{story['id']}" in (draft / "story.txt").read_text(encoding="utf-8")
    assert ada(f"GET /stories/{story['id']}")["state"] == "draft"
    (draft / "mine.txt").touch()
    ada.post(story, link)
    ada.work()
    assert [file.name for file in draft.iterdir()] == ["mine.txt"]
    assert len(list(dav.folder.glob("Photoplay/Our trip (*)/*.jpg"))) == 6


def test_a_rejected_draft_leaves_immich(ada, story, immich):
    link = ada.link("immich", immich, password=KEY)
    ada.post(story, link, approve=False, visibility="draft")
    ada.work()
    assert [(a["albumName"], a["shared"]) for a in immich.albums.values()] == [
        ("Draft: 18–19 May 2024", False)
    ]
    ada.edit(story, "POST /reject")
    ada.work()
    assert immich.albums == {}


def test_a_draft_leaves_immich_once_the_story_is_posted_elsewhere(ada, story, link, immich):
    ada.post(story, ada.link("immich", immich, password=KEY), approve=False, visibility="draft")
    ada.work()
    assert len(immich.albums) == 1
    ada.post(story, link)
    ada.work()
    assert immich.albums == {}


def test_a_draft_learns_from_its_audience_alone_and_names_newcomers(ada, link):
    [there] = [album["id"] for album in ada(f"GET /links/{link}")["albums"]]
    _, public = ada.stock([photo(None, *["ann"] * (n == 0)) for n in range(20)], shared=True)
    for id in public:
        ada.library.files.remove(
            [file["id"] for file in ada.library.files._rows("select id from files where photo = :p", p=id)]
        )
        ada.library.files.save_watched(there, str(id), photo=id, digest="", remote='{"public": true}')
    ada.stock([photo(None, "kid") for _ in range(60)], shared=True)
    album, _ = ada.stock([photo(10 * n, *[["ann"], ["kid"], [], []][n % 4]) for n in range(40)])
    aimed, general = (
        ada("POST /stories", album=album, audience=link),
        ada("POST /stories", album=album, length=12),
    )
    assert (aimed["length"], aimed["audience"]) == (12, link)
    assert aimed["people_share"] < 0.35 < 0.55 < general["people_share"]
    preview = ada(f"GET /stories/{general['id']}/previews/{link}?visibility=public")
    assert [ada(f"GET /people/{person['id']}")["photos"] for person in preview["newcomers"]] == [70]
    assert ada(f"GET /stories/{general['id']}/previews/{link}")["newcomers"] == []


def test_a_look_alike_of_someone_shown_is_still_a_newcomer(ada, link):
    [there] = [album["id"] for album in ada(f"GET /links/{link}")["albums"]]
    _, [shown] = ada.stock([photo(None, "ann")])
    ada.library.files.save_watched(there, "1", photo=shown, digest="", remote='{"public": true}')
    alike = replace(face("ann"), encoding=face("ann").encoding * 0.94)
    for one, count in ((alike, 1), ("ann", 0)):
        story, _ = ada.draft([photo(0, one)])
        assert len(ada(f"GET /stories/{story['id']}/previews/{link}?visibility=public")["newcomers"]) == count
    assert len(ada.items("/people")) == 1


def test_words_are_measured_as_the_service_does(ada, link):
    story, ids = ada.draft([photo(0)])
    for caption, is_cut in ((FAMILY * 280 + "x" * 10, False), ("é" * 600, True), ("http://a.b " * 30, True)):
        story = ada.edit(story, f"PATCH /photos/{ids[0]}", caption=caption)
        preview = ada(f"GET /stories/{story['id']}/previews/{link}")
        assert preview["parts"][0]["text"].endswith("…") == bool(preview["notes"]) == is_cut
    story = ada.edit(story, f"PATCH /photos/{ids[0]}", caption="x" * 479 + " @annabel@family.example")
    assert "@" not in ada(f"GET /stories/{story['id']}/previews/{link}")["parts"][0]["text"]


@pytest.mark.parametrize("tops", [[], [0.02], [0.88], [0.3, 0.5], [0.03, 0.87]])
def test_a_crop_cuts_no_face(tops):
    faces = [face(top, box=(0.3, top, 0.2, 0.1)) for top in tops]
    left, top, _, height = frame = frame_within(photo(0, *faces, size=(900, 1600)).features, 0.8, 1.8)
    assert all(top <= y and y + 0.1 <= top + height for y in tops)
    assert (left < 0) == (tops == [0.03, 0.87])
    Image.effect_noise((900, 1600), 60).convert("RGB").save(original := io.BytesIO(), "PNG")
    data = fitted(original.getvalue(), frame, 2000, 50_000)
    assert len(data) <= 50_000
    assert Image.open(io.BytesIO(data)).width / Image.open(io.BytesIO(data)).height == pytest.approx(
        0.8, abs=0.01
    )
