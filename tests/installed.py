"""Uses the Photoplay that `installed.sh` has installed, in the new folder given. It has no test libraries."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from importlib.metadata import files
from pathlib import Path

from benchmarks.command import PHOTOPLAY, environment
from benchmarks.server import serving
from tests.visitor import Visitor

PACKAGES = "analysis", "connectors", "service", "storage"


def check_files():
    tracked = subprocess.check_output(["git", "ls-files", *PACKAGES], text=True).splitlines()
    missing = {f"photoplay/{name}" for name in tracked} - set(map(str, files("photoplay")))
    assert tracked and not missing, f"Not installed: {sorted(missing)}"


def check_command(home):
    subprocess.run([PHOTOPLAY, "demo"], env=environment(home), check=True, stdout=subprocess.DEVNULL)
    assert "<img" in Path("demo/story/index.html").read_text(encoding="utf-8")


def check_pages(home):
    with serving(home) as (address, process), ExitStack() as stack:
        owner = Visitor(address)
        owner.join(process)
        album = owner.call("POST", "/albums", json={"name": "Demo"})["id"]
        photos = [
            ("files", stack.enter_context(file.open("rb"))) for file in Path("demo/photos").glob("*.jpg")
        ]
        assert owner.call("POST", f"/albums/{album}/photos", files=photos)["added"] == len(photos)
        owner.wait_for_analysis()
        story = owner.call("POST", "/stories", json={"album": album})["id"]
        pages = "/", "/albums", "/people", "/search?q=people", "/settings", f"/stories/{story}"
        named = {
            part for page in pages for part in re.findall(r'(?:src|href)="(/[^"#]*)', fetch(owner, page).text)
        }
        assert any(part.startswith("/static/") for part in named)
        for part in named:
            fetch(owner, part)
        return len(named)


def fetch(visitor, path):
    response = visitor.get(path.replace("&amp;", "&"))
    assert response.status_code == 200 and response.content, (path, response.status_code)
    return response


if __name__ == "__main__":
    check_files()
    (folder := Path(sys.argv[1])).mkdir()
    os.chdir(folder)
    check_command(folder / "home")
    print(f"{folder.name}: told a story, and served {check_pages(folder / 'home')} pages and files")
