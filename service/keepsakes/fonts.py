"""The fonts of books and films."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import fontpkg
import noto_cjk_sans_jp_regular

from photoplay.analysis.lettering import Fonts
from photoplay.service.errors import Problem

FAMILIES = (
    "Noto Serif",  # Latin, Greek and Cyrillic
    "Frank Ruhl Libre",  # Hebrew
    "Noto Sans Arabic",
    "Noto Sans Devanagari",
    "Hind Siliguri",  # Bengali
    "Noto Sans Tamil",
    "Noto Sans Telugu",
    "Noto Sans Thai",
    "Noto Sans Khmer",
)


def fonts_with(preferred: Sequence[Path] = ()) -> Fonts:
    """Those given, then those that come with Photoplay, then those in PHOTOPLAY_FONTS for what these lack."""
    extra = filter(None, os.environ.get("PHOTOPLAY_FONTS", "").split(os.pathsep))
    return _fonts(tuple(preferred), tuple(map(Path, extra)))


def check_letters(texts: Iterable[str], fonts: Fonts) -> None:
    """Rather than print empty boxes."""
    if lacking := fonts.lacking("\n".join(texts)):
        raise Problem(
            f"No font has the letters “{lacking[:12]}”. "
            "Name a font file that does in PHOTOPLAY_FONTS, or change the words."
        )


def emoji_note(texts: Iterable[str], fonts: Fonts) -> str:
    dropped = fonts.dropped("".join(texts))
    return f"No font has {dropped[:12]}, so that is left out." if dropped else ""


@cache
def _fonts(preferred: tuple[Path, ...], extra: tuple[Path, ...]) -> Fonts:
    for file in (*preferred, *extra):
        from fontTools.ttLib import TTFont, TTLibError

        try:
            with file.open("rb") as stream:
                is_usable = bool(TTFont(stream, fontNumber=0).getBestCmap())
        except TTLibError, KeyError:
            is_usable = False
        if not is_usable or file.suffix.lower() not in (".ttf", ".otf", ".ttc"):
            raise Problem(f"{file} is not a TrueType or OpenType font.")
    own = [*map(fontpkg.path, FAMILIES), Path(str(noto_cjk_sans_jp_regular.FONT_PATH))]
    return Fonts((*preferred, *own, *extra))
