"""How many pages and photos a book has."""

from photoplay.analysis.book.layout import count_range, usual_count, usual_pages
from photoplay.analysis.book.sizes import MOST_ON_A_PAGE, MOST_PAGES, PAGES
from photoplay.analysis.selection.scalable import Order, Tier
from photoplay.service.errors import Problem
from photoplay.service.text import counted


def extent_of(order: Order, density: float, pages: int | None, count: int | None) -> tuple[int, int]:
    """Pages and photos. What is given is met exactly, or else refused; the other follows from it."""
    if pages is None and count is None:
        good = max(1, order.count(Tier.UNWANTED))
        pages = PAGES if good >= 1.3 * PAGES else min(PAGES, usual_pages(good, min(density, 2)))
    if pages is None:
        pages = min(MOST_PAGES, usual_pages(count or 1, density))
    fewest, most = count_range(pages)
    shots = order.count(Tier.SPARE_TAKE)
    if count is None and shots < fewest:
        raise Problem(
            f"Too few photos for {pages} pages: each page after the cover needs one, "
            f"and the number of distinct shots is {shots}. Ask for at most {shots + 1} pages."
        )
    count = count or usual_count(order, pages, density)
    if count < fewest:
        raise Problem(
            f"Too few photos for {counted(pages, 'page')}: {count} were asked for, and it takes {fewest}."
        )
    if count > most:
        raise Problem(
            f"Too many photos for {counted(pages, 'page')}: {count} were asked for, "
            f"and a page holds {MOST_ON_A_PAGE}."
        )
    return pages, count
