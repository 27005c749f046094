from exports import CAPTION, facebook, in_parts, instagram
from integration.steps import go, join, press, setup_link
from made import file_bytes, written, zipped
from messy import CAMERA, messy, outing
from playwright.sync_api import expect
from skimage import data


def drop_folder(page, folder):
    """As the system does it, since a script cannot make a folder to drop."""
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        dragged = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
        session.send("Input.dispatchDragEvent", {"type": step, "x": 150, "y": 300, "data": dragged})


def test_a_messy_folder_with_a_wrong_clock(new_page, server, tmp_path, check):
    page = join(new_page(), setup_link(server[1]), "Ada")
    drop_folder(page, written(tmp_path / "Outing", messy(outing())))
    expect(page.get_by_text("25 photos added")).to_be_visible()
    expect(page.locator("#suggested").get_by_text("23 photos")).to_be_visible()
    press(page, "Make the story")
    page.get_by_text(f"The clock of {CAMERA} is moved by +3h").click()
    check(page, "clocks")

    shift = page.get_by_label(CAMERA)
    shift.fill("soon")
    shift.press("Enter")
    expect(page.get_by_text("Write a shift in days")).to_be_visible()
    shift.fill("+1d")
    shift.press("Enter")
    expect(page.get_by_text("set by you")).to_be_visible()
    expect(page.get_by_role("heading", name="Sunday 19 May").first).to_be_visible()


def test_an_export_in_parts(new_page, server, tmp_path, check):
    page = join(new_page(), setup_link(server[1]), "Ada")
    export = instagram([file_bytes(data.coffee()), file_bytes(data.rocket())], file_bytes(data.astronaut()))
    parts = {f"instagram-ada-00{n}.zip": zipped(part) for n, part in enumerate(in_parts(export))}
    page.locator("input[type=file]").set_input_files(sorted(written(tmp_path / "in", parts).iterdir()))
    expect(page.get_by_text("2 photos added. Left out, being in no post or album: 2.")).to_be_visible()
    go(page, "Library")
    go(page, "instagram-ada")
    expect(page.get_by_text("2 photos in its posts and albums count as already shared")).to_be_visible()
    expect(page.locator(".tile img")).to_have_count(2)
    check(page, "export")
    page.locator(".tile").first.click()
    expect(page.get_by_text(CAPTION)).to_be_visible()
    check(page, "caption")


def test_a_part_is_sent_again_when_a_later_one_lists_its_pictures(new_page, server, tmp_path):
    page = join(new_page(), setup_link(server[1]), "Ada")
    export = facebook([file_bytes(data.coffee()), file_bytes(data.rocket())], file_bytes(data.astronaut()))
    album = {name: export.pop(name) for name in list(export) if "/album/" in name}
    parts = [export, *[{"other.json": b"{}"}] * 7, album]  # more than one request holds
    files = {f"facebook-00{n}.zip": zipped(part) for n, part in enumerate(parts)}
    page.locator("input[type=file]").set_input_files(sorted(written(tmp_path / "in", files).iterdir()))
    expect(page.get_by_text("2 photos added. Left out, being in no post or album: 2.")).to_be_visible()
