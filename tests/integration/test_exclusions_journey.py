from contextlib import closing

from integration.made_up_library import call_api
from integration.steps import join, press, setup_link
from made import THUMBNAIL, face, photo, stock
from playwright.sync_api import expect
from story_factories import make_photos

from photoplay.storage.library import Site


def test_excluding_undoing_and_revoking_in_the_editor(new_page, server, tmp_path, check):
    page = join(new_page(), setup_link(server[1]), "Ada")
    photos = [photo(0, "ex", appeal=1), photo(30, face("ann", frontal=0.2), appeal=0)]
    with closing(Site(tmp_path / "home")) as site:
        album_id, _ = stock(site.library(1), [*photos, *make_photos(8, 60)], thumbnail=THUMBNAIL)
        call_api(page, "POST", "/stories", album=album_id, length=6)
        call_api(page, "POST", "/stories/1/photos", revision=1, photo=2)
        story = call_api(page, "PATCH", "/stories/1/photos/2", revision=2, pinned=False)
        page.goto("/stories/1")
        press(page, "Approve")
        press(page, "Share a link")
        expect(page.locator(".state")).to_have_text("Published")
        missing_id = story["photos"][-1]["id"]
        with site.users.writing():  # its file too, or the background would clear the flag
            site._database.execute("update files set missing = 1, gone = 1 where photo = ?", [missing_id])
            site.library(1).photos.change(missing_id, missing=True)

    page.reload()
    page.locator("#open-2").click()
    press(page, "Never show this photo")
    expect(page.locator(".mark", has_text="Replacement")).to_have_count(1)
    press(page, "Undo")
    expect(page.locator("#pick-2")).to_be_visible()
    expect(page.locator(".state")).to_have_text("Published")

    # Were the person recognised in the story, its uncertain photo would leave by itself.
    call_api(
        page, "POST", "/stories/1/photos/1/remove", revision=call_api(page, "GET", "/stories/1")["revision"]
    )
    call_api(page, "PATCH", "/people/1", show="never")
    page.reload()
    expect(page.locator("#pick-2 .mark")).to_contain_text("Check")
    expect(page.locator(".mark", has_text="Missing")).to_have_count(1)
    check(page, "editor-after-exclusion")
    press(page, "Replace them")
    expect(page.locator("#pick-2")).to_have_count(0)
    press(page, "Revoke link")
    expect(page.locator("#paused")).to_have_count(0)
