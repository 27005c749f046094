import json
from contextlib import closing

from integration.steps import go, join, press, setup_link
from made import THUMBNAIL, file_bytes, photo, stock, zipped
from playwright.sync_api import expect
from skimage import data

from photoplay.storage.library import Site

DAY = 24 * 60


def look_for(page, words):
    page.get_by_role("searchbox").fill(words)
    with page.expect_navigation():
        page.get_by_role("searchbox").press("Enter")


def test_the_two_of_us_becomes_a_story(new_page, server, tmp_path, check, model_files):
    page = join(new_page(), setup_link(server[1]), "Ada")
    photos = [photo(9 * DAY * n, "ada", "ben", appeal=1 - n / 9, gps=(38.72, -9.14)) for n in range(6)]
    with closing(Site(tmp_path / "home")) as site:
        photos += [photo(0, "ada"), photo(1, "ada", "ben", "cy")]
        stock(site.library(1), photos, thumbnail=THUMBNAIL, model=model_files.identity())
    look_for(page, "")
    check(page, "search")
    look_for(page, "the two of us in Lisboa, 2024")
    expect(page.get_by_text("Which one is you?")).to_be_visible()
    page.get_by_role("button", name="Me", exact=True).first.click()
    expect(page.locator("#total")).to_have_text("6 photos")
    expect(page.locator("#understood")).to_contain_text("place Lisbon")
    check(page, "search-us")

    first = page.locator("#found .tile").first
    expect(first).to_have_id("photo-1")
    page.get_by_role("slider").press("Home")
    expect(first).to_have_id("photo-6")
    press(page, "Make a story")
    page.wait_for_url("**/stories/1")
    check(page, "search-story")


def test_a_caption_and_more_like_it(new_page, server, check):
    page = join(new_page(), setup_link(server[1]), "Ada")
    sidecar = {
        "title": "cat.jpg",
        "description": "Chelsea, très fière",
        "photoTakenTime": {"timestamp": "1716022800"},
    }
    cat = data.chelsea()
    files = {
        "cat.jpg": file_bytes(cat),
        "closer.jpg": file_bytes(cat[20:, 60:]),
        "rocket.jpg": file_bytes(data.rocket()),
    }
    content = zipped(files | {"cat.jpg.json": json.dumps(sidecar)})
    page.locator("input[type=file]").set_input_files(
        {"name": "pets.zip", "mimeType": "application/zip", "buffer": content}
    )
    expect(page.get_by_role("button", name="Make the story")).to_be_visible()
    look_for(page, "tres fiere")
    expect(page.locator("#found img")).to_have_attribute("alt", "cat.jpg")
    page.locator("#found .tile").click()
    go(page, "More like this")
    expect(page.locator("#found img")).to_have_attribute("alt", "closer.jpg")
    check(page, "search-like")
    look_for(page, "zebra")
    expect(page.get_by_text("Nothing matches “zebra”")).to_be_visible()
    check(page, "search-nothing")
