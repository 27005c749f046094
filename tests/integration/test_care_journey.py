import re
import zipfile

from integration.steps import PASSWORD, go, join, press, setup_link
from playwright.sync_api import expect


def test_taking_ones_data_and_leaving(new_page, server, staged, tmp_path, check):
    page = join(new_page(), setup_link(server[1]), "Ada")
    page.locator("input[type=file]").set_input_files(staged / "cat.jpg")
    expect(page.get_by_text("photo added")).to_be_visible()
    go(page, "Settings")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download my data").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        [cat] = [name for name in archive.namelist() if name.endswith("/cat.jpg")]
        assert archive.read(cat) == (staged / "cat.jpg").read_bytes()

    page.locator("#delete-1 summary").click()
    page.get_by_label("Your password").fill(PASSWORD)
    check(page, "your-data")
    press(page, "Delete account")
    expect(page.get_by_text("Everything that Ada has")).to_be_visible()
    press(page, "Delete account")
    expect(page).to_have_title(re.compile("Sign in"))
    assert list((tmp_path / "home/users").iterdir()) == []
