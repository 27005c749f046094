"""The home page, the editor and the taste page."""

from functools import partial
from itertools import groupby
from operator import itemgetter

from flask import Blueprint, Response, render_template, url_for

from photoplay.analysis.title import act_heading
from photoplay.analysis.video.placing import woven
from photoplay.service.posting.intent import posts_of
from photoplay.service.stories import editing, views
from photoplay.service.stories.approval import clip_time, local_time
from photoplay.service.stories.clips import offered_clips
from photoplay.service.stories.drafting import MAX_LENGTH, open_story
from photoplay.service.stories.losses import describe_story_losses
from photoplay.service.web.api.people import TasteQuery
from photoplay.service.web.api.shapes import Paging
from photoplay.service.web.context import library
from photoplay.service.web.pages.queries import query
from photoplay.service.web.pages.shared import story_response

SUGGESTIONS = 6
routes = Blueprint("stories", __name__)


@routes.app_template_global("describe_story_losses")
def describe_losses(**deletion: int) -> str:
    return describe_story_losses(library(), **deletion)


@routes.get("/")
def home() -> str:
    return render_template(
        "home.html",
        stories=query(Paging, limit=18).of(partial(views.stories_page, library())),
        events=[event for event in library().events.page(3 * SUGGESTIONS, 0, "suggested") if event["cover"]][
            :SUGGESTIONS
        ],
        albums=[album for album in library().albums.untold(SUGGESTIONS) if album["cover"]],
        signed_out=[link for link in library().links.all() if link["signed_out"]],
        progress=library().queue.progress(),
    )


@routes.get("/stories/<int:story>")
def editor(story: int) -> str:
    details = views.story_details(opened := open_story(library(), story))
    acts = woven(
        (picks for _, picks in groupby(details["photos"], itemgetter("act"))),
        details["clips"],
        lambda pick: local_time(pick) if "act" in pick else clip_time(pick),
    )
    headed = [(act_heading(list(map(local_time, picks))), picks) for picks in acts]
    return render_template(
        "editor.html",
        story=details,
        acts=headed,
        max_length=MAX_LENGTH,
        offered_clips=len(offered_clips(opened)),
        posts=posts_of(opened),
        audience=details["audience"] and library().links.get(details["audience"]),
    )


@routes.get("/stories/<int:story>/photos/<int:photo>")
def pick_sheet(story: int, photo: int) -> str:
    opened = open_story(library(), story)
    related = editing.alternatives(opened, photo)
    return render_template(
        "sheets/pick.html",
        story=views.story_details(opened),
        index=opened.draft.index_of(photo),
        related=related,
        photos=library().photos.described([id for ids in related.values() for id in ids]),
    )


@routes.get("/stories/<int:story>/add")
def add_sheet(story: int) -> str:
    opened = open_story(library(), story)
    source = opened.source
    among = {"event": source.event, "album": source.album, "found": source.finds and story}
    page = query(Paging, limit=240).of(library().photos.page, oldest_first=True, **among)
    return render_template("sheets/add.html", story=story, page=page, present=opened.draft.photos)


@routes.get("/stories/<int:story>/preview")
def preview(story: int) -> Response:
    opened = open_story(library(), story)
    return story_response(
        opened,
        [url_for("api.photos.preview", photo=id) for id in opened.visible_draft.photos],
        lambda _, video: (url_for("api.videos.poster", video=video), url_for("api.videos.clip", video=video)),
    )


@routes.get("/taste")
def taste() -> str:
    stories = views.stories_page(library(), limit=20, offset=0)
    chosen = query(TasteQuery).story or next((story["id"] for story in stories), None)
    summary = views.taste_summary(library(), open_story(library(), chosen) if chosen else None)
    return render_template("taste.html", taste=summary, stories=stories, chosen=chosen)
