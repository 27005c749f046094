"""Text that is being typed survives navigation and an expired session, and no other user sees it."""

import pytest
from integration.made_up_library import call_api, create_album
from integration.steps import PASSWORD, join, press, setup_link
from playwright.sync_api import expect

TEXT = "Half a sentence <b>"


@pytest.fixture
def editor(new_page, server, tmp_path):
    """Ada's browser, on the editor of a story."""
    page = join(new_page(), setup_link(server[1]), "Ada")
    story = call_api(page, "POST", "/stories", album=create_album(tmp_path / "home"))
    page.goto(f"/stories/{story['id']}")
    return page


def get_caption_field(page):
    return page.get_by_role("textbox", name="Caption")


def type_caption(page, text=TEXT):
    page.locator("figure button").first.click()
    get_caption_field(page).fill(text)


def sign_in(page, name):
    expect(page.get_by_text("Welcome back")).to_be_visible()
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    page.locator("main[data-user]").wait_for()
    page.wait_for_load_state()


def wait_until_storage_is_empty(page):
    page.wait_for_function("() => localStorage.length === 0")


def test_text_survives_reload_back_and_closing_the_sheet(editor, check):
    page = editor
    type_caption(page)
    page.reload()
    expect(get_caption_field(page)).to_have_value(TEXT)
    check(page, "restored-caption")
    page.get_by_label("Alt text").fill("Two people")
    page.keyboard.press("Escape")
    expect(page.locator("figcaption b")).to_have_text(TEXT)
    expect(page.get_by_alt_text("Two people").first).to_be_visible()
    wait_until_storage_is_empty(page)

    page.route("**/api/v1/stories/**", lambda route: route.abort())
    page.get_by_label("Title").fill("Spring")
    page.go_back()
    page.unroute_all()
    page.go_forward()
    expect(page.get_by_label("Title")).to_have_value("Spring")
    press(page, "Photo book")
    page.wait_for_url("**/book")
    expect(page.get_by_label("Title", exact=True)).to_have_value("Spring")

    page.get_by_label("Subtitle").fill("With friends")
    page.reload()
    expect(page.get_by_label("Subtitle")).to_have_value("With friends")
    page.get_by_label("Subtitle").blur()
    expect(page.locator("#table")).to_contain_text("With friends")
    wait_until_storage_is_empty(page)


def test_caption_survives_an_expired_session(editor):
    page, story_url = editor, editor.url
    type_caption(page)
    page.context.clear_cookies()
    page.keyboard.press("Tab")
    sign_in(page, "Ada")
    expect(page).to_have_url(story_url)
    expect(get_caption_field(page)).to_have_value(TEXT)
    press(page, "Close")
    expect(page.locator("figcaption b")).to_have_text(TEXT)


def test_another_user_of_the_browser_gets_no_draft(editor, new_page):
    page = editor
    join(new_page(), call_api(page, "POST", "/invitations", name="Bob")["link"], "Bob")
    type_caption(page)
    page.context.clear_cookies()
    page.reload()
    assert TEXT in page.evaluate("JSON.stringify(localStorage)")
    sign_in(page, "Bob")
    wait_until_storage_is_empty(page)
    assert "Half a sentence" not in page.content()


def test_signing_out_deletes_drafts(editor):
    page = editor
    page.route("**/api/v1/stories/**", lambda route: route.abort())
    type_caption(page)
    page.goto("/settings")
    assert page.evaluate("localStorage.length") == 1
    press(page, "Sign out Ada")
    page.wait_for_url("**/sign-in")
    wait_until_storage_is_empty(page)


def test_draft_does_not_overwrite_a_newer_caption(editor):
    page = editor
    type_caption(page)
    story = call_api(page, "GET", "/stories/1")
    path = f"/stories/1/photos/{story['photos'][0]['id']}"
    call_api(page, "PATCH", path, revision=story["revision"], caption="From my phone")
    page.reload()
    expect(page.get_by_role("textbox", name="This was not saved")).to_have_value(TEXT)
    press(page, "Close")
    expect(get_caption_field(page)).to_have_value("From my phone")
    wait_until_storage_is_empty(page)
