"""Repeat posts, notification options and unlinking, in a browser."""

from integration.real import eventually
from integration.steps import go, join, press, setup_link
from integration.test_linked_journey import link
from playwright.sync_api import expect
from standins.dav import PASSWORD


def test_confirm_a_repeat_choose_notification_options_and_unlink(
    server, new_page, check, dav, mailbox, files
):
    dav.put({name: files[name] for name in ("cat.jpg", "coffee.jpg", "rocket.jpg")}, "Camera")
    page = join(new_page(), setup_link(server[1]), "Ada")
    link(page, "WebDAV", server=dav.url, name="ada", password=PASSWORD)
    expect(page.locator("li", has_text="Your photos there")).to_contain_text("3 photos")
    eventually(lambda: not page.request.get("/api/v1/progress").json()["waiting"])
    album_url = page.get_by_role("link", name="Your photos there").get_attribute("href")
    headers = {"X-CSRFToken": page.locator("main").get_attribute("data-csrf")}

    def open_preview_of_new_story():
        body = {"album": int(album_url.rpartition("/")[2])}
        story = page.request.post("/api/v1/stories", data=body, headers=headers).json()
        page.goto(f"/stories/{story['id']}/post/1")

    open_preview_of_new_story()
    press(page, "Approve and post")
    expect(page.get_by_text("Posted to")).to_be_visible()
    open_preview_of_new_story()
    expect(page.locator("#repeats li")).to_have_count(3)
    check(page, "repeats")
    press(page, "Approve and post again")
    expect(page.locator("#message")).to_contain_text("Already posted there: photos 1, 2, 3.")
    page.locator("#message").get_by_role("button", name="Approve and post again").click()
    expect(page.get_by_text("Posted to")).to_be_visible()
    assert len(list(dav.folder.glob("Photoplay/*/*.jpg"))) == 6

    page.goto("/settings/drafts")
    page.get_by_label("Apprise address").fill(mailbox.url)
    press(page, "Add")
    page.locator("#target-1").get_by_label("With titles and place names").check()
    expect(page.get_by_text("Saved.")).to_be_visible()
    [target] = page.request.get("/api/v1/targets").json()["items"]
    assert (target["pictures"], target["locations"]) == (False, True)
    check(page, "notification-options")

    go(page, "Linked accounts")
    press(page, "Unlink")
    expect(page.locator("#message")).to_contain_text("It deletes 3 photos")
    expect(page.locator("#message")).to_contain_text("loses 3 of its 3 photos")
    check(page, "unlink")
