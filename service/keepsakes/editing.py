"""The user's edits to a book, and what they can choose from. Spreads count from 1."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from photoplay.analysis.book.covers import CoverMaker
from photoplay.analysis.book.fitting import by_fit
from photoplay.analysis.book.layout import Book, count_range, cover_photos, designer_for, printable
from photoplay.analysis.book.paper import Paper
from photoplay.analysis.book.records import Cover, Page, Spread
from photoplay.analysis.selection.alternatives import Relation
from photoplay.analysis.selection.drawing import Draw
from photoplay.analysis.selection.scalable import Priorities, Ranked, Tier
from photoplay.service.errors import Conflict, Problem
from photoplay.service.keepsakes.extent import extent_of
from photoplay.service.keepsakes.history import (
    SavedOrder,
    append_to_history,
    insert_entries,
    promote_entries,
    replace_spread,
)
from photoplay.service.keepsakes.of_story import dates_of, story_order
from photoplay.service.keepsakes.proof import Proof, save
from photoplay.service.priorities import check_priorities, count_for
from photoplay.service.stories.editing import related_photos
from photoplay.storage.library.store import NotFound

COVERS, LAYOUTS, ALTERNATIVES = 5, 8, 8
FEW_ACTS = 8  # photos: a book uses up most of a short act
COMFORTABLE = (0.6, 1.3)  # times the usual number of photos on a page


def change_book(
    proof: Proof,
    title: str | None = None,
    subtitle: str | None = None,
    size: str | None = None,
    dpi: int | None = None,
    dark: bool | None = None,
) -> Proof:
    if title and subtitle is None and not proof.book.subtitle and proof.book.title == _dates(proof):
        subtitle = proof.book.title  # the dates were the title, and move down
    book, words = proof.book, {"title": title, "subtitle": subtitle, "is_dark": dark}
    if (paper := Paper(size or book.paper.size, dpi or book.paper.dpi)) != book.paper:
        book = replace(book, paper=paper, spreads=())
    return save(proof, replace(book, **{name: value for name, value in words.items() if value is not None}))  # type: ignore[arg-type]


def resize_book(
    proof: Proof, pages: int | None = None, photos: int | None = None, share: float | None = None
) -> Proof:
    """A longer book keeps every photo, and a shorter one gains none."""
    book, own = proof.book, proof.content.has_own_pages or pages is not None
    if share is not None:
        photos = count_for(share, book.order.count(Tier.SPARE_TAKE))
    photos = photos and min(photos, proof.most_photos)
    if pages is None and photos:
        fewest, most = count_range(book.pages)
        is_comfortable = COMFORTABLE[0] <= photos / fewest / proof.density <= COMFORTABLE[1]
        pages = book.pages if fewest <= photos <= most and (own or is_comfortable) else None
    if pages or photos:
        pages, count = extent_of(book.order, proof.density, pages, photos)
        book = replace(book, pages=pages, count=count)
    return save(proof, book, has_own_pages=own, requested_extent=None)


def set_priorities(
    proof: Proof,
    character_share: float | None = None,
    characters: Sequence[int] | None = None,
    prominence: Mapping[int, float] = {},
    draw: Draw | None = None,
) -> Proof:
    """The photos are chosen afresh, around those that the user put in.

    Priorities that the book had before restore the order that it had with them.
    """
    content, old = proof.content, proof.content.priorities
    given = replace(old, characters=None if characters is None else tuple(characters), prominence=prominence)
    # An exclusion can reduce the event's chapter count, and the book's own chapters must stay editable.
    chapters = {one.chapter for one in content.full_order}
    unknown = {chapter: weight for chapter, weight in prominence.items() if chapter not in chapters}
    check_priorities(replace(given, prominence=unknown), proof.material.event)
    priorities = replace(
        old,
        character_share=old.character_share if character_share is None else character_share,
        characters=old.characters if characters is None else given.characters,
        prominence={**old.prominence, **prominence},
        draw=draw or old.draw,
    )
    order = story_order(proof.story.draft, proof.material, priorities, content.kept, content.dropped)
    order = printable(order, proof.studio.photos, proof.book.paper)
    current = SavedOrder(old, proof.book.ranking(content.full_order).order)
    history, requested = append_to_history(content.order_history, current), SavedOrder(priorities, order)
    if saved := next((one for one in history if one.is_equivalent(requested)), None):
        ranked = _restore_order(proof, saved.order.ranked)
    else:
        ranked = _add_withheld(proof, order.ranked, priorities)
    book = replace(proof.book, order=replace(order, ranked=tuple(ranked)))
    return save(proof, book, priorities=priorities, order_history=history)


def change_chapter(
    proof: Proof, chapter: int, heading: str | None = None, prominence: float | None = None
) -> Proof:
    if all(ranked.chapter != chapter for ranked in proof.book.order.ranked):
        raise NotFound("There is no such chapter.")
    if heading is not None:
        proof = save(proof, replace(proof.book, headings={**proof.book.headings, chapter: heading}))
    return proof if prominence is None else set_priorities(proof, prominence={chapter: prominence})


def covers(proof: Proof) -> list[Cover]:
    """The present photo in each style that it allows, then other photos."""
    book = proof.book
    maker = CoverMaker(book.title, book.subtitle, book.paper, proof.studio)
    own = list(maker.covers(book.cover.photo)) if book.cover else []
    return own + [cover for cover in maker.suggest(cover_photos(book), COVERS) if cover not in own]


def set_cover(proof: Proof, photo: int, style: str = "") -> Proof:
    """In the boldest style that the photo allows, unless it allows this one."""
    book = replace(proof.book, cover=Cover(_entry(proof, photo).photo, style, Page("")))
    kept = proof.content.kept
    if photo in proof.material.uncertain_photos:  # allowed only as the user's own choice
        kept = (*_without(kept, photo), photo)
    return save(proof, book, kept=kept, withheld_cover=None)


def layouts(proof: Proof, spread: int) -> list[Spread]:
    if not 1 <= spread <= len(proof.book.spreads):
        raise NotFound("There is no such spread.")
    own = proof.book.spreads[spread - 1]
    choices = designer_for(own.brief, proof.book, proof.studio).choices(LAYOUTS)
    return choices if own in choices else [own, *choices[:-1]]


def set_layout(proof: Proof, spread: int, layout: int) -> Proof:
    if layout > len(choices := layouts(proof, spread)):
        raise Problem(f"The last layout of this spread is number {len(choices)}.")
    spreads = list(proof.book.spreads)
    spreads[spread - 1] = choices[layout - 1]
    history = replace_spread(proof.content.layout_history, proof.book.paper, spreads[spread - 1])
    return save(proof, replace(proof.book, spreads=tuple(spreads)), layout_history=history)


def alternatives(proof: Proof, photo: int) -> dict[Relation, list[int]]:
    """Of each relation, those that suit the spread best come first."""
    book, spread = proof.book, spread_of(proof.book, photo)
    related = related_photos(
        proof.material, [int(ranked.photo) for ranked in book.chosen], photo, ALTERNATIVES, FEW_ACTS
    )
    missing = proof.material.missing_photos
    related = {relation: [id for id in ids if id not in missing] for relation, ids in related.items()}
    proof.studio.subjects([str(id) for ids in related.values() for id in ids])
    return {
        relation: list(map(int, by_fit(list(map(str, ids)), str(photo), spread, book.paper, proof.studio)))
        for relation, ids in related.items()
    }


def swap_photo(proof: Proof, photo: int, replacement: int) -> Proof:
    """The new one takes the place and the caption of the old. Two photos of the book change places."""
    book, content = proof.book, proof.content
    spread_of(book, photo)
    old, new = _entry(proof, photo), _entry(proof, replacement)
    ranked = [
        replace(one, photo=other.photo, is_star=other.is_star)
        if (other := {old: new, new: old}.get(one))
        else one
        for one in book.order.ranked
    ]
    if new in book.chosen:
        return save(proof, book.ranking(ranked))
    captions = {new.photo: book.captions.get(old.photo, ""), **book.captions}
    book = replace(book.ranking(_except(ranked, old.photo)), captions=captions)
    kept, dropped = (*_without(content.kept, photo), replacement), (*content.dropped, photo)
    return save(proof, book, kept=kept, dropped=dropped)


def remove_photo(proof: Proof, photo: int) -> Proof:
    """Where its page would be left empty, the next photo of the order comes in."""
    book, content = proof.book, proof.content
    spread_of(book, photo)
    if proof.most_photos < 2:
        raise Problem("A book needs a photo.")
    count = min(max(book.count - 1, count_range(book.pages)[0]), proof.most_photos - 1)
    cover = None if book.cover and book.cover.photo == str(photo) else book.cover
    book = book.ranking(_except(book.order.ranked, str(photo)))
    book = replace(book, count=count, pages=min(book.pages, count + 1), cover=cover)
    if extent := content.requested_extent:
        extent = min(extent[0], extent[1]), extent[1] - 1
    kept, dropped = _without(content.kept, photo), (*content.dropped, photo)
    return save(proof, book, kept=kept, dropped=dropped, requested_extent=extent)


def enlarge_photo(proof: Proof, photo: int) -> Proof:
    """It becomes the most relevant of its spread, and so the largest."""
    book, spread = proof.book, spread_of(proof.book, photo)
    one, lead = _entry(proof, photo), _entry(proof, int(spread.brief.by_relevance[0]))
    ranked = [
        replace({one: lead, lead: one}.get(other, other), tier=other.tier) for other in book.order.ranked
    ]
    return save(proof, book.ranking(ranked))


def caption_photo(proof: Proof, photo: int, caption: str) -> Proof:
    spread_of(proof.book, photo)
    book = replace(proof.book, captions={**proof.book.captions, str(photo): caption})
    return save(proof, book, kept=(*_without(proof.content.kept, photo), photo))


def spread_of(book: Book, photo: int) -> Spread:
    for spread in book.spreads:
        if str(photo) in spread.brief.photos:
            return spread
    raise Conflict("That photo is not in the book.")


def _restore_order(proof: Proof, saved: Sequence[Ranked]) -> list[Ranked]:
    """Return the order `saved`, without the photos removed since and with those put in since."""
    content = proof.content
    dropped = set(content.dropped).difference(content.kept)
    kept = {str(photo) for photo in content.kept if photo in (*content.photos, *content.displaced_photos)}
    ranked = insert_entries(saved, content.full_order, kept | proof.withheld_photos)
    ranked = [one for one in ranked if int(one.photo) not in dropped]
    return promote_entries(ranked, kept.intersection(one.photo for one in ranked), content.extent[1])


def _add_withheld(proof: Proof, ranked: Sequence[Ranked], priorities: Priorities) -> list[Ranked]:
    """Return the new order `ranked` with the withheld photos. Those of a chapter that is left out go last."""
    content, withheld = proof.content, proof.withheld_photos
    merged = insert_entries(ranked, content.full_order, withheld)
    left_out = {
        one.photo
        for one in merged
        if one.photo in withheld
        and priorities.prominence.get(one.chapter) == 0
        and int(one.photo) not in content.kept
    }
    return [
        replace(one, tier=Tier.SPARE_TAKE) if one.photo in left_out else one
        for one in sorted(merged, key=lambda one: one.photo in left_out)
    ]


def _dates(proof: Proof) -> str:
    return dates_of([proof.studio.photos[ranked.photo] for ranked in proof.book.chosen])


def _entry(proof: Proof, photo: int) -> Ranked:
    """A photo that the order lacks, such as one that came later, stands at its end."""
    proof.story.library.photos.get(photo)
    if photo not in proof.material.shot_of:
        raise Problem("That photo is not one of this event's that may be shown.")
    if photo in proof.material.missing_photos and photo not in proof.content.photos:
        raise Problem("That photo's file is missing.")
    ranked = proof.book.order.ranked
    return next(
        (one for one in ranked if one.photo == str(photo)), Ranked(str(photo), 0, -1, Tier.SPARE_TAKE, False)
    )


def _except(ranked: Sequence[Ranked], photo: str) -> list[Ranked]:
    return [one for one in ranked if one.photo != photo]


def _without(photos: Sequence[int], photo: int) -> tuple[int, ...]:
    return tuple(other for other in photos if other != photo)
