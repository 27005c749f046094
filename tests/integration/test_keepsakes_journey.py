from contextlib import closing

import pypdfium2
from integration.made_up_library import call_api, create_album
from integration.steps import join, press, setup_link
from made import tune, written
from playwright.sync_api import expect

from photoplay.storage.library import Site


def test_a_book_and_a_film(new_page, server, tmp_path, check, weekend):
    page = join(new_page(), setup_link(server[1]), "Ada")
    page.locator("input[type=file]").set_input_files(sorted(written(tmp_path / "in", weekend).iterdir()))
    press(page, "Make the story")
    press(page, "Photo book")
    page.wait_for_url("**/book")
    page.get_by_label("Title", exact=True).fill("Été <b> שלום")
    page.get_by_label("Title", exact=True).press("Enter")
    expect(page.locator("#table text").first).to_contain_text("Été <b>")
    page.wait_for_function("() => [...document.fonts].filter(font => font.status === 'loaded').length === 2")
    check(page, "book-cover")
    press(page, "Covers")
    check(page, "covers")
    press(page, "Cover 2")

    page.get_by_label("Turn the page").click()
    expect(page.locator(".where")).to_have_text("Pages 2–3")
    page.get_by_label("Sharpness").select_option("150")
    press(page, "Layout")
    expect(page.get_by_role("button", name="Layout 2")).to_be_visible()
    check(page, "layouts")
    press(page, "Layout 2")
    press(page, "Photo 1 on the left page")
    page.get_by_label("Caption").fill("The first morning")
    page.get_by_label("Caption").blur()
    expect(page.locator("#table")).to_contain_text("The first morning")
    check(page, "place")
    press(page, "Remove")
    expect(page.locator("#table")).not_to_contain_text("The first morning")
    press(page, "Undo")
    expect(page.locator("#table")).to_contain_text("The first morning")
    page.get_by_label("Pages", exact=True).and_(page.locator("input")).fill("4")
    expect(page.locator("#shelf a")).to_have_count(3)
    check(page, "book")

    press(page, "Make PDF")
    with page.expect_download() as download:
        press(page, "Download PDF")
    assert len(pypdfium2.PdfDocument(download.value.path())) == 4

    page.locator("#toolbar").get_by_role("link", name="Story").click()
    press(page, "Slideshow")
    expect(page.get_by_text("Making the film")).to_be_visible()
    page.locator("[data-music]").set_input_files(written(tmp_path, {"song.mp3": tune(2)}) / "song.mp3")
    expect(page.get_by_text("song.mp3")).to_be_visible()
    page.get_by_label("Seconds").fill("3")
    press(page, "Make the film")
    page.wait_for_function("() => Math.round(document.querySelector('video')?.duration) === 3")
    check(page, "slideshow")


def test_book_marks_a_missing_photo(new_page, server, tmp_path, check):
    page = join(new_page(), setup_link(server[1]), "Ada")
    story = call_api(page, "POST", "/stories", album=create_album(tmp_path / "home"))
    book = call_api(page, "POST", f"/stories/{story['id']}/book", afresh=False)
    with closing(Site(tmp_path / "home")) as site:
        photo_id = book["spreads"][0]["photos"][0]["id"]
        site._database.execute("update files set missing = true where photo = ?", [photo_id])
        site.library(1).photos.change(photo_id, missing=True)
    page.goto(f"/stories/{story['id']}/book?spread=1")
    expect(page.locator("#table text", has_text="Missing")).to_be_visible()
    check(page, "book-missing-photo")
    press(page, "Make PDF")
    expect(page.locator("#toast")).to_contain_text("1 missing photo")
