"""Which font sets which words, how wide they are, and where their lines break."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import regex
import uharfbuzz

LEADING = 1.35  # times the size
SMALLER = 0.9
# A line may break after a space, and after any letter of the scripts that have none, but not before a stop.
UNBROKEN = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]\p{Po}*\s*|[^\s\p{Han}\p{Hiragana}\p{Katakana}]+\s*"
)
SYLLABLE = regex.compile(r"[เ-ไເ-ໄ]*\X[ะาำๆະາຳ]*")  # Thai and Lao vowels stand before or after their letter
SPACED = regex.compile(r"[\p{Lu}\p{Ll}]+")  # a word that is better set small than broken
UNSEEN = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cs}--[\u200c\u200d\n]]", regex.V1)
EMOJI = regex.compile(r"\p{Extended_Pictographic}|\p{Regional_Indicator}|\p{Emoji_Modifier}|\u20e3")


@dataclass(frozen=True)
class Line:
    """In the unit of its page."""

    text: str
    centre: float
    baseline: float
    size: float
    colour: str


@dataclass(frozen=True)
class Paragraph:
    lines: list[tuple[str, float]]  # each with its width
    size: float

    @property
    def height(self) -> float:
        return len(self.lines) * self.size * LEADING

    def at(self, left: float, top: float, width: float, colour: str, centred: bool = False) -> list[Line]:
        """If not centred, each line starts at the side that its script does."""
        placed = []
        for index, (text, length) in enumerate(self.lines):
            middle = width / 2 if centred else width - length / 2 if is_right_to_left(text) else length / 2
            placed.append(
                Line(text, left + middle, top + (1 + index * LEADING) * self.size, self.size, colour)
            )
        return placed


@dataclass(frozen=True)
class Fonts:
    """Each letter is set in the first font that has it."""

    files: Sequence[Path]

    @cached_property
    def _fonts(self) -> list[uharfbuzz.Font]:
        return [uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(file))) for file in self.files]

    def font_of(self, letter: str) -> int | None:
        return next((i for i, font in enumerate(self._fonts) if font.get_nominal_glyph(ord(letter))), None)

    def lacking(self, text: str) -> str:
        """The letters that no font has."""
        return "".join(dict.fromkeys(c for c in self.cleaned(text) if c != "\n" and self.font_of(c) is None))

    def cleaned(self, text: str) -> str:
        """Without what cannot be seen, and without the emoji that no font has."""
        kept = [
            sign
            for sign in regex.findall(r"\X", unicodedata.normalize("NFC", text).replace("❤", "♥"))
            if not any(self.font_of(emoji) is None for emoji in EMOJI.findall(sign))
        ]
        lines = (" ".join(UNSEEN.sub("", line).split()) for line in "".join(kept).expandtabs().splitlines())
        return "\n".join(filter(None, lines))

    def dropped(self, text: str) -> str:
        """The emoji that are left out of it."""
        return "".join(
            dict.fromkeys(e for e in EMOJI.findall(text.replace("❤", "")) if self.font_of(e) is None)
        )

    def runs(self, text: str) -> Iterator[tuple[int, str]]:
        """The stretches that are set in one font, each with its number."""
        for font, letters in groupby(text, lambda letter: self.font_of(letter) or 0):
            yield font, "".join(letters)

    def width(self, text: str) -> float:
        """At size 1."""
        width = 0.0
        for number, run in self.runs(text):
            font, buffer = self._fonts[number], uharfbuzz.Buffer()
            buffer.add_str(run)
            buffer.guess_segment_properties()
            uharfbuzz.shape(font, buffer)
            width += sum(glyph.x_advance for glyph in buffer.glyph_positions) / font.face.upem
        return width

    def paragraph(self, text: str, size: float, width: float, height: float) -> Paragraph:
        """Smaller than `size` where it would not fit."""
        texts = self.cleaned(text).splitlines()
        longest = max(map(self.width, SPACED.findall(" ".join(texts))), default=0)
        size = max(size / 2, min(size, 0.95 * width / longest)) if longest else size
        while True:
            lines = [
                (line, self.width(line) * size) for text in texts for line in self._lines(text, width / size)
            ]
            if (paragraph := Paragraph(lines, size)).height <= height:
                return paragraph
            size *= SMALLER

    def _lines(self, text: str, width: float) -> Iterator[str]:
        line, used = "", 0.0
        for word in UNBROKEN.findall(text):
            for part in SYLLABLE.findall(word) if self.width(word.rstrip()) > width else [word]:
                if line and used + self.width(part.rstrip()) > width:
                    yield line.rstrip()
                    line, used = "", 0.0
                line, used = line + part, used + self.width(part)
        yield line.rstrip()


def is_right_to_left(text: str) -> bool:
    kinds = map(unicodedata.bidirectional, text)
    return next((kind != "L" for kind in kinds if kind in ("L", "R", "AL")), False)
