from integration.made_up_library import call_api, create_album
from integration.steps import go, join, press, setup_link
from playwright.sync_api import expect


def test_merging_undoing_and_deleting_people(new_page, server, tmp_path, check):
    page = join(new_page(), setup_link(server[1]), "Ada")
    album_id = create_album(tmp_path / "home")
    for person, name in zip(call_api(page, "GET", "/people")["items"], ("Ann", "Ben"), strict=True):
        call_api(page, "PATCH", f"/people/{person['id']}", name=name)
    go(page, "People")
    for name in ("Ann", "Ben"):
        page.get_by_label(f"Select {name}").check()
    press(page, "Merge into one person")
    expect(page.get_by_role("textbox", name="Name")).to_have_value("Ann / Ben")
    check(page, "merged-person")
    press(page, "Undo merge")
    expect(page.locator(".faces b")).to_have_text(["Ann", "Ben"])

    call_api(page, "DELETE", f"/albums/{album_id}")
    go(page, "Ann")
    press(page, "Never show")
    expect(page.locator("#veto")).to_be_visible()
    check(page, "person-without-photos")
    press(page, "Delete person")
    press(page, "Delete person")
    expect(page.locator(".faces b")).to_have_text(["Ben"])
