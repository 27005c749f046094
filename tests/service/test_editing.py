from dataclasses import replace

import pytest
from made import face, photo

from photoplay.service.stories import material, remembering

PEOPLE = ["ann", "ben", "cy", "di"]


def outing(start=0):
    """Thirty shots of two takes each, in scenes of three. Every second shot shows someone."""
    return [
        photo(
            start + 20 * (n // 3) + n % 3 + take / 10,
            *[PEOPLE[n // 2 % 4]] * (n % 2),
            shot=f"{start} {n}",
            scene=f"{start} scene {n // 3}",
            appeal=0.4 + n * 7 % 10 / 30 - take / 10,
        )
        for n in range(30)
        for take in range(2)
    ]


def ids(story):
    return [pick["id"] for pick in story["photos"]]


def showing(story, person):
    return [pick["id"] for pick in story["photos"] if person in [shown["id"] for shown in pick["people"]]]


def unused(story):
    return [id for id in range(1, 61, 2) if id not in ids(story)]


@pytest.fixture
def story(ada):
    return ada.draft(outing(), 10)[0]


def test_a_draft_is_in_acts_with_reasons_and_is_made_once(ada, story):
    assert ids(story) == sorted(ids(story))
    assert {pick["act"] for pick in story["photos"]} == {1, 2, 3, 4}
    assert all("of 2 takes" in pick["reason"] for pick in story["photos"])
    assert (story["length"], story["people_share"], story["state"]) == (10, 0.5, "draft")
    assert ada("POST /stories", album=story["album"])["id"] == story["id"]


def test_alternatives_are_grouped_and_a_swap_keeps_place_and_words(ada, story):
    old = next(pick["id"] for pick in story["photos"] if pick["people"])
    related = ada(f"GET /stories/1/photos/{old}/alternatives")
    assert related["take"] == [old + 1]
    assert related["person"]
    assert all((id - 1) // 6 == (old - 1) // 6 for id in related["scene"])
    assert not {id for group in related.values() for id in group} & set(ids(story))

    story = ada.edit(
        ada.edit(story, f"PATCH /photos/{old}", caption="Hello", alt="A face"), "PATCH", cover=old
    )
    place, new = ids(story).index(old), related["person"][0]
    story = ada.edit(story, f"POST /photos/{old}/swap", replacement=new)
    pick = story["photos"][place]
    assert (pick["id"], pick["caption"], pick["alt"], story["cover"]) == (new, "Hello", "", new)


def test_regenerating_keeps_every_edit(ada, story):
    first, removed, swapped, worded, *_, last = ids(story)
    added = unused(story)[5]
    for request, body in [
        ("PATCH", {"title": "Ours"}),
        (f"POST /photos/{removed}/remove", {}),
        (f"POST /photos/{swapped}/swap", {"replacement": swapped + 1}),
        (f"PATCH /photos/{worded}", {"caption": "Look"}),
        ("POST /photos", {"photo": added}),
        (f"PATCH /photos/{last}", {"position": 1}),
        (f"PATCH /photos/{first}", {"position": 99}),
    ]:
        story = ada.edit(story, request, **body)
    ada.stock([photo(n * 30 + 5, appeal=0.99) for n in range(4)])
    for request, body in [
        ("POST /regenerate", {}),
        ("POST /adjust", {"length": 2}),
        ("POST /adjust", {"length": 50}),
    ]:
        story = ada.edit(story, request, **body)
        assert (story["title"], ids(story)[0], ids(story)[-1]) == ("Ours", last, first)
        assert ids(story)[1:-1] == sorted(ids(story)[1:-1])
        assert {swapped + 1, worded, added} < set(ids(story))
        assert not {removed, removed + 1, swapped} & set(ids(story))
        assert story["photos"][ids(story).index(worded)]["caption"] == "Look"
        acts = [pick["act"] for pick in story["photos"]]
        assert acts == sorted(acts)
    assert story["length"] == 29


def test_regenerating_sees_late_photos(ada, story):
    story = ada("POST /stories", event=1, length=10)
    _, [late] = ada.stock([photo(50, appeal=0.99)])
    assert late in ids(ada.edit(story, "POST /regenerate"))


def test_sliders_change_no_more_than_they_must(ada, story):
    longer = ada.edit(story, "POST /adjust", length=14)
    assert set(ids(story)) < set(ids(longer))
    shorter = ada.edit(longer, "POST /adjust", length=10)
    assert set(ids(shorter)) < set(ids(longer))
    assert (longer["length"], shorter["length"], shorter["people_share"]) == (14, 10, 0.5)
    for share in (0.7, 0.0, 1.0):
        changed = ada.edit(shorter, "POST /adjust", people_share=share)
        assert changed["people_share"] == share
        assert len(set(ids(changed)) - set(ids(shorter))) == round(10 * abs(share - shorter["people_share"]))
        shorter = changed


def test_undo_walks_back_to_the_first_draft(ada, story):
    edited = story
    for pick in story["photos"]:
        edited = ada.edit(edited, f"POST /photos/{pick['id']}/remove")
    ada.edit(edited, "POST /approve", 422)
    for _ in story["photos"]:
        edited = ada.edit(edited, "POST /undo")
    assert (edited["photos"], edited["can_undo"]) == (story["photos"], False)
    ada.edit(edited, "POST /undo", 409)


def test_a_second_tab_loses_nothing_silently(ada, story):
    ada.edit(story, "PATCH", title="First tab")
    for request in ("PATCH", "POST /approve", "POST /undo"):
        assert "changed elsewhere" in ada.edit(story, request, 409)["message"]
    assert ada("GET /stories/1")["title"] == "First tab"


def test_a_document_can_be_added(ada):
    board = photo(5)
    story, [*_, id] = ada.draft(
        [photo(1), photo(9), replace(board, features=replace(board.features, kind="document"))]
    )
    assert ids(story) == [1, 2]
    assert ids(ada.edit(story, "POST /photos", photo=id)) == [1, id, 2]


def test_a_veto_reaches_pins_and_the_undo_history(ada, story):
    person = next(pick["people"][0]["id"] for pick in story["photos"] if pick["people"])
    theirs = showing(story, person)[0]
    story = ada.edit(ada.edit(story, "PATCH", cover=theirs), "PATCH", title="x")
    ada(f"PATCH /people/{person}", show="never")
    story = ada("GET /stories/1")
    assert (showing(story, person), story["length"], "taken out" in story["notice"]) == ([], 10, True)
    assert story["cover"] in ids(story)
    for request, body in (("POST /undo", {}), ("POST /adjust", {"length": 50})):
        story = ada.edit(story, request, **body)
        assert showing(story, person) == []
    ada.edit(story, "POST /photos", 422, photo=theirs)


def test_a_veto_finds_a_passer_by_and_the_take_in_which_they_turn_away(ada):
    behind = replace(face("ex"), prominent=False)
    story, _ = ada.draft(
        [photo(0, "ex"), photo(9, behind), photo(20, "ex", shot="a"), photo(20.1, shot="a"), photo(30)]
    )
    ada(f"PATCH /people/{story['photos'][0]['people'][0]['id']}", show="never")
    assert ids(ada("GET /stories/1")) == [5]


@pytest.mark.parametrize(
    ("request_", "body", "left"),
    [
        ("PATCH /photos/1", {"hidden": True}, [2, 3]),
        ("DELETE /photos/2", {}, [1, 3]),
        ("PATCH /albums/2", {"hidden": True}, [1, 2]),
        ("DELETE /albums/1", {}, [3]),
        ("POST /hidden-periods", {"first_day": "2024-05-19", "last_day": "2024-05-20"}, [1]),
        ("POST /hidden-periods", {"first_day": "2024-01-01", "last_day": "2024-12-31"}, []),
    ],
)
def test_photos_albums_and_periods_leave_drafts(ada, request_, body, left):
    photos = [photo(day * 24 * 60) for day in range(3)]
    ada.draft(photos)
    ada.stock(photos[2:])
    ada(request_, **body)
    assert ids(ada("GET /stories/1")) == left
    assert ada.client.get("/").status_code == ada.client.get("/stories/1").status_code == 200


def test_show_more_and_show_less(ada):
    counts, (story, _) = {}, ada.draft(outing(), 16)  # two people photos each
    for wish in ("less", "usual", "more"):
        ada("PATCH /people/1", show=wish)
        story = ada.edit(story, "POST /regenerate")
        counts[wish] = len(showing(story, 1))
    assert 0 == counts["less"] < counts["usual"] < counts["more"]


def test_shared_albums_and_approved_stories_are_the_context(ada, story):
    assert ada("GET /taste")["context_people_share"] is None
    ada.edit(story, "POST /approve")
    ada.stock([photo(None, "gran") for _ in range(10)], shared=True)
    taste = ada("GET /taste?story=1")
    assert (taste["context_people_share"], taste["story_people_share"]) == (0.75, 0.5)
    assert (taste["characters"][0]["in_context"], taste["characters"][0]["in_story"]) == (10, 0)

    later, [*_, gran] = ada.draft([*outing(9000), photo(9050, "gran", appeal=0.2)], 5)
    assert "from 10 of your shared photos" in later["photos"][ids(later).index(gran)]["reason"]


def test_removals_shift_later_drafts(ada):
    seen = []
    for week in range(4):
        story, _ = ada.draft(outing(week * 10_000), 16)
        seen.append(len(unwanted := showing(story, 1)))
        for id in unwanted:
            story = ada.edit(story, f"POST /photos/{id}/remove")
        ada.edit(story, "POST /approve")
    assert seen[0] >= 2
    assert seen[-1] == 0


@pytest.mark.parametrize("method", ["scalable", "salient"])
def test_another_method_chooses_around_the_edits(ada, story, method):
    pinned, removed = ids(story)[:2]
    story = ada.edit(story, f"PATCH /photos/{pinned}", pinned=True)
    before = story = ada.edit(story, f"POST /photos/{removed}/remove")
    story = ada.edit(story, "POST /regenerate", method=method)
    assert (story["method"], len(ids(story))) == (method, 9)
    assert ids(story) != ids(before) and pinned in ids(story)

    longer = ada.edit(story, "POST /adjust", length=40)
    assert set(ids(story)) < set(ids(longer))
    assert len({(id - 1) // 2 for id in ids(longer)} - {(removed - 1) // 2}) == len(ids(longer)) == 29
    shorter = ada.edit(longer, "POST /adjust", length=4)
    assert (shorter["method"], len(ids(shorter))) == (method, 4) and pinned in ids(shorter)
    ada.edit(shorter, "POST /adjust", 422 if method == "salient" else 200, people_share=1)


def test_a_story_can_start_with_another_method(ada):
    album, _ = ada.stock(outing())
    story = ada("POST /stories", album=album, method="salient", length=5)
    assert [pick["reason"].startswith("Draws the eye") for pick in story["photos"]] == [True] * 5


@pytest.mark.parametrize("veto_first", [True, False])
@pytest.mark.parametrize("what", ["photo", "album", "period"])
def test_hiding_a_photo_hides_its_copy_in_another_album_but_not_its_retake(ada, veto_first, what):
    original, retake = photo(0, shot="cake"), photo(0.1, shot="cake")
    sent = photo(size=(1600, 1200))
    sent = replace(sent, features=replace(sent.features, look=original.features.look))
    album, [hidden] = ada.stock([original])
    retakes, [other_take] = ada.stock([retake])
    chat, [copy, other] = ada.stock([sent, photo(5000)])
    if not veto_first:
        assert copy in ids(ada("POST /stories", album=chat))
    if what == "period":
        ada("POST /hidden-periods", first_day="2024-05-18", last_day="2024-05-18")
    else:
        ada(f"PATCH /photos/{hidden}" if what == "photo" else f"PATCH /albums/{album}", hidden=True)
        assert ids(ada("POST /stories", album=retakes)) == [other_take]
    assert ids(ada("POST /stories", album=chat)) == [other]


def test_an_event_is_read_once_for_its_draft_its_edits_and_its_review(ada, monkeypatch):
    reads, read = [], material.read_structure
    monkeypatch.setattr(material, "read_structure", lambda *given: reads.append(given) or read(*given))
    story, _ = ada.draft(outing())
    ada.edit(story, "POST /adjust", length=5)
    assert sum(ada(f"GET /albums/{story['album']}/cull")["counts"].values()) == 60
    assert len(reads) == 1


def test_a_result_larger_than_the_cache_is_still_remembered(ada):
    make = remembering.remembered(len)(lambda library, size: [0] * size)
    assert make(ada.library, 2 * remembering.PHOTOS) is make(ada.library, 2 * remembering.PHOTOS)


def test_a_search_for_nothing_drafts_nothing_and_only_photos_offer_a_story(ada):
    album, _ = ada.stock(outing())
    ada("POST /search/story", 422, q=" ")
    assert ada.items("/stories") == []
    filmed = ada("POST /albums", name="Videos")["id"]
    video = ada.library.videos.create(name="walk.mp4", digest="made up")
    ada.library.video_files.save(filmed, video=video, name="walk.mp4", digest="made up")
    assert ["Make the story" in ada.client.get(f"/albums/{id}").text for id in (album, filmed)] == [
        True,
        False,
    ]
