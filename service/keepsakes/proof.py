"""Making a story's book, reading it, and saving a change to it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import msgspec

from photoplay.analysis.book.layout import Book, laid_out, printable, usual_count, usual_density
from photoplay.analysis.book.paper import paper_for
from photoplay.analysis.book.records import Cover, Page
from photoplay.analysis.book.sizes import MOST_ON_A_PAGE, MOST_PAGES
from photoplay.analysis.composition.studio import Studio
from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.selection.scalable import Priorities, Ranked, Tier
from photoplay.service.errors import Conflict, Problem
from photoplay.service.keepsakes.extent import extent_of
from photoplay.service.keepsakes.history import SavedLayout, SavedOrder, append_to_history
from photoplay.service.keepsakes.of_story import story_order, studio_for, title_for
from photoplay.service.stories.drafting import Story, open_story
from photoplay.service.stories.material import Material, material_of
from photoplay.service.text import counted
from photoplay.storage.library import Library
from photoplay.storage.library.store import NotFound, Row

MAX_LISTED_NAMES = 5


@dataclass(frozen=True)
class Withheld:
    """A photo that may not be shown for now, and where it returns to."""

    ranked: Ranked
    index: int  # in the order that includes every withheld photo
    was_chosen: bool = False  # it had a slot in the book


@dataclass(frozen=True)
class Content:
    """It is stored as JSON, so a new field needs a default."""

    book: Book
    story_seal: str  # of the draft that it was made from
    priorities: Priorities = field(default_factory=Priorities)
    kept: tuple[int, ...] = ()  # the photos that the user put in, and
    dropped: tuple[int, ...] = ()  # took out
    has_own_pages: bool = False  # the user set their number, so it does not follow that of the photos
    is_edited: bool = False
    withheld: tuple[Withheld, ...] = ()
    withheld_cover: Cover | None = None
    requested_extent: tuple[int, int] | None = None  # pages and photos, while too few photos are available
    order_history: tuple[SavedOrder, ...] = ()
    layout_history: tuple[SavedLayout, ...] = ()

    @property
    def extent(self) -> tuple[int, int]:
        """The page count and the photo count that the book has whenever enough photos are available."""
        return self.requested_extent or (self.book.pages, self.book.count)

    @cached_property
    def full_order(self) -> list[Ranked]:
        """The book's order with the withheld photos at their indexes."""
        ranked = list(self.book.order.ranked)
        photos, positions = {one.photo for one in ranked}, {one.position for one in ranked}
        for one in sorted(self.withheld, key=lambda one: one.index):
            if one.ranked.photo not in photos and one.ranked.position not in positions:
                ranked.insert(one.index, one.ranked)
        return ranked

    @property
    def displaced_photos(self) -> list[int]:
        """The withheld photos that had a slot or were on the cover."""
        cover = [int(self.withheld_cover.photo)] if self.withheld_cover else []
        return [*cover, *(int(one.ranked.photo) for one in self.withheld if one.was_chosen)]

    @property
    def photos(self) -> list[int]:
        cover = [self.book.cover.photo] if self.book.cover else []
        return [int(name) for name in (*cover, *(ranked.photo for ranked in self.book.chosen))]


@dataclass(frozen=True)
class Proof:
    story: Story
    models: ModelFiles
    row: Row
    content: Content

    @cached_property
    def material(self) -> Material:
        """A missing photo is included if the story or the book has a slot for it."""
        photo_ids = [*self.story.draft.photos, *self.content.photos, *self.content.displaced_photos]
        return material_of(self.story.library, self.story.source, photo_ids, include_missing=True)

    @property
    def missing_photos(self) -> list[int]:
        """The photos that are in the book although their files are missing."""
        return sorted(self.material.missing_photos.intersection(self.content.photos))

    @cached_property
    def studio(self) -> Studio:
        return studio_for(self.story.library, self.material, self.models)

    @cached_property
    def book(self) -> Book:
        """Without the photos that may no longer be shown."""
        allowed = get_allowed_photos(self, self.content)
        return self.content.book.ranking(one for one in self.content.full_order if int(one.photo) in allowed)

    @property
    def withheld_photos(self) -> set[str]:
        """The photos of the full order that `book` omits."""
        return {one.photo for one in self.content.full_order} - {one.photo for one in self.book.order.ranked}

    @cached_property
    def density(self) -> float:
        return usual_density([photo.features for photo in self.studio.photos.values()], self.book.paper)

    @property
    def most_photos(self) -> int:
        return min(self.book.order.count(Tier.SPARE_TAKE), MOST_ON_A_PAGE * (MOST_PAGES - 1))


def new_book(story: Story, models: ModelFiles, afresh: bool = False) -> Proof:
    """The story's photos, and more of the event to fill it. A book that the user has edited stays."""
    library, draft = story.library, story.draft
    if not afresh:
        with suppress(NotFound):
            proof = open_book(library, story.id, models)
            if proof.content.is_edited or proof.content.story_seal == draft.seal:
                return proof
    material = material_of(library, story.source, draft.photos, include_missing=True)
    order, studio = (
        story_order(draft, material, Priorities(), draft.photos),
        studio_for(library, material, models),
    )
    features = [photo.features for photo in studio.photos.values()]
    paper = paper_for(features)
    order = printable(order, studio.photos, paper)
    pages, count = extent_of(order, density := usual_density(features, paper), None, None)
    if (own := order.count(Tier.FAVOURITE)) > usual_count(order, pages, density) or own > density * pages:
        pages, count = extent_of(order, density, None, own)
    title, subtitle = title_for(story, [studio.photos[ranked.photo] for ranked in order.ranked[:count]])
    captions = {str(photo): caption for photo, caption in draft.captions.items() if caption}
    cover = Cover(str(draft.cover), "", Page("")) if draft.chosen_cover in draft.photos else None
    book = Book(order, count, pages, paper, title, subtitle, captions=captions, cover=cover)
    content = Content(
        laid_out(book, studio), draft.seal, kept=tuple(s.photo for s in draft.slots if s.pinned)
    )
    with library.writing():
        if row := library.books.of(library.stories.get(story.id)["id"]):
            changes = {"earlier": row["content"], "revision": row["revision"] + 1, "notice": ""}
            library.books.change(story.id, content=_encoded(content), **changes)
        else:
            library.books.create(id=story.id, content=_encoded(content))
    return open_book(library, story.id, models)


def open_book(library: Library, story: int, models: ModelFiles, revision: int | None = None) -> Proof:
    """Every read passes here, so a veto or a deletion reaches a book however it came about."""
    while True:
        proof = _stored(open_story(library, story), models)
        content, allowed = proof.content, get_allowed_photos(proof, proof.content)
        gone = set(content.photos) - allowed
        has_returned = len(proof.book.order.ranked) > sum(
            int(one.photo) in allowed for one in content.book.order.ranked
        )
        if not (gone or has_returned or _get_returned_cover(proof)):
            break
        with suppress(Conflict):  # another request has just done the same
            _reconcile(proof, gone)
    if revision is not None:
        _check_revision(proof.row, revision)
    return proof


def get_allowed_photos(proof: Proof, content: Content) -> set[int]:
    """Return the ids of the photos that a book with `content` may contain.

    One that may show an excluded person is allowed only if it is in the story or the user put it in.
    """
    uncertain = proof.material.uncertain_photos.difference(proof.story.draft.photos, content.kept)
    return proof.material.shot_of.keys() - uncertain


def check_originals(proof: Proof) -> None:
    """Raise `Conflict` if the book has a missing photo, which cannot be printed."""
    if missing := proof.story.library.photos.described(proof.missing_photos):
        names = ", ".join(photo["name"] for photo in list(missing.values())[:MAX_LISTED_NAMES])
        raise Conflict(
            f"The book has {counted(len(missing), 'missing photo')} ({names}). "
            "To make the PDF, restore each file, or swap or remove the photo."
        )


def save(proof: Proof, book: Book, notice: str = "", **changes: object) -> Proof:
    """A change that comes with a `notice` is not the user's, and cannot be undone.

    `book.pages` and `book.count` are reduced to what its photos can fill, and restored once there are enough.
    """
    stored = proof.content
    content = replace(stored, is_edited=stored.is_edited or not notice, **changes)  # type: ignore[arg-type]
    allowed, chosen = get_allowed_photos(proof, content), {*stored.photos, *stored.displaced_photos}
    full_order = _restore_withheld(proof, book.order.ranked)
    withheld = tuple(
        Withheld(one, index, int(one.photo) in chosen)
        for index, one in enumerate(full_order)
        if int(one.photo) not in allowed
    )
    book = book.ranking(one for one in full_order if int(one.photo) in allowed)

    extent = content.requested_extent or (book.pages, book.count)
    if not (count := min(extent[1], book.order.count(Tier.SPARE_TAKE))):
        raise Problem("There are no other photos to choose from.")
    book = replace(book, pages=min(extent[0], count + 1), count=count)

    history, previous = content.layout_history, stored.book
    layout = SavedLayout(previous.paper, previous.pages, previous.spreads, previous.cover)
    if not layout.is_layout_of(book):
        if earlier := next((one for one in history if one.is_layout_of(book)), None):
            book = replace(book, spreads=earlier.spreads)
            has_same_cover_photo = earlier.cover and book.cover and earlier.cover.photo == book.cover.photo
            if has_same_cover_photo and book.paper != previous.paper:  # it may not have allowed the style
                book = replace(book, cover=earlier.cover)
        history = append_to_history(history, layout)

    content = replace(
        content,
        book=laid_out(book, proof.studio),
        withheld=withheld,
        requested_extent=None if extent == (book.pages, book.count) else extent,
        layout_history=history,
    )
    return _write(proof, _encoded(content), None if notice else proof.row["content"], notice)


def undo(proof: Proof) -> Proof:
    if not proof.row["earlier"]:
        raise Conflict("There is nothing to undo.")
    return _write(proof, proof.row["earlier"], None)


def _write(proof: Proof, content: str, earlier: str | None, notice: str = "") -> Proof:
    library, id = proof.story.library, proof.story.id
    with library.writing():
        _check_revision(library.books.get(id), revision := proof.row["revision"])
        library.books.change(id, content=content, earlier=earlier, notice=notice, revision=revision + 1)
    return open_book(library, id, proof.models)


def _restore_withheld(proof: Proof, ranked: Sequence[Ranked]) -> list[Ranked]:
    """Return `ranked`, an edit of `proof.book`'s order, with the entries that `proof.book` omits."""
    withheld = proof.withheld_photos
    photos, positions = {one.photo for one in ranked}, {one.position for one in ranked}
    full_order, removed_count = list(ranked), 0
    for index, one in enumerate(proof.content.full_order):
        if one.photo not in withheld and one.position not in positions:
            removed_count += 1
        elif one.photo in withheld and one.photo not in photos:
            full_order.insert(index - removed_count, one)
    return full_order


def _get_returned_cover(proof: Proof) -> Cover | None:
    cover = proof.content.withheld_cover
    return cover if cover and int(cover.photo) in get_allowed_photos(proof, proof.content) else None


def _reconcile(proof: Proof, gone: set[int]) -> None:
    """Withhold the photos in `gone`, and restore the withheld photos that are allowed again."""
    book, withheld_cover = proof.book, proof.content.withheld_cover
    if not proof.most_photos:
        if proof.content.is_edited:
            raise Problem("None of this book's photos may be shown. It returns as you left it when they may.")
        proof.story.library.books.delete(proof.story.id)
        return
    if cover := _get_returned_cover(proof):
        book, withheld_cover = replace(book, cover=cover), None
    elif book.cover and int(book.cover.photo) in gone:
        book, withheld_cover = replace(book, cover=None), withheld_cover or book.cover
    notice = "Photos that had been taken out may be shown again, and are back."
    if gone:
        taken = "A photo was" if len(gone) == 1 else f"{len(gone)} photos were"
        notice = f"{taken} taken out, being gone from the library, rejected or affected by “never show”."
    save(proof, book, notice, withheld_cover=withheld_cover)


def _stored(story: Story, models: ModelFiles) -> Proof:
    row = story.library.books.get(story.id)
    return Proof(story, models, row, msgspec.json.decode(row["content"], type=Content))


def _check_revision(row: Row, revision: int) -> None:
    if row["revision"] != revision:
        raise Conflict("This book was changed elsewhere, so that was not saved. Look at it, and try again.")


def _encoded(content: Content) -> str:
    return msgspec.json.encode(content).decode()
