from collections import Counter
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made import face, photo
from PIL import ImageColor
from subjects import BLUE, GREEN, GREY, RED, photos, studio_of, view

from photoplay.analysis.arrays import box_in, fractions_of, overlap
from photoplay.analysis.book.covers import CoverMaker
from photoplay.analysis.book.fitting import by_fit
from photoplay.analysis.book.harmony import scheme_for
from photoplay.analysis.book.layout import Book, designer_for, laid_out
from photoplay.analysis.book.paper import Paper, paper_for
from photoplay.analysis.book.sizes import SIZES
from photoplay.analysis.selection.scalable import Order, Ranked, Tier
from photoplay.service.keepsakes.fonts import fonts_with

SQUARE = Paper("20x20")
WORDS = st.sampled_from(["", "", "", "Ann", "שלום עולם", "On the way up. " * 130, "東京" * 90, "W" * 200])


def book_of(by_relevance, pages, paper=SQUARE, chapters=1, views={}, **words):  # noqa: B006 - never changed
    in_story = sorted(by_relevance, key=lambda one: one.time)
    ranked = [
        Ranked(
            one.name,
            1 + (at := in_story.index(one)) * chapters // len(in_story),
            at,
            Tier.STRONG,
            bool(one.features.faces),
        )
        for one in by_relevance
    ]
    book = Book(Order(tuple(ranked), (), 0), len(ranked), pages, paper, **{"title": "Title"} | words)
    return laid_out(book, studio := studio_of(by_relevance, views)), studio


@st.composite
def books(draw):
    pages = draw(st.integers(1, 7))
    count = draw(st.integers(max(1, pages - 1), max(1, 6 * (pages - 1))))
    chosen = draw(st.permutations([draw(photos(minutes)) for minutes in range(count)]))
    paper = Paper(draw(st.sampled_from(list(SIZES))), draw(st.sampled_from([150, 300])))
    captions = {one.name: draw(WORDS) for one in chosen} if draw(st.booleans()) else {}
    return book_of(chosen, pages, paper, draw(st.integers(1, 3)), title=draw(WORDS)[:200], captions=captions)


def check_page(page, is_left, paper, studio):
    for first, second in combinations(page.places, 2):
        assert min(overlap(first.box, second.box)[2:]) == 0
    for place in page.places:
        features = studio.photos[place.photo].features
        across, down = features.width * place.crop[2], features.height * place.crop[3]
        assert across / down == pytest.approx(place.box[2] / place.box[3], rel=1e-3)
        assert across / place.box[2] * 25.4 >= paper.dpi - 0.01
        assert overlap(place.box, paper.bled) == pytest.approx(place.box, abs=1e-6)
    for line in page.lines:
        width = studio.fonts.width(line.text) * line.size
        box = (line.centre - width / 2, line.baseline - 0.8 * line.size, width, line.size)
        assert overlap(box, paper.safe(is_left)) == pytest.approx(box, abs=0.01)


def check_spread(pages, sides, paper, studio):
    """Every face is whole on one page, 5 mm from any cut and 8 mm from the fold."""
    whole = Counter()
    for page, is_left in zip(pages, sides, strict=False):
        check_page(page, is_left, paper, studio)
        safe = (5 if is_left else 8, 5, paper.width - 13, paper.height - 10)
        for place in page.places:
            for one in studio.photos[place.photo].features.faces:
                box = box_in(place.box, fractions_of(place.crop, one.box))
                whole[one] += overlap(box, overlap(place.box, safe)) == pytest.approx(box, abs=0.01)
    assert set(whole.values()) <= {1}


@settings(max_examples=120)
@given(books())
def test_any_book_keeps_its_promises(made):
    book, studio = made
    assert len(book.sheets) == book.pages
    assert all(page.places for page in book.sheets)
    shown = [
        name for spread in book.spreads for name in {p.photo for page in spread.pages for p in page.places}
    ]
    assert sorted(shown) == sorted(one.photo for one in book.chosen if book.pages > 1)
    for cover in CoverMaker(book.title, "", book.paper, studio).covers(book.cover.photo):
        check_spread([cover.page], [False], book.paper, studio)
    for spread in book.spreads:
        for layout in [spread, *designer_for(spread.brief, book, studio).choices(8)]:
            check_spread(layout.pages, [True, False], book.paper, studio)
            for page in layout.pages:
                for line in page.lines:
                    band = (0, line.baseline - 0.8 * line.size, 999, line.size)
                    assert all(overlap(place.box, band)[3] == 0 for place in page.places)


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from([(8000, 6000), (6000, 8000), (9000, 4000)]), min_size=2, max_size=12),
    st.randoms(),
)
def test_the_most_relevant_photo_has_the_largest_place(sizes, dice):
    chosen = [photo(n, size=size) for n, size in enumerate(sizes)]
    dice.shuffle(chosen)
    areas = Counter()
    for place in (place for page in book_of(chosen, 3)[0].spreads[0].pages for place in page.places):
        areas[place.photo] += place.area
    assert areas[chosen[0].name] * 1.002 >= max(areas.values())


def test_a_smiling_character_fills_a_page_if_the_pixels_do():
    for size, fills in ((4000, 3000), True), ((2000, 1500), False):
        star = photo(2, face("ann"), size=size)
        [spread] = book_of([star, *(photo(n, size=size) for n in (0, 1, 3))], 3)[0].spreads
        boxes = [place.box for page in spread.pages for place in page.places if place.photo == star.name]
        assert (pytest.approx(SQUARE.bled) in [overlap(box, SQUARE.bled) for box in boxes]) == fills


def test_chapters_open_spreads():
    chosen = [photo(day * 24 * 60 + n) for day in range(3) for n in range(7)]
    book, _ = book_of(chosen, 13, chapters=3, headings={2: "The lake"})
    opening = [spread for spread in book.spreads if spread.brief.chapter]
    assert [spread.brief.photos[0] for spread in opening] == [one.name for one in chosen[::7]]
    assert [spread.pages[0].lines[0].text for spread in opening] == [
        "Saturday 18 May, morning",
        "The lake",
        "Monday 20 May, morning",
    ]


def test_one_more_photo_changes_one_spread():
    book, studio = book_of([photo(7 * n % 41) for n in range(41)], 19)
    shorter = laid_out(replace(book, count=40, spreads=()), studio)
    longer = laid_out(replace(shorter, count=41), studio)
    assert sum(a != b for a, b in zip(shorter.spreads, longer.spreads, strict=True)) == 1


def test_small_originals_get_a_small_book():
    sizes = [paper_for([photo(size=(side, side)).features]).size for side in (3000, 1280, 500)]
    assert sizes == ["20x20", "15x15", "10x10"]


@pytest.mark.parametrize(("ground", "colour", "channel"), [(GREY, RED, 0), (GREY, BLUE, 2), (BLUE, BLUE, 0)])
def test_the_background_has_an_inner_colour_or_else_the_complement(ground, colour, channel):
    one = photo()
    scheme = scheme_for(
        [
            studio_of([one], {one.name: view(ground, colour, (0.5, 9 if ground == colour else 0.5))}).subject(
                one.name
            )
        ]
    )
    background, accent = map(ImageColor.getrgb, (scheme.background, scheme.accent))
    assert background[channel] > background[2 - channel]
    assert accent.index(max(accent)) == colour.index(max(colour))


def test_dark_photos_get_dark_pages():
    chosen = [photo(n) for n in range(4)]
    book, _ = book_of(chosen, 5, views={one.name: view((10, 10, 10)) for one in chosen})
    assert all(max(ImageColor.getrgb(page.background)) < 70 for page in book.sheets)


def test_alternatives_are_ranked_by_harmony_and_by_balance():
    left, right, red, green, near, far = (photo(n) for n in range(6))
    blurred = photo(7, blurred=0.9, appeal=0.9)
    views = {left: view(RED, RED), red: view(RED, RED), green: view(GREEN, GREEN), blurred: view(RED, RED)}
    views |= {near: view(GREY, BLUE, (0.2, 0.15)), far: view(GREY, BLUE, (0.8, 0.5))}
    views = {one.name: seen for one, seen in views.items()}
    [spread] = book_of([left, right], 3, Paper("a4"), views=views)[0].spreads
    studio = studio_of([left, right, red, green, near, far, blurred], views)
    for ranked in ([red, green, blurred], [far, near]):
        names = [one.name for one in ranked]
        assert by_fit(names[::-1], right.name, spread, Paper("a4"), studio) == names


def test_a_title_lies_over_a_photo_only_where_it_is_plain_and_has_no_face():
    def styles(ground, *faces):
        one = photo(0, *(face("ann", box=box) for box in faces))
        studio = studio_of([one], {one.name: view(ground)})
        return {cover.style: cover for cover in CoverMaker("Lisbon", "", SQUARE, studio).covers(one.name)}

    top, bottom, night = (0.45, 0.15, 0.1, 0.1), (0.45, 0.8, 0.1, 0.1), (10, 20, 40)
    assert styles(night)["over"].page.lines[0].baseline < 50
    assert styles(night, top)["over"].page.lines[0].baseline > 150
    assert styles((230, 230, 240))["over"].page.lines[0].colour == "#1a1a1a"
    assert styles(night, top, bottom).keys() == styles((135, 135, 135)).keys() == {"band", "frame"}


@given(st.text(max_size=300), st.floats(20, 200))
def test_any_text_fits_its_box_and_loses_no_letter(text, width):
    fonts = fonts_with()
    paragraph = fonts.paragraph(text, 5, width, 30)
    assert paragraph.height <= 30
    assert "".join("".join(line for line, _ in paragraph.lines).split()) == "".join(
        fonts.cleaned(text).split()
    )
    assert all(length <= 1.1 * width for _, length in paragraph.lines)


def test_one_small_original_does_not_shrink_its_neighbours():
    chosen = [photo(n, size=(640, 480) if n in (1, 4) else (4000, 3000)) for n in range(6)]
    places = [place for page in book_of(chosen, 3)[0].spreads[0].pages for place in page.places]
    assert sum(place.area for place in places) > 0.35 * 2 * 200 * 200


def test_lines_break_between_syllables_and_long_words_stay_whole():
    fonts, thai = fonts_with(), "การเดินทางไปปารีสกับครอบครัวของเราในฤดูร้อน"
    for width in range(20, 60):
        assert not any(line[-1] in "เแโใไ" for line, _ in fonts.paragraph(thai, 5, width, 999).lines)
    assert len(fonts.paragraph("Donaudampfschifffahrt", 10, 80, 999).lines) == 1
    assert (fonts.cleaned("I ❤️ Paris 🎉"), fonts.dropped("I ❤️ Paris 🎉")) == ("I ♥ Paris", "🎉")
