from contextlib import closing

import pytest
from furniture import jpeg
from installation import Installation
from integration.steps import PASSWORD, go, press
from made import THUMBNAIL, photo
from playwright.sync_api import expect

from benchmarks.server import serving
from photoplay.service import accounts
from photoplay.service.care.backups import back_up, restore


@pytest.fixture
def server(tmp_path, model_files):
    """Serves a restored backup that has a share link, and quarantined files of Ada and of a lost account."""
    with closing(Installation(tmp_path / "original", model_files)) as installation:
        installation.start()
        installation.create_user("ada")
        installation.create_user("bob")
        accounts.reset_password(installation.site, 1, PASSWORD)
        ada = installation.sign_in(1)
        album, _ = ada.stock([photo(n) for n in range(3)], thumbnail=THUMBNAIL)
        ada.edit(ada("POST /stories", album=album), "POST /approve")
        link = ada("POST /stories/1/link")["link"]
        database = installation.copy_database()
        ada.upload({"a.jpg": jpeg("a")})
        installation.create_user("cy").upload({"c.jpg": jpeg("c")})
        installation.replace_database(database)
        installation.start()
        restore(tmp_path / "home", back_up(installation.home, tmp_path / "backup.zip")[0])
    with serving(tmp_path / "home") as (address, _):
        yield address, link


def test_confirming_access_and_importing_quarantined_files(new_page, server, check):
    page, link = new_page(), server[1]
    page.goto("/")
    page.get_by_label("Name").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.locator("#quarantine-notice")).to_contain_text("2 uploaded files")
    check(page, "recovery-notices")
    go(page, "Import or delete")
    check(page, "recovery-quarantine")
    page.locator("#suspended").scroll_into_view_if_needed()
    check(page, "recovery-suspended")

    assert page.request.get(link).status == 404
    page.locator("#suspended-share_link-1").get_by_role("button", name="Confirm").click()
    expect(page.locator("#suspended-share_link-1")).to_have_count(0)
    assert page.request.get(link).status == 200
    page.locator("#suspended").get_by_role("button", name="Revoke").click()
    expect(page.locator("#suspended")).to_have_count(0)

    page.get_by_label("What it is for").fill("Prometheus")
    page.get_by_label("Access").select_option("metrics")
    check(page, "metrics-token")
    press(page, "Make token")
    expect(page.get_by_text("Prometheus, metrics only")).to_be_attached()
    page.keyboard.press("Escape")

    page.get_by_label("They belong to").select_option(label="bob")
    press(page, "Assign")
    expect(page.get_by_text("From the former account")).to_have_count(0)
    press(page, "Import")
    expect(page.get_by_text("Recovered files")).to_be_visible()
    expect(page.locator("#quarantine-notice")).to_have_count(0)
