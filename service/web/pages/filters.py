"""Small helpers for the templates."""

import re
from datetime import date
from urllib.parse import urlencode

from flask import request

from photoplay.analysis.title import span_of, weekday_of
from photoplay.service.cameras import shift_text
from photoplay.service.text import counted
from photoplay.storage.library.store import Row


def dates(first: str | None, last: str | None = None) -> str:
    """From ISO dates or times."""
    return span_of(*(date.fromisoformat(day[:10]) for day in (first, last or first))) if first else "No date"


def long_date(day: str | None) -> str:
    return f"{weekday_of(date.fromisoformat(day[:10]))} {dates(day)}" if day else dates(day)


def shape(photo: Row) -> str:
    """The style sheet's class for its aspect ratio, in sixths. The security policy forbids inline styles."""
    aspect = photo["width"] / photo["height"] if photo["width"] else 1
    return f"a{min(14, max(3, round(6 * aspect)))}"


def paper_name(size: str) -> str:
    """Such as "20 × 20 cm" or "A4 landscape"."""
    if sides := re.fullmatch(r"(\d+)x(\d+)(in)?", size):
        return f"{sides[1]} × {sides[2]} {sides[3] or 'cm'}"
    return size.replace("-", " ").capitalize()


def url_with(**changes: object) -> str:
    return f"{request.path}?{urlencode(request.args.to_dict() | changes)}"


FILTERS = {
    function.__name__: function for function in (dates, long_date, shape, counted, paper_name, shift_text)
}
