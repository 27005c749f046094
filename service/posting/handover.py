"""Handing an approved story to the device's share sheet, for accounts that no app may post to."""

import msgspec
from msgspec.structs import replace

from photoplay.analysis.memory import decode_scope
from photoplay.connectors.accounts.instagram import Instagram
from photoplay.connectors.accounts.records import Limits, Visibility
from photoplay.service.errors import Conflict
from photoplay.service.export.pictures import fitted
from photoplay.service.library.originals import original
from photoplay.service.posting.plan import Plan, fit
from photoplay.service.stories.drafting import Story
from photoplay.storage.library.store import NotFound, Row

# Chrome shares at most ten files at a time.
SHAPES = {
    "any": Limits(10, True, 8 * 10**6, 2560, alt=0),
    "instagram": replace(Instagram.LIMITS, alt=0, fetches=False),
}
CHOSEN = Visibility("chosen", "Whoever you choose there")


def handover(story: Story, shape: str = "any") -> Row:
    plan = _plan(story, shape)
    return dict(msgspec.to_builtins(plan)) | {"fingerprint": plan.fingerprint}


@decode_scope()
def handed_picture(story: Story, photo: int, shape: str = "any") -> bytes:
    if not story.is_approved:
        raise Conflict("Approve the story first.")
    for item in _plan(story, shape).items:
        if item.photo == photo:
            return fitted(
                original(story.library, photo),
                item.frame,
                SHAPES[shape].image_side,
                SHAPES[shape].image_bytes,
            )
    raise NotFound("That photo is not in the post.")


def _plan(story: Story, shape: str) -> Plan:
    return fit(story, SHAPES[shape], CHOSEN)
