"""Understanding what was typed, by the names and captions that the library has."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from photoplay.analysis.search.dates import COUNTS, Calendar
from photoplay.service.search.joining import Circle, Reading, joined
from photoplay.service.search.terms import Term
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row
from photoplay.storage.words import folded

WORD = re.compile(r'["“”„«»「」]([^"“”„«»「」]*)["“”„«»「」]|([^\s,;、&+"“”„«»「」]+)')
MINUS = re.compile(r"^-(?=[^\W\d])")  # before a word, and not a number
US = re.compile(rf"(?:(?:the )?({'|'.join(list(COUNTS)[2:])}|[2-9]|both) of |all of )?(?:us|we)|me|myself|i")
FILLERS = """a all an and at by during find for from in my near of on our photo photos pic pics picture
    pictures show taken the to together with"""
KEYWORDS = {
    "only": "only just alone",
    "without": "without not except",
    "or": "or",
    "and": "and",
    "": FILLERS,
}
PARTICLES = "のとでにへはがを的和在与"  # between the names in a run of Japanese or Chinese
LONGEST = 10  # words, of a name or a date
STEM = 4  # letters, from which a word also finds the longer words of captions


@dataclass(frozen=True)
class Word:
    typed: str
    quoted: bool

    @property
    def words(self) -> str:
        return folded(self.typed)


def read(library: Library, text: str, calendar: Calendar) -> Reading:
    spelt_out = WORD.sub(lambda word: MINUS.sub("without ", word[0]), unicodedata.normalize("NFKC", text))
    matches = WORD.finditer(spelt_out)
    words = [
        word
        for m in matches
        if (word := Word(m[1] or m[2] or "", bool(m[1]))).words or m[2] in (*"-–—", "..")
    ]
    reader, parts, start = Reader(library, calendar), list[Term | Circle | str](), 0
    while start < len(words):
        after_in = start > 0 and words[start - 1].words in ("in", "on", "during", "from")
        length, found = reader.next(words[start : start + LONGEST], after_in)
        parts, start = parts + found, start + length
    if all(isinstance(part, str) for part in parts) and text.strip():  # such as a caption that says "just in"
        parts = [reader.text(text.strip())]
    return joined(library, parts)


class Reader:
    def __init__(self, library: Library, calendar: Calendar) -> None:
        self._calendar, self._names, self._captions = (
            calendar,
            cache(library.search.names),
            library.search.captions,
        )

    def next(self, words: Sequence[Word], after_in: bool) -> tuple[int, list[Term | Circle | str]]:
        """What the longest run of these words means that means anything, and how long it is."""
        first = words[0]
        if first.quoted or not first.words:
            return 1, [self.text(first.typed)] * first.quoted
        if [word.words for word in words[:2]] == ["show", "me"]:
            return 2, []
        plain = next((index for index, word in enumerate(words) if word.quoted), len(words))
        for length in range(plain, 0, -1):
            if part := self._run(" ".join(word.typed for word in words[:length]), after_in):
                return length, [part]
        for keyword, spellings in KEYWORDS.items():
            if first.words in spellings.split():
                return 1, [keyword]
        owner = re.sub("['’]s$", "", first.typed)
        term = self._person(owner) or self._word(owner)
        return 1, [term] if term.is_known else [*self._pieces(owner)] or [term]

    def text(self, typed: str) -> Term:
        return Term(typed, self._holding(typed), self._captions(typed))

    def _holding(self, typed: str, prefix: bool = False) -> list[Row]:
        """The names with these words in them. Wales is not New South Wales, though.

        Nor is all of "A week in Paris and Rome" in Paris, so a place is never sought in found titles.
        """
        names = self._names(words := folded(typed), prefix)
        is_place = any(name["kind"] == "place" and name["words"] == words for name in names)
        whole_only = ("alias", "place", "title") if is_place else ("alias",)
        return [name for name in names if name["kind"] not in whole_only or name["words"] == words]

    def _run(self, typed: str, after_in: bool) -> Term | Circle | None:
        """As one of us, a date or a name."""
        words = folded(typed)
        if (us := US.fullmatch(words)) and typed not in ("US", "U.S."):
            count = {"both": 2, **COUNTS}.get(us[1]) or (us[1] and int(us[1]))
            return Circle(typed, count or (None if words.endswith(("us", "we")) else 1))
        person = self._person(typed)
        if (days := self._calendar.read(typed.casefold().rstrip("?!"))) and (after_in or not person):
            if days.relative or (after_in and days.yearly):
                return Term(
                    typed, [name for name in self._called(words) if name["kind"] != "person"], days=days
                )
            term = self.text(typed)  # an album of scans may be called "Summer 1985"
            return replace(
                term, names=[n for n in term.names if n["kind"] not in ("title", "person")], days=days
            )
        if person or " " not in typed:
            return person
        names = self._called(words)
        rest = [word for word in typed.split() if folded(word) not in FILLERS.split()]
        if (
            not names or not rest or (len(rest) > 1 and all(map(self._person, rest)))
        ):  # not the album "Ann and Ben"
            return None
        return self.text(typed)

    def _called(self, words: str) -> list[Row]:
        """Those whose whole name this is. People and places also go by a part, as in "New York"."""
        return [
            name
            for name in self._names(words.split()[0], False)
            if name["words"] == words
            or (name["kind"] in ("person", "place") and f" {words} " in f" {name['words']} ")
        ]

    def _person(self, typed: str) -> Term | None:
        """A name means the person, and not the album of their birthday. A whole name beats a part."""
        names = self._called(words) if (words := folded(typed)) else []
        whole = [name for name in names if name["words"] == words]
        people = [name for name in whole if name["kind"] == "person"]
        if not people and not any(words in spellings.split() for spellings in KEYWORDS.values()):
            people = [name for name in names if name["kind"] == "person"]
        return Term(typed, people + [name for name in whole if name["kind"] == "place"]) if people else None

    def _word(self, typed: str) -> Term:
        """The start of a word finds names only where no name has the word itself."""
        letters = len(folded(typed))
        term = Term(typed, self._holding(typed), self._captions(typed, letters >= STEM))
        if letters < 2 or term.names or (term.captions and letters < STEM):
            return term
        return Term(typed, self._holding(typed, prefix=True), term.captions or self._captions(typed, True))

    def _pieces(self, typed: str) -> list[Term]:
        """The known names and dates that a text without spaces is made of, if it is."""
        pieces = []
        while typed and not typed.isascii():
            for end in range(min(len(typed), 2 * LONGEST), 0, -1):
                start, rest = typed[:end], typed[end:]
                if folded(f"{start} {rest}") != folded(typed):  # inside a word
                    continue
                term = None if start in PARTICLES else self._run(start, False) or self.text(start)
                if not term or (isinstance(term, Term) and term.is_known):
                    pieces += [term] if isinstance(term, Term) else []
                    typed = rest
                    break
            else:
                return []
        return pieces + ([self._person(typed) or self._word(typed)] if typed and pieces else [])
