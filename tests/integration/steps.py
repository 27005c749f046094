"""What a person does in the browser."""

from playwright.sync_api import expect

PASSWORD = "correct horse"


def setup_link(process):
    return next(line.strip() for line in process.stdout if "/join/" in line)


def join(page, link, name):
    page.goto(link)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Make account")
    expect(page.get_by_text("Turn a pile of photos into a story")).to_be_visible()
    page.wait_for_load_state()
    return page


def press(page, name):
    button = page.get_by_role("button", name=name, exact=True).last
    (button.tap if page.viewport_size["width"] < 500 else button.click)()


def go(page, name):
    page.get_by_role("link", name=name).first.click()
    page.wait_for_load_state()
