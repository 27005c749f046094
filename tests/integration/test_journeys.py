import base64
import shutil
import time
import zipfile

import pytest
import requests
from integration.steps import PASSWORD, go, join, press, setup_link
from playwright.sync_api import Error, expect

from benchmarks.server import serving

DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, content] of files) {
        dataTransfer.items.add(new File([Uint8Array.from(atob(content), c => c.charCodeAt(0))], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def order(page):
    return page.locator("figure").evaluate_all("figures => figures.map(figure => figure.id)")


def edited(page, action):
    """Does it, and waits for the page to show the next revision."""
    revision = int(page.locator("main").get_attribute("data-revision"))
    action()
    expect(page.locator("main")).to_have_attribute("data-revision", str(revision + 1))


def make_story(page):
    press(page, "Make the story")
    page.wait_for_url("**/stories/*")
    return page


@pytest.fixture(scope="session")
def staged(weekend, tmp_path_factory):
    folder = tmp_path_factory.mktemp("weekend")
    for name, content in weekend.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture
def owner(new_page, server):
    return join(new_page(), setup_link(server[1]), "Ada")


@pytest.fixture
def editor(owner, staged):
    owner.locator("input[type=file]").set_input_files(sorted(staged.iterdir()))
    expect(owner.get_by_text("14 photos added")).to_be_visible()
    expect(owner.locator("#suggested").get_by_text("14 photos")).to_be_visible()
    return make_story(owner)


def test_from_the_first_visit_to_a_shared_story(new_page, server, staged, check):
    page = new_page()
    page.goto("/")
    check(page, "before-setup")
    page.goto(link := setup_link(server[1]))
    check(page, "join")
    join(page, link, "Ada")
    for name in ("Library", "Events", "People", "Taste", "Settings", "Stories"):
        go(page, name)
        check(page, f"empty-{name.lower()}")

    files = [(file.name, base64.b64encode(file.read_bytes()).decode()) for file in staged.iterdir()]
    page.evaluate(DROP, [*files, ("<b>notes.txt", "")])
    expect(page.get_by_text("<b>notes.txt: neither a picture nor a zip")).to_be_visible()
    check(page, "refused-upload")
    press(page, "Close")
    expect(page.locator("#suggested").get_by_text("14 photos")).to_be_visible()
    check(page, "suggested")

    make_story(page)
    check(page, "editor")
    page.get_by_label("Title").fill("Launch <weekend>")
    press(page, "Approve")  # straight from the field, whose text must be saved first
    press(page, "Share a link")
    link = page.get_by_role("dialog").get_by_role("textbox").input_value()
    check(page, "share")
    press(page, "Copy")
    with page.expect_download() as download:
        go(page, "Download zip")
    assert len(zipfile.ZipFile(download.value.path()).namelist()) == 8

    visitor = new_page()
    visitor.goto(link)
    expect(visitor.get_by_role("heading", level=1)).to_have_text("Launch <weekend>")
    expect(visitor.locator("figure img")).to_have_count(6)
    check(visitor, "shared")
    press(page, "Revoke link")
    expect(page.get_by_text("Approved. An edit will need approving again")).to_be_visible()
    assert visitor.reload().status == 404
    check(visitor, "withdrawn")


def test_editing_with_taps(editor, check):
    page, before = editor, order(editor)
    page.locator("figure button").nth(1).click()
    expect(page.get_by_role("heading", name="Other takes")).to_be_visible()
    check(page, "alternatives")
    page.get_by_label("Caption").fill("Our cat")
    edited(page, lambda: page.get_by_label("Caption").blur())
    edited(page, lambda: press(page, "Earlier"))
    expect(page.get_by_role("heading", name="Photo 1 of 6")).to_be_visible()
    edited(page, lambda: page.locator(".strip button").first.click())
    assert order(page)[0] not in before
    expect(page.locator("figure").first).to_contain_text("Our cat")

    edited(page, lambda: page.get_by_label("Length").fill("3"))
    expect(page.locator("figure")).to_have_count(3)
    edited(page, lambda: page.get_by_label("Photos of people").fill("0"))
    expect(page.locator("output").last).to_have_text("0%")
    press(page, "Add")
    expect(page.get_by_text("Left out as documents")).to_be_visible()
    check(page, "add")
    edited(page, lambda: press(page, "Add page.jpg"))
    press(page, "Close")
    expect(page.get_by_label("Length")).to_have_value("4")
    while page.get_by_role("button", name="Undo").is_enabled():
        edited(page, lambda: press(page, "Undo"))
    assert order(page) == before


@pytest.mark.parametrize("screen", ["desktop"])
def test_editing_with_keys_and_by_dragging(editor):
    page, (a, b, c, *rest) = editor, order(editor)
    page.locator("figure button").first.focus()
    page.keyboard.press("ArrowRight")
    edited(page, lambda: page.keyboard.press("Shift+ArrowRight"))
    assert order(page) == [a, c, b, *rest]
    expect(page.locator(f"#{b} button")).to_be_focused()
    edited(page, lambda: page.keyboard.press("p"))
    expect(page.locator(f"#{b}")).not_to_contain_text("Pinned")
    edited(page, lambda: page.keyboard.press("Delete"))
    expect(page.locator(f"#{rest[0]} button")).to_be_focused()
    edited(page, lambda: page.keyboard.press("Control+z"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Photo 4 of 6")).to_be_visible()
    page.keyboard.press("Escape")
    edited(page, lambda: page.locator(f"#{c}").drag_to(page.locator(f"#{a}")))
    assert order(page) == [c, a, b, *rest]


@pytest.mark.parametrize("screen", ["desktop"])
def test_a_stale_tab_keeps_its_words_and_approves_nothing_unseen(editor):
    stale = editor.context.new_page()
    stale.goto(editor.url)
    editor.locator("figure button").first.focus()
    edited(editor, lambda: editor.keyboard.press("Delete"))
    stale.get_by_label("Title").fill("Typed with care")
    stale.evaluate("document.activeElement.blur(), document.querySelector('#next-step').click()")
    expect(stale.get_by_text("changed elsewhere")).to_be_visible()
    expect(stale.locator("figure")).to_have_count(5)
    expect(stale.get_by_label("Title")).to_have_value("Typed with care")
    expect(stale.locator(".state")).to_have_text("Draft")
    press(stale, "Approve")
    expect(stale.locator(".state")).to_have_text("Approved")
    editor.reload()
    expect(editor.get_by_label("Title")).to_have_value("Typed with care")


def test_people_vetoes_and_the_library(editor, check):
    page, story = editor, editor.url
    press(page, "Approve")
    expect(page.locator(".state")).to_have_text("Approved")
    go(page, "Taste")
    check(page, "taste")
    go(page, "People")
    check(page, "people")
    page.locator(".faces a").first.click()
    page.get_by_label("Name").fill("Eileen")
    press(page, "Never show")
    expect(page.get_by_role("button", name="Never show")).to_have_attribute("aria-pressed", "true")
    expect(page).to_have_title("Eileen · Photoplay")
    check(page, "person")
    page.goto(story)
    expect(page.get_by_text("needs approving again")).to_be_visible()
    expect(page.locator("figure")).to_have_count(4)  # also without the photographer, who could be her

    go(page, "Events")
    check(page, "events")
    go(page, "A weekend in")
    check(page, "event")
    press(page, "Split here")
    expect(page.locator(".card")).to_have_count(2)
    for box in page.get_by_role("checkbox").all():
        box.check()
    press(page, "Merge the selected events")
    expect(page.get_by_text("14 photos")).to_be_visible()

    go(page, "Library")
    check(page, "albums")
    page.locator(".card a").click()
    check(page, "album")
    page.get_by_role("button", name="cat.jpg").click()
    expect(page.get_by_role("heading", name="cat.jpg")).to_be_visible()
    check(page, "photo")
    press(page, "Delete photo")
    page.locator("#message").get_by_role("button", name="Delete photo").click()
    expect(page.get_by_text("13 photos")).to_be_visible()
    page.goto("/photos")
    check(page, "photos")
    page.goto("/stories/99")
    check(page, "not-found")


def test_an_invited_user_watches_an_allowed_folder(owner, new_page, staged, tmp_path, check):
    (folder := tmp_path / "camera").mkdir()
    shutil.copy(staged / "cat.jpg", folder)
    go(owner, "Settings")
    press(owner, "Invite")
    guest = join(new_page(), owner.get_by_role("dialog").get_by_role("textbox").input_value(), "Bob")
    owner.reload()
    owner.get_by_label("Folder on the server").fill(str(folder))
    owner.locator("#folders").get_by_role("combobox").select_option(label="Bob")
    press(owner, "Allow")
    expect(owner.get_by_text("camera, for Bob")).to_be_visible()
    check(owner, "settings")

    go(guest, "Library")
    press(guest, "Watch")
    expect(guest.get_by_role("img", name="cat.jpg")).to_be_visible()
    go(guest, "Settings")
    press(guest, "Sign out Bob")
    for password in ("wrong", PASSWORD):
        guest.wait_for_url("**/sign-in")
        check(guest, "sign-in")
        guest.get_by_label("Name").fill("bob")
        guest.get_by_label("Password").fill(password)
        with guest.expect_navigation():
            press(guest, "Sign in")
    expect(guest.get_by_role("heading", name="camera")).to_be_visible()


@pytest.mark.parametrize("screen", ["desktop"])
def test_analysis_and_sessions_survive_a_kill(owner, server, staged, tmp_path):
    cookies = {cookie["name"]: cookie["value"] for cookie in owner.context.cookies()}
    owner.locator("input[type=file]").set_input_files(sorted(staged.iterdir()))
    expect(owner.get_by_text("14 photos added")).to_be_visible()
    server[1].kill()
    server[1].wait()
    with serving(tmp_path / "home") as (address, _):
        for _ in range(300):
            if events := requests.get(f"{address}/api/v1/events", cookies=cookies).json()["items"]:
                break
            time.sleep(0.1)
    assert [event["photos"] for event in events] == [14]


def test_a_tap_is_not_lost_while_the_scripts_are_on_their_way(editor):
    held = []
    editor.route("**/share.js", lambda route: held.append(route))
    editor.reload(wait_until="commit")
    with pytest.raises(Error, match="Timeout"):
        editor.get_by_text("Post to…").click(timeout=1500)
    held.pop().continue_()
    press(editor, "Post to…")
    expect(editor.get_by_role("heading", name="Post to an account")).to_be_visible()
