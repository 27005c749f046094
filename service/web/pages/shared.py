"""What can be opened without signing in: one approved story, and nothing else."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace

from flask import Blueprint, Response, abort, url_for

from photoplay.service.export.page import page_policy, story_page
from photoplay.service.library.originals import preview
from photoplay.service.posting.pictures import fetched_picture
from photoplay.service.stories.approval import linked_story, showing, shown_clips
from photoplay.service.stories.clips import clips_of
from photoplay.service.stories.drafting import Story
from photoplay.service.videos.views import clip_file
from photoplay.service.web.api.videos import send_clip
from photoplay.service.web.context import site

routes = Blueprint("shared", __name__)


def story_response(
    story: Story, sources: Sequence[str], addresses: Callable[[int, int], tuple[str, str]]
) -> Response:
    """`addresses` gives those of a clip's poster and its MP4, from its number and its video."""
    shown, nonce = showing(story), secrets.token_urlsafe()
    frames = [replace(frame, source=source) for frame, source in zip(shown.frames, sources, strict=True)]
    for number, (video, frame) in enumerate(shown_clips(story).items(), start=1):
        poster, clip = addresses(number, video)
        frames.append(replace(frame, source=poster, video=clip))
    policy = f"{page_policy(nonce)}; form-action 'none'; frame-ancestors 'none'"
    return Response(
        story_page(shown.title, frames, shown.cover, nonce), headers={"Content-Security-Policy": policy}
    )


@routes.get("/s/<token>")
def page(token: str) -> Response:
    story = linked_story(site(), token)
    numbers = range(1, len(story.visible_draft.slots) + 1)

    def addresses(number: int, _video: int) -> tuple[str, str]:
        poster, clip = (url_for(".photo", token=token, number=number, part=part) for part in ("jpg", "mp4"))
        return poster, clip

    return story_response(story, [url_for(".photo", token=token, number=n) for n in numbers], addresses)


@routes.get("/s/<token>/<int:number>.jpg")
@routes.get("/s/<token>/clip-<int:number>.<any(jpg, mp4):part>")
def photo(token: str, number: int, part: str | None = None) -> Response:
    """Or a clip's poster, or the clip."""
    story = linked_story(site(), token)
    if part:
        if not 1 <= number <= len(clips := clips_of(story)):
            abort(404)
        return send_clip(clip_file(story.library, clips[number - 1]["id"], poster=part == "jpg"))
    if not 1 <= number <= len(story.visible_draft.slots):
        abort(404)
    return Response(preview(story.library, story.visible_draft.photos[number - 1]), mimetype="image/jpeg")


@routes.get("/p/<int:user>/<int:post>/<token>/<int:number>.jpg")
def fetched(user: int, post: int, token: str, number: int) -> Response:
    return Response(fetched_picture(site(), user, post, token, number), mimetype="image/jpeg")
