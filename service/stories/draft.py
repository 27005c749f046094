"""A story's content. It is stored as JSON, so a new field needs a default."""

import hashlib
from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from photoplay.analysis.selection.methods import Method
from photoplay.service.errors import Conflict

MAX_LENGTH = 100
MAX_CLIPS = 20


class Slot(msgspec.Struct, frozen=True):
    photo: int
    act: int
    reason: str
    takes: tuple[int, ...]  # of its shot, with itself and all their copies
    allure: float  # as a cover
    chosen: bool = False  # the user put it in
    pinned: bool = False  # no new selection drops it
    moved: bool = False  # its place is the user's, not that of its time
    focus: float = 0.5  # how far down its subject is, for where it is shown as a wide cover
    copies: tuple[int, ...] = ()  # of itself
    replaces: int | None = None  # the excluded or deleted photo for which it was selected


class ExcludedContent(msgspec.Struct, frozen=True):
    """What exclusions have removed from a draft, with the state that is needed to restore it."""

    slots: tuple[Slot, ...] = ()
    clips: tuple[int, ...] = ()
    order: tuple[int, ...] = ()  # of the draft's photos and the excluded ones together
    acts: tuple[dict[int, int], ...] = ()  # by photo, before each exclusion
    approved_hashes: tuple[str, ...] = ()  # the `seal` of each approved version that an exclusion changed


class Draft(msgspec.Struct, frozen=True):
    slots: tuple[Slot, ...] = ()
    title: str = ""  # only what the user wrote
    chosen_cover: int | None = None
    captions: dict[int, str] = {}  # by photo, and kept when it leaves, in case it returns
    alts: dict[int, str] = {}
    removed: tuple[int, ...] = ()  # their shots are not suggested again
    people_share: float | None = None  # as set by the user
    unlearned_share: float = 0  # what the first draft would have had, but for the user's earlier stories
    shortfall: int = 0  # how many more photos were asked for than there were
    method: Method = "social"
    clips: tuple[int, ...] = ()  # the videos whose best seconds the user put in
    excluded: ExcludedContent = ExcludedContent()

    @property
    def photos(self) -> list[int]:
        return [slot.photo for slot in self.slots]

    @property
    def cover(self) -> int | None:
        if self.chosen_cover in self.photos:
            return self.chosen_cover
        return max(self.slots, key=lambda slot: slot.allure).photo if self.slots else None

    @property
    def cover_focus(self) -> float:
        return self.slots[self.index_of(self.cover)].focus if self.cover else 0.5

    @property
    def shown(self) -> object:
        """What an approval binds."""
        words = [
            (s.photo, s.act, self.captions.get(s.photo, ""), self.alts.get(s.photo, "")) for s in self.slots
        ]
        return self.title, self.cover, words, *self.clips

    @property
    def seal(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self.shown)).hexdigest()

    @property
    def verdicts(self) -> dict[int, str]:
        kept = {slot.photo: "chosen" if slot.chosen else "suggested" for slot in self.slots}
        return dict.fromkeys(self.removed, "removed") | kept

    def index_of(self, photo: int) -> int:
        if photo not in self.photos:
            raise Conflict("That photo is not in the story.")
        return self.photos.index(photo)

    def with_slots(self, slots: Iterable[Slot]) -> Draft:
        return replace(self, slots=_in_acts(list(slots)))

    def with_slot(self, photo: int, /, **changes: object) -> Draft:
        index = self.index_of(photo)
        return self.with_slots(
            [*self.slots[:index], replace(self.slots[index], **changes), *self.slots[index + 1 :]]
        )

    def encoded(self) -> str:
        return msgspec.json.encode(self).decode()


def decode_draft(content: str) -> Draft:
    return msgspec.json.decode(content, type=Draft)


def _in_acts(slots: Sequence[Slot]) -> tuple[Slot, ...]:
    """Acts count from 1 without a gap. A moved photo joins the act of one of its neighbours."""
    acts: list[int] = []
    for index, slot in enumerate(slots):
        ceiling = next((later.act for later in slots[index:] if not later.moved), slot.act)
        acts.append(max([min(slot.act, ceiling), *acts[-1:]]))
    number = {act: count for count, act in enumerate(dict.fromkeys(acts), start=1)}
    return tuple(replace(slot, act=number[act]) for slot, act in zip(slots, acts, strict=True))
