"""A story as one web page that needs no other file."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined

from photoplay.analysis.title import act_heading
from photoplay.analysis.video.placing import woven
from photoplay.service.export.rows import rows_of

PAGES = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
ROW_WIDTH = 2.9  # the aspect ratios of a row add up to about this


@dataclass(frozen=True)
class Frame:
    source: str  # the picture's address
    aspect: float  # its width over its height
    act: int
    time: date | None  # mostly with its time of day
    description: str
    caption: str = ""
    video: str = ""  # the address of a clip, whose picture is its poster; its time gives it its act


def data_address(content: bytes, kind: str = "image/jpeg") -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def story_page(title: str, frames: Sequence[Frame], cover: int | None = None, nonce: str = "story") -> str:
    """`cover` is an index into the frames. `nonce` lets the page's one style sheet through its policy."""
    photos, clips = ([frame for frame in frames if bool(frame.video) == is_clip] for is_clip in (False, True))
    acts = woven((act for _, act in groupby(photos, key=lambda frame: frame.act)), clips, lambda f: f.time)
    return PAGES.get_template("story.html").render(
        title=title,
        count=len(photos),
        clips=len(clips),
        cover=None if cover is None else frames[cover],
        policy=page_policy(nonce),
        nonce=nonce,
        acts=[
            {
                "when": act_heading([frame.time for frame in act]),
                "rows": rows_of(act, [frame.aspect for frame in act], ROW_WIDTH),
            }
            for act in acts
        ],
    )


def page_policy(nonce: str) -> str:
    own = "'self' data:"
    return f"default-src 'none'; img-src {own}; media-src {own}; style-src 'nonce-{nonce}'; base-uri 'none'"
