from filmed import pan, shaken, video_bytes
from integration.steps import join, press, setup_link
from made import written
from playwright.sync_api import expect
from skimage import data


def plays(page, video):
    video.evaluate("video => { video.muted = true; return video.play(); }")
    page.wait_for_function("video => video.currentTime > 0", arg=video.element_handle())


def test_a_clip_joins_a_story(new_page, server, tmp_path, check, weekend):
    videos = {
        "VID_20240518_113000.mp4": video_bytes(pan(1.5), sound=1.5),
        "VID_20240519_090000.mp4": video_bytes(shaken(pan(1, data.astronaut(), (270, 480)))),
        "<b>cut.mov": b"not a video",
    }
    page = join(new_page(), setup_link(server[1]), "Ada")
    page.locator("input[type=file]").set_input_files(
        sorted(written(tmp_path / "in", weekend | videos).iterdir())
    )
    expect(page.get_by_text("and 3 videos added")).to_be_visible()
    press(page, "Make the story")
    page.wait_for_url("**/stories/1")

    page.goto("/videos")
    expect(page.locator("#videos video")).to_have_count(2)
    expect(page.locator("#videos li")).to_contain_text(["VID_20240518", "shaky", "Not read: it is damaged"])
    page.get_by_label("Never show").first.check()
    expect(page.locator("#videos li").first).to_contain_text("never shown")
    check(page, "videos")
    page.get_by_label("Never show").first.uncheck()
    expect(page.locator("#videos li").first).not_to_contain_text("never shown")
    press(page, "Delete video")
    press(page, "Delete video")
    expect(page.locator("#videos li")).to_have_count(2)

    page.goto("/stories/1")
    press(page, "Clips")
    plays(page, page.locator("#offers video").first)
    page.get_by_role("button", name="Add clip").first.click()
    expect(page.locator("#offers").get_by_role("button", name="Remove clip")).to_be_visible()
    check(page, "clips")
    press(page, "Add clip")
    expect(page.locator("#hero")).to_contain_text("and 2 clips")
    press(page, "Close")
    page.wait_for_function("() => [...document.querySelectorAll('video')].every(video => video.paused)")
    page.locator(".act video").first.scroll_into_view_if_needed()
    check(page, "editor-with-clips")

    press(page, "Approve")
    press(page, "Share a link")
    expect(page.locator("#message input")).to_be_visible()
    visitor = new_page()
    visitor.goto(page.locator("#message input").input_value())
    visitor.locator("video").first.scroll_into_view_if_needed()
    check(visitor, "shared-with-clips")
    plays(visitor, visitor.locator("video").first)
