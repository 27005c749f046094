"""Pages that a command writes. They are made of the web app's own parts and styles, and run no script."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from photoplay.service.export.page import page_policy
from photoplay.service.text import counted

WEB = Path(__file__).parents[1] / "web"  # by its path, since importing it would start Flask
STYLES = ("base.css", "photos.css", "culling.css")
NONCE = "page"


def standalone_page(template: str, **values: object) -> bytes:
    pages = Environment(
        loader=FileSystemLoader(WEB / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["counted"] = counted
    styles = "".join((WEB / "static" / name).read_text(encoding="utf-8") for name in STYLES)
    page = pages.get_template(f"standalone/{template}")
    return page.render(styles=styles, policy=page_policy(NONCE), nonce=NONCE, **values).encode()
