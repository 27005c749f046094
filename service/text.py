"""Text that comes from outside."""

import unicodedata


def printable(text: str) -> str:
    """A file name must not move the cursor, and one that is not UTF-8 must not stop the output."""
    return "".join("\ufffd" if unicodedata.category(char) in ("Cc", "Cs") else char for char in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
