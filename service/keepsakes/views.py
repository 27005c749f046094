"""A book as plain data, for its page and the API alike."""

from collections import Counter

from photoplay.analysis.book.layout import count_range
from photoplay.analysis.book.records import Cover, Page, Spread
from photoplay.analysis.book.sizes import MOST_PAGES
from photoplay.analysis.chapters import headings_of
from photoplay.analysis.lettering import Fonts, is_right_to_left
from photoplay.analysis.selection.scalable import Tier
from photoplay.service.errors import Problem
from photoplay.service.keepsakes.fonts import check_letters, emoji_note
from photoplay.service.keepsakes.proof import Proof
from photoplay.service.keepsakes.renders import pdf_status
from photoplay.storage.library.store import Row

OFFERED_PEOPLE = 12


def book_details(proof: Proof) -> Row:
    book, fonts = proof.book, proof.studio.fonts
    return {
        "story": proof.story.id,
        "revision": proof.row["revision"],
        "title": book.title,
        "subtitle": book.subtitle,
        "size": book.paper.size,
        "width": book.paper.width,
        "height": book.paper.height,
        "dpi": book.paper.dpi,
        "dark": bool(book.is_dark),
        "pages": book.pages,
        "most_pages": min(MOST_PAGES, proof.most_photos + 1),
        "photos": book.count,
        "most_photos": max(proof.most_photos, count_range(book.pages)[0]),
        "share": book.count / max(book.count, book.order.count(Tier.SPARE_TAKE)),
        "character_share": book.order.character_share,
        "characters": _characters(proof),
        "chapters": _chapters(proof),
        "draw": proof.content.priorities.draw,
        "cover": book.cover and cover_details(book.cover, fonts),
        "spreads": [spread_details(spread, fonts) for spread in book.spreads],
        "missing_photos": proof.missing_photos,
        "can_undo": proof.row["earlier"] is not None,
        "story_changed": proof.content.story_seal != proof.story.draft.seal,
        "notice": proof.row["notice"] or _caveat(proof),
        "pdf": pdf_status(proof),
    }


def cover_details(cover: Cover, fonts: Fonts) -> Row:
    return {"photo": int(cover.photo), "style": cover.style, "page": _page(cover.page, fonts)}


def spread_details(spread: Spread, fonts: Fonts) -> Row:
    brief = spread.brief
    return {
        "chapter": brief.chapter,
        "heading": brief.heading,
        "accent": spread.accent,
        "photos": [
            {"id": int(photo), "caption": text}
            for photo, text in zip(brief.photos, brief.captions, strict=True)
        ],
        "pages": [_page(page, fonts) for page in spread.pages],
    }


def _page(page: Page, fonts: Fonts) -> Row:
    return {
        "background": page.background,
        "places": [vars(place) | {"photo": int(place.photo)} for place in page.places],
        "fills": list(map(vars, page.fills)),
        "lines": [
            vars(line)
            | {"fonts": sorted({font for font, _ in fonts.runs(line.text)})}
            | {"right_to_left": is_right_to_left(line.text)}
            for line in page.lines
        ],
    }


def _characters(proof: Proof) -> list[Row]:
    main, seen = proof.book.order.characters, proof.material.event.collection.appearances
    ids = list(dict.fromkeys([*list(proof.material.taste.importance)[:OFFERED_PEOPLE], *main]))
    people = proof.story.library.people.described(ids)
    return [people[id] | {"photos": seen[id], "main": id in main} for id in ids if id in people and seen[id]]


def _chapters(proof: Proof) -> list[Row]:
    book, members = proof.book, dict[int, list[str]]()
    for ranked in sorted(book.order.ranked, key=lambda ranked: ranked.chapter):
        members.setdefault(ranked.chapter, []).append(ranked.photo)
    headings = headings_of({n: [proof.studio.photos[name] for name in names] for n, names in members.items()})
    chosen = Counter(ranked.chapter for ranked in book.chosen)
    return [
        {
            "number": number,
            "name": book.headings.get(number) or headings.get(number, book.title),
            "photos": chosen[number],
            "prominence": proof.content.priorities.prominence.get(number, 1),
        }
        for number in members
    ]


def _caveat(proof: Proof) -> str:
    try:
        check_letters((line.text for line in proof.book.lines), proof.studio.fonts)
    except Problem as problem:
        return str(problem)
    book, features = proof.book, [proof.studio.photos[one.photo].features for one in proof.book.chosen]
    if book.paper.is_too_large(features):
        return "These photos are small for this paper. A lower sharpness prints them larger."
    words = [
        book.title,
        book.subtitle,
        *(text for s in book.spreads for text in (s.brief.heading, *s.brief.captions)),
    ]
    return emoji_note(words, proof.studio.fonts)
