"""A deleted photo leaves nothing of what its sidecars said."""

from exports import CAPTION, instagram, takeout_sidecar, xmp


def is_stored(user, text):
    return any(text.encode() in file.read_bytes() for file in user.library.site.home.glob("library.db*"))


def ids_of(user):
    user.work()
    return {photo["name"]: photo["id"] for photo in user.items("/photos")}


def test_a_sidecar_goes_with_the_last_file_that_needs_it(ada, files):
    pictures = {"a.jpg": files["cat.jpg"], "a-edited.jpg": files["coffee.jpg"], "b.jpg": files["rocket.jpg"]}
    notes = {
        "a.jpg.json": takeout_sidecar("a.jpg", description="At the clinic"),
        "a.xmp": xmp(Rating=2),
        "b.jpg.json": takeout_sidecar("b.jpg", description="Lift-off"),
    }
    album, _ = ada.upload(pictures | notes)
    ids = ids_of(ada)
    ada(f"DELETE /photos/{ids['a.jpg']}")
    assert set(ada.library.notes.contents(album)) == {"a.jpg.json", "b.jpg.json"}
    ada(f"DELETE /photos/{ids['a-edited.jpg']}")
    assert (is_stored(ada, "At the clinic"), is_stored(ada, "Lift-off")) == (False, True)


def test_a_list_of_posts_forgets_a_deleted_photos_words(ada, files):
    album, _ = ada.upload(instagram([files["cat.jpg"], files["coffee.jpg"]], files["rocket.jpg"]))
    first, second = ids_of(ada).values()
    ada(f"DELETE /photos/{first}")
    assert [text.count(CAPTION) for text in ada.library.notes.contents(album).values()] == [1]
    ada(f"DELETE /photos/{second}")
    assert not is_stored(ada, CAPTION)
