"""The library's videos, and the sheet in which clips join a story."""

from flask import Blueprint, render_template

from photoplay.service.stories.clips import offered_clips
from photoplay.service.stories.drafting import open_story
from photoplay.service.videos.clock import between, clock
from photoplay.service.web.api.videos import VideoQuery
from photoplay.service.web.context import library
from photoplay.service.web.pages.queries import query

CARDS = 36
routes = Blueprint("videos", __name__)
routes.add_app_template_filter(clock)
routes.add_app_template_global(between)


@routes.get("/videos")
def videos() -> str:
    asked = query(VideoQuery, limit=CARDS)
    return render_template(
        "videos.html", page=asked.videos(), album=asked.album and library().albums.get(asked.album)
    )


@routes.get("/stories/<int:story>/clips")
def clips_sheet(story: int) -> str:
    return render_template(
        "sheets/clips.html", story=story, videos=offered_clips(open_story(library(), story))
    )
