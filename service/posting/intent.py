"""Previewing a post, and recording that it is to be sent. `sending.py` does the rest."""

import json
import secrets

import msgspec

from photoplay.connectors.accounts import SERVICES
from photoplay.connectors.accounts.records import DRAFT
from photoplay.service.errors import Conflict
from photoplay.service.export.pictures import PAGE_SIDE, fitted
from photoplay.service.library.originals import preview
from photoplay.service.links.connection import limits_of
from photoplay.service.posting.exclusions import record_draft_photo
from photoplay.service.posting.journal import Journal, decode_journal
from photoplay.service.posting.newcomers import newcomers
from photoplay.service.posting.plan import Plan, decode_plan, plan_for
from photoplay.service.posting.repeats import describe_repeats, find_repeats, record_progress
from photoplay.service.stories import approval
from photoplay.service.stories.drafting import Story, check_revision
from photoplay.storage.library import Library
from photoplay.storage.library.store import NotFound, Row

POSTED_BEFORE = "Some or all of this story is at that account already. Confirm that it should go again."
CONFIRM_REPEATS = "Take the repeats out of the story, or confirm them in the post's preview."


def post_preview(story: Story, link: int, visibility: str | None = None, thread: bool = True) -> Row:
    library = story.library
    plan = plan_for(story, library.links.get(link), visibility, thread)
    return dict(msgspec.to_builtins(plan)) | {
        "fingerprint": plan.fingerprint,
        "newcomers": newcomers(library, link, plan.photos) if plan.visibility.public else [],
        "repeats": _find_plan_repeats(story, link, plan),
    }


def preview_picture(story: Story, link: int, photo: int) -> bytes:
    """As it will be cropped, but from the preview, so that no original is fetched."""
    library = story.library
    for thread in (True, False):
        for part in plan_for(story, library.links.get(link), thread=thread).parts:
            for item in part.items:
                if item.photo == photo:
                    return fitted(preview(library, photo), item.frame, 2 * PAGE_SIDE, None)
    raise NotFound("That photo is not in the post.")


def request_post(
    story: Story,
    link: int,
    fingerprint: str,
    visibility: str | None = None,
    thread: bool = True,
    approve: bool = False,
    again: bool = False,
) -> Row:
    """Asking twice for the same post gives the same one."""
    library = story.library
    plan = plan_for(story, library.links.get(link), visibility, thread)
    if plan.fingerprint != fingerprint:
        raise Conflict("The post is no longer the one that you saw. Look at it, and try again.")
    is_draft = plan.visibility == DRAFT
    _find_plan_repeats(story, link, plan)  # fills the duplicate cache before the write lock is taken
    with library.writing():
        earlier = [post for post in library.posts.of_story(story.id) if post["link"] == link]
        same = next((post for post in earlier if post["fingerprint"] == fingerprint), None)
        if same and (same["state"] == "sent" or (same["state"] == "sending" and not same["cancelled"])):
            return post_details(same)
        check_revision(library.stories.get(story.id), story.row["revision"])
        out = 0 if is_draft else _gone_out(earlier, same)
        repeats = _find_plan_repeats(story, link, plan)
        confirmed_repeats = [repeat["photo"] for repeat in repeats]
        if not is_draft:
            if repeats and not again:
                raise Conflict(" ".join([*describe_repeats(repeats), CONFIRM_REPEATS]))
            if out and not again:
                raise Conflict(POSTED_BEFORE)
            if not story.is_approved and not approve:
                raise Conflict("Approve the story first.")
            if not story.is_approved:
                approval.approve(story)
        if same:  # it carries on where it ended
            _resume(library, post_id := same["id"], out)
        else:
            derived = {"fingerprint": fingerprint, "photos": plan.photos, "public": plan.visibility.public}
            stored = {"key": secrets.token_hex(16), "plan": msgspec.json.encode(plan).decode()}
            stored |= {} if is_draft else _from_draft(library, link, earlier, plan)
            post_id = library.posts.create(
                story=story.id, link=link, is_draft=is_draft, may_follow=out, **stored, **derived
            )
            for slot in story.draft.slots:
                if is_draft and slot.photo in plan.photos:
                    record_draft_photo(library, link, slot, post_id=post_id)
        library.posts.change(post_id, confirmed_repeats=confirmed_repeats)
        posts = library.posts.of_story(story.id)
        return post_details(next(p for p in posts if (p["link"], p["fingerprint"]) == (link, fingerprint)))


def post_draft(story: Story) -> None:
    """To the private place of each account at which the user wants drafts."""
    for link in story.library.links.all():
        if link["post_drafts"]:
            request_post(story, link["id"], plan_for(story, link, DRAFT.name).fingerprint, DRAFT.name)


def retry_post(library: Library, id: int, arrived: bool | None = None) -> None:
    """Where the service cannot say whether the last part has `arrived`, the user must."""
    with library.writing():
        post = library.posts.get(id)
        if post["state"] not in ("sending", "failed"):
            raise Conflict("That post has ended.")
        others = [p for p in library.posts.of_story(post["story"]) if p["link"] == post["link"]]
        if not post["is_draft"] and _gone_out(others, post) > post["may_follow"]:
            raise Conflict(POSTED_BEFORE)
        journal = decode_journal(post["journal"])
        if post["state"] == "failed" and not post["is_draft"]:
            has_arrived = journal.said_arrived or (journal.in_doubt and arrived)
            _require_confirmed_repeats(library, post, len(journal.receipts) + (1 if has_arrived else 0))
        if journal.in_doubt:
            if arrived is None:
                raise Conflict("Say whether it has arrived.")
            journal.in_doubt, journal.tried_at, journal.said_arrived = False, None, arrived
            library.posts.change(id, journal=journal.encoded())
            is_album = limits_of(library.links.get(post["link"])).album
            record_progress(library, post, decode_plan(post["plan"]), journal, is_album)
        _resume(library, id, post["may_follow"])


def cancel_post(library: Library, id: int) -> None:
    """What has gone out stays."""
    with library.writing():
        if library.posts.get(id)["state"] != "sending":
            raise Conflict("That post is not on its way.")
        library.posts.change(id, cancelled=True, due_at=0)


def posts_of(story: Story) -> list[Row]:
    return [post_details(post) for post in story.library.posts.of_story(story.id)]


def post_details(post: Row) -> Row:
    plan, receipts = decode_plan(post["plan"]), decode_journal(post["journal"]).receipts
    waits = post["state"] == "sending" and post["signed_out"]
    return {key: post[key] for key in ("id", "link", "account", "state", "is_draft", "fingerprint")} | {
        "visibility": plan.visibility.name,
        "seen_by": plan.visibility.seen_by,
        "has_gone_out": _has_gone_out(post),
        "in_doubt": decode_journal(post["journal"]).in_doubt,
        "parts": len(plan.parts),
        "parts_sent": len(receipts),
        "url": receipts[0].url if receipts and receipts[0].url.startswith(("https://", "http://")) else None,
        "problem": "It waits for you to sign in to that account again." if waits else post["problem"],
    }


def _find_plan_repeats(story: Story, link_id: int, plan: Plan) -> list[Row]:
    """An earlier post of the same `plan` is resumed, so only its unsent parts can repeat a photo."""
    if plan.visibility == DRAFT:
        return []
    post_id, sent_part_count, fingerprint = None, 0, plan.fingerprint
    for post in story.library.posts.of_story(story.id):
        if (post["link"], post["fingerprint"]) == (link_id, fingerprint):
            post_id, sent_part_count = post["id"], len(decode_journal(post["journal"]).receipts)
    return find_repeats(story.library, link_id, story.id, plan.get_unsent_items(sent_part_count), post_id)


def _require_confirmed_repeats(library: Library, post: Row, sent_part_count: int) -> None:
    """Raise `Conflict` if another post has sent one of the unsent photos of `post` since it was requested."""
    confirmed_ids = json.loads(post["confirmed_repeats"])
    unsent_items = decode_plan(post["plan"]).get_unsent_items(sent_part_count)
    items = [item for item in unsent_items if item.photo not in confirmed_ids]
    if repeats := find_repeats(library, post["link"], post["story"], items, post["id"]):
        raise Conflict(" ".join([*describe_repeats(repeats), CONFIRM_REPEATS]))


def _from_draft(library: Library, link: int, earlier: list[Row], plan: Plan) -> dict[str, str]:
    """Where a draft can be made visible, a post of the very same photos takes it over."""
    if SERVICES[library.links.get(link)["service"]].DRAFT_BECOMES_POST:
        for draft in earlier:
            drafted = [part.items for part in decode_plan(draft["plan"]).parts]
            if (
                draft["is_draft"]
                and draft["state"] == "sent"
                and drafted == [part.items for part in plan.parts]
            ):
                library.posts.delete(draft["id"])
                return {
                    "key": draft["key"],
                    "journal": Journal(decode_journal(draft["journal"]).uploads).encoded(),
                }
    return {}


def _resume(library: Library, id: int, may_follow: int) -> None:
    library.posts.change(
        id, may_follow=may_follow, state="sending", cancelled=False, problem=None, tries=0, due_at=0
    )


def _gone_out(posts: list[Row], apart_from: Row | None) -> int:
    """How many of them may be at the account."""
    others = [post for post in posts if not post["is_draft"] and post["id"] != (apart_from or {}).get("id")]
    if any(post["state"] == "sending" for post in others):
        raise Conflict("This story is already on its way to that account.")
    return sum(map(_has_gone_out, others))


def _has_gone_out(post: Row) -> bool:
    """In a folder, uploads can be seen before the post is whole."""
    journal = decode_journal(post["journal"])
    return bool(journal.receipts or journal.tried_at or (journal.uploads and limits_of(post).album))
