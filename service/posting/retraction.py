"""Removing excluded and deleted photos from the drafts at a linked account or in a chat."""

import time
from contextlib import suppress

from photoplay.connectors.accounts.records import DRAFT
from photoplay.service.chat.tasks import Task
from photoplay.service.errors import Problem
from photoplay.service.posting.exclusions import find_excluded_draft_photos
from photoplay.service.posting.intent import request_post
from photoplay.service.posting.plan import plan_for
from photoplay.service.stories.drafting import open_story
from photoplay.storage.library import Library
from photoplay.storage.library.store import NotFound


def retract_excluded_photos(library: Library, link_id: int) -> None:
    """Schedule the removal of each draft and chat message at `link_id` that shows an excluded photo.

    It makes no request: `send_due` withdraws the drafts, and a chat task deletes the messages.
    """
    draft_photos = library.posts.draft_photos
    if (checkpoint := draft_photos.get_due_checkpoint(link_id)) is None:
        return
    rows = find_excluded_draft_photos(library, link_id)
    post_ids = {row["post"] for row in rows}
    message_ids = sorted({row["message"] for row in rows if row["message"]})
    with library.writing():
        posts = [post for post in library.posts.of_link(link_id) if post["id"] in post_ids]
        for post in posts:
            library.posts.change(post["id"], has_excluded_photo=True, tries=0, due_at=0)
            draft_photos.delete_for_post(post["id"])
        if message_ids:
            library.chats.add_task(link_id, Task(retracted_messages=tuple(message_ids)).encoded())
            draft_photos.delete_for_messages(link_id, message_ids)
        library.links.change(link_id, exclusions_checkpoint=checkpoint, exclusions_checked_at=time.time())
    for post in posts:
        if not (post["spent"] or post["cancelled"]):
            _request_replacement(library, link_id, post["story"], {row["photo"] for row in rows})


def _request_replacement(library: Library, link_id: int, story_id: int, excluded_ids: set[int]) -> None:
    """Request a draft of the story as it is now, unless it is deleted, empty or being edited."""
    with suppress(Problem, NotFound):
        story = open_story(library, story_id)
        plan = plan_for(story, library.links.get(link_id), DRAFT.name)
        if excluded_ids.isdisjoint(plan.photos):
            request_post(story, link_id, plan.fingerprint, DRAFT.name)
