"""The manual's links lead somewhere, and it has every setting."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("deploy/*.md")]


def found(pattern, file):
    return re.findall(pattern, file.read_text(encoding="utf-8"), re.MULTILINE)


def anchors_in(page):
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in found(r"^#+ (.+)", page)]


def test_every_link_leads_to_a_page_and_a_heading():
    broken = []
    for page in PAGES:
        for name, anchor in found(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page):
            target = page.parent / (name or page.name)
            if not target.exists() or (anchor and anchor not in anchors_in(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_every_setting_is_listed():
    read = {name for file in ROOT.glob("service/**/*.py") for name in found(r'"(PHOTOPLAY_\w+)"', file)}
    assert "PHOTOPLAY_HOME" in read
    assert read - set(found(r"^\| `(\w+)`", ROOT / "docs/settings.md")) == set()
