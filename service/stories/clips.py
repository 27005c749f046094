"""A story's clips. Only the user adds one, never a selection."""

from msgspec.structs import replace

from photoplay.service.errors import Conflict, Problem
from photoplay.service.stories.draft import MAX_CLIPS
from photoplay.service.stories.drafting import Story, save
from photoplay.service.videos.exclusions import get_video, list_videos
from photoplay.service.videos.views import showable, video_summary
from photoplay.storage.library.store import Row


def clips_of(story: Story) -> list[Row]:
    """In time order, without those that are missing or unsearched."""
    return showable(story.library, story.visible_draft.clips)


def offered_clips(story: Story) -> list[Row]:
    """Its own, and the videos of its album or its hours, in time order. Some may still wait for analysis."""
    library = story.library
    rows = list_videos(
        library, {*library.videos.near(story.photos(), story.source.album), *story.draft.clips}
    )
    return [
        video_summary(row) | {"in_story": row["id"] in story.draft.clips}
        for row in rows
        if not row["barred"] and (row["record"] or row["pending"])
        if not row["missing"] or row["id"] in story.draft.clips
    ]


def add_clip(story: Story, video: int) -> Story:
    """Of any video of the library."""
    draft, row = story.draft, get_video(story.library, video)
    if video in draft.clips:
        raise Conflict("That clip is in the story already.")
    if not row["record"]:
        raise Problem(f"That video cannot be used: {row['error'] or 'it has not been analysed'}.")
    if row["missing"]:
        raise Problem("That video’s file is missing. It can be added when the file is back.")
    if row["barred"]:
        raise Problem(
            "That video is rejected, or it, its album, its day or someone in it is set to “never show”."
        )
    if row["unsearched"]:
        raise Conflict("That clip has not been searched for people who are set to “never show” yet.")
    if len(draft.clips) >= MAX_CLIPS:
        raise Problem(f"A story holds at most {MAX_CLIPS} clips.")
    return save(story, replace(draft, clips=tuple(sorted([*draft.clips, video]))))


def remove_clip(story: Story, video: int) -> Story:
    if video not in (clips := story.draft.clips):
        raise Conflict("That clip is not in the story.")
    return save(story, replace(story.draft, clips=tuple(other for other in clips if other != video)))
