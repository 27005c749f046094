import zipfile

from integration.steps import go, join, press, setup_link
from playwright.sync_api import expect


def test_reviewing_takes_and_asking_why(new_page, server, staged, check):
    page = join(new_page(), setup_link(server[1]), "Ada")
    page.locator("input[type=file]").set_input_files(sorted(staged.iterdir()))
    expect(page.get_by_text("photos added")).to_be_visible()
    go(page, "Library")
    page.locator(".card a").first.click()
    go(page, "Review the takes")
    expect(page.locator("#tally")).to_contain_text("Keep 7", timeout=120_000)  # it follows the analysis
    expect(page.locator("#left-out")).to_be_hidden()
    go(page, "With a reject")
    expect(page.locator(".take.reject", has_text="cat-blurred.jpg")).to_contain_text("Blurred")
    page.locator(".closeups img").first.scroll_into_view_if_needed()
    expect(page.locator(".closeups img").first).to_have_js_property("naturalHeight", 192)
    check(page, "review")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download sidecars").click()
    assert "cat-blurred.jpg.xmp" in zipfile.ZipFile(download.value.path()).namelist()

    press(page, "cat-blurred.jpg")
    press(page, "Why this photo?")
    expect(page.get_by_text("It is blurred.")).to_be_visible()
    press(page, "Back")
    expect(page.get_by_role("link", name="More like this")).to_be_visible()
    press(page, "Close")

    page.locator("h1 a").click()
    press(page, "Make the story")
    page.locator("figure[data-photo] button").nth(3).click()
    press(page, "Why this photo?")
    expect(page.locator("#reason")).to_contain_text("takes")
    expect(page.locator(".why").get_by_text("eyes open (")).to_be_visible()
    for picture in page.locator(".planes img").all():
        expect(picture).to_have_js_property("naturalWidth", 800)
    check(page, "why")
    press(page, "Back")
    expect(page.get_by_role("button", name="Pin")).to_be_visible()


def test_the_commands_pages(new_page, run, staged, tmp_path, check):
    run("cull", staged, "--out", tmp_path / "review")
    run("inspect", staged / "astronaut.jpg", "--explain", tmp_path / "why")
    page = new_page()
    page.goto((tmp_path / "review/index.html").as_uri())
    expect(page.get_by_alt_text("page.jpg")).to_be_hidden()
    expect(page.locator(".frame img").first).not_to_have_js_property("naturalWidth", 0)
    check(page, "review-file")
    page.get_by_text("Documents (1)").click()
    expect(page.locator(".frame:visible")).to_have_count(1)
    page.goto((tmp_path / "why/index.html").as_uri())
    check(page, "why-file")
