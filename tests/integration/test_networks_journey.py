"""The running service against stand-ins for the hosted networks."""

import re
import time

import pytest
from integration.steps import go, join, press, setup_link
from playwright.sync_api import expect
from standins import running
from standins.google import Google
from standins.hosted import CLIENT, SECRET
from standins.telegram import ADA, TOKEN, Telegram


@pytest.fixture
def page(new_page, server):
    return join(new_page(), setup_link(server[1]), "Ada")


def register(page, app, server, **fields):
    """The form has no field for a gateway, so that is added to its request."""
    page.route(
        f"**/api/v1/apps/{app}",
        lambda route: route.continue_(post_data=route.request.post_data_json | {"gateway": server.url}),
    )
    for label, value in fields.items():
        page.locator(f"#app-{app}").get_by_label(label).fill(value)
    page.locator(f"#app-{app}").get_by_role("button", name="Test and save").click()


def until(condition):
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)


def test_from_pairing_to_an_approval_in_the_chat(page, files, check):
    with running(Telegram()) as telegram:
        telegram.patience = 0.5
        page.goto("/settings/accounts")
        page.locator("summary", has_text="Telegram").click()
        go(page, "First register an app with it")
        register(page, "telegram", telegram, Token="1:wrong")
        expect(page.get_by_text("token is not valid")).to_be_visible()
        register(page, "telegram", telegram, Token=TOKEN)
        expect(page.get_by_text("The bot is @photo_bot.")).to_be_visible()
        press(page, "Close")
        check(page, "apps")
        go(page, "Link an account")
        page.locator("summary", has_text="Telegram").click()
        page.locator("details[open]").get_by_role("button", name="Link").click()
        code = page.get_by_role("link", name="Open it").get_attribute("href").partition("?start=")[2]
        check(page, "pairing")
        telegram.write(f"/start {code}")
        expect(page.get_by_role("heading", name="Ada (Telegram)")).to_be_visible()

        for name, content in files.items():
            telegram.send(content, name=name)
        for awaited, label in (
            ("Nothing goes out", "Swap a photo"),
            ("Which one", "2"),
            ("Which in place", "A"),
            ("Nothing goes out", "Approve"),
        ):
            until(
                lambda awaited=awaited: (
                    awaited in telegram.text()
                    and not any(m.get("text", "").startswith("Which") for m in telegram.chats[ADA][:-1])
                )
            )
            telegram.press(telegram.buttons()[label])
        until(lambda: "Approved." in telegram.text())
        page.goto("/")
        expect(page.get_by_text("Approved")).to_be_visible()
    assert telegram.faults == []


def test_picking_at_google_and_sharing_from_the_device(page, weekend, check):
    with running(Google()) as google:
        page.goto("/settings/apps?app=google")
        expect(page.locator("#app-google").get_by_label("Redirect address", exact=True)).to_have_value(
            re.compile("/oauth/callback$")
        )
        register(page, "google", google, **{"Client ID": CLIENT, "Client secret": SECRET})
        press(page, "Close")
        check(page, "app-google")
        page.route(
            "https://accounts.google.com/**",
            lambda route: route.fulfill(status=302, headers={"Location": google.agree(route.request.url)}),
        )
        go(page, "Link an account")
        page.locator("summary", has_text="Google Photos").click()
        page.locator("details[open]").get_by_role("button", name="Link").click()
        expect(page.get_by_role("heading", name="(Google Photos)")).to_be_visible()
        press(page, "Pick an event’s photos")
        expect(page.get_by_role("link", name="Choose them")).to_be_visible()
        check(page, "picking")
        google.pick(weekend)
        expect(page.get_by_text(f"{len(weekend)} photos", exact=True)).to_be_visible()
        press(page, "Test")
        expect(page.get_by_text("The link works")).to_be_visible()

    until(lambda: page.request.get("/api/v1/stories").json()["items"])
    page.add_init_script(
        "navigator.canShare = () => true; navigator.share = async (data) => { window.shared = data }"
    )
    page.goto("/stories/1")
    press(page, "Approve")
    expect(page.get_by_text("An edit will need approving again")).to_be_visible()
    press(page, "Post to…")
    go(page, "Share from this device")
    go(page, "One shape, for Instagram")
    page.wait_for_url("**shape=instagram")
    press(page, "Share 6 photos")
    shared = page.evaluate("[shared.text, shared.files.map(file => file.size > 5000 && file.name)]")
    assert shared == ["18–19 May 2024", [f"0{n}.jpg" for n in range(1, 7)]]
    check(page, "share")
