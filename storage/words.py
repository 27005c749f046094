"""Text as the search index holds it: words without case, accents or punctuation.

The index stores the result, so a change here needs a migration that fills it again.
"""

import unicodedata
from functools import lru_cache

# Scripts with no spaces between words. Each character counts as a word, so a phrase matches at any place.
UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR")
# Accents, the vowel signs of Hebrew and Arabic, and what only varies an emoji. Other marks are spelling.
OPTIONAL = ((0x300, 0x36F), (0x591, 0x5BD), (0x5BF, 0x5C7), (0x64B, 0x65F), (0x670, 0x670), (0xFE00, 0xFE0F))
UNDIVIDED = dict(zip("øłđħðþæœ\u0131ـ", ["o", "l", "d", "h", "d", "th", "ae", "oe", "i", ""], strict=True))


def folded(text: str) -> str:
    """Its words, with one space between them."""
    return " ".join("".join(map(_plain, unicodedata.normalize("NFKC", text).casefold())).split())


@lru_cache(4096)
def _plain(char: str) -> str:
    category = unicodedata.category(char)
    if category[0] not in "LMN":
        return f" {char} " if category == "So" else " "  # an emoji is a word
    if unicodedata.name(char, "").startswith(UNSPACED):
        return f" {char} "
    parts = unicodedata.normalize("NFD", char)
    kept = (part for part in parts if not any(first <= ord(part) <= last for first, last in OPTIONAL))
    return "".join(UNDIVIDED.get(part, part) for part in kept)
