"""The `Photo Details.csv` files of Apple's iCloud export: parsing them, and finding a file's rows."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import dropwhile

from photoplay.analysis.origin.exclusions import DELETED, HIDDEN, combine_exclusions, list_original_stems
from photoplay.analysis.origin.names import normal, split_name
from photoplay.analysis.picture.times import instant, parse_time
from photoplay.analysis.records import FAVOURITE_RATING, Metadata

type DetailRows = dict[str, list[Metadata]]  # by normalised file name, which several photos can share

DETAILS_STEM = re.compile(r"photo[ _]details.*")
HEADER = re.compile(r"(?=.*\bimg\W?name\b).*\bhidden\b", re.IGNORECASE)
DELIMITERS = ",;\t|"
FLAG_COLUMNS = ("hidden", "deleted", "favorite")
FLAG_VALUES = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
DATE_FORMAT = "%A %B %d,%Y %I:%M %p GMT"
EXPORT_DIRECTORY = re.compile(r"icloud\W?(ph|f)oto|icloud[^/]* \d+ \w+ \d+")  # "iCloud Photos Part 1 of 2"


def is_photo_details(content: bytes) -> bool:
    """Return whether a CSV file has the header of `Photo Details.csv`, whatever its name."""
    start = content[:4096].decode(json.detect_encoding(content), errors="replace")
    return any(map(HEADER.match, start.splitlines()))


def parse_photo_details(content: bytes) -> tuple[DetailRows, str]:
    """Return the rows and a description of the first invalid one. Raises `ValueError` for the whole file.

    A row with an invalid flag counts as hidden, and an invalid date is left out.
    """
    try:
        all_lines = io.StringIO(content.decode(json.detect_encoding(content)), newline="").readlines()
    except UnicodeError as error:
        raise ValueError("it is not UTF-8 text; use the file as Apple exported it") from error
    if not (lines := list(dropwhile(lambda line: not HEADER.match(line), all_lines))):
        raise ValueError("it has no header with imgName and hidden")
    reader = csv.reader(lines, delimiter=max(DELIMITERS, key=lines[0].count), skipinitialspace=True)
    rows, errors = defaultdict(list), []
    try:
        header = [re.sub(r"\W", "", cell).lower() for cell in next(reader)]
        for cells in reader:
            row = dict(zip(header, map(str.strip, cells), strict=False))
            if "." in (name := row.get("imgname", "")):  # not a blank row or a spreadsheet's total
                metadata, problem = _parse_row(row, header)
                rows[normal(name)].append(metadata)
                if problem:
                    errors.append(f"line {len(all_lines) - len(lines) + reader.line_num}: {problem}")
    except csv.Error as error:
        raise ValueError(str(error)) from error
    return dict(rows), next(iter(errors), "")


def _parse_row(row: Mapping[str, str], header: list[str]) -> tuple[Metadata, str]:
    flags = {name: FLAG_VALUES.get(row.get(name, "").lower()) for name in FLAG_COLUMNS if name in header}
    if invalid_name := next((name for name, value in flags.items() if value is None), None):
        value = row.get(invalid_name, "")[:40]
        return HIDDEN, f"{invalid_name} is {value!r}, not yes or no, so that file counts as hidden"
    date_text, problem = row.get("originalcreationdate", ""), ""
    if not (metadata := _parse_date(date_text)):
        metadata = Metadata()
        if date_text:
            problem = f"originalCreationDate {date_text[:60]!r} is ignored; use the file as Apple exported it"
    if flags.get("hidden") or flags.get("deleted"):
        exclusion = HIDDEN if flags.get("hidden") else DELETED
        return replace(metadata, rating=exclusion.rating, is_excluded=exclusion.is_excluded), problem
    return replace(metadata, rating=FAVOURITE_RATING if flags.get("favorite") else None), problem


def _parse_date(text: str) -> Metadata | None:
    """Accept Apple's format and ISO 8601. A time without an offset is in UTC, as all of Apple's are."""
    with suppress(ValueError):
        time = datetime.strptime(re.sub(r",\s+", ",", text), DATE_FORMAT).replace(tzinfo=UTC)
        # An impossible time, such as the epoch, is Apple's placeholder and no error.
        return instant(time.timestamp(), "sidecar") or Metadata()
    if (parsed := parse_time(text, "sidecar")) and parsed.time and parsed.has_time:
        return instant(parsed.time.replace(tzinfo=parsed.time.tzinfo or UTC).timestamp(), "sidecar")
    return parsed


class PhotoDetailsIndex:
    """The rows of several CSV files. The parts of an export repeat file names, so the nearest rows win."""

    def __init__(self, rows_by_path: Mapping[str, DetailRows]) -> None:
        self._by_name: dict[str, list[tuple[str, Metadata]]] = defaultdict(list)
        self._by_stem: dict[str, list[tuple[str, Metadata]]] = defaultdict(list)
        for path, rows in rows_by_path.items():
            directory = split_name(path)[0]
            for name, entries in rows.items():
                self._by_name[name] += [(directory, entry) for entry in entries]
                self._by_stem[split_name(name)[1]] += [(directory, entry) for entry in entries]

    def find_metadata(self, path: str) -> Metadata | None:
        """Return what the rows say of the normalised `path`. A derived file only inherits an exclusion."""
        rows, is_own = self.find_rows(path)
        if is_own and all(row == rows[0] for row in rows):
            return rows[0]
        return combine_exclusions(rows)

    def find_rows(self, path: str) -> tuple[list[Metadata], bool]:
        """Return the rows that apply to `path`, and whether they have its own name and not its original's."""
        if not self._by_name:
            return [], False
        directory, stem, suffix = split_name(path)
        own = self._by_name.get(stem + suffix, [])
        inherited = [row for original in list_original_stems(stem) for row in self._by_stem.get(original, [])]
        for applies in (str.__eq__, _is_same_export):
            for candidates in (own, inherited):
                if rows := [row for csv_directory, row in candidates if applies(csv_directory, directory)]:
                    return rows, candidates is own
        return [], False


def _is_same_export(csv_directory: str, file_directory: str) -> bool:
    """A CSV file applies below its own directory, and in the other parts of its export."""
    if not csv_directory or file_directory.startswith(f"{csv_directory}/"):
        return True
    return all(map(EXPORT_DIRECTORY.search, (csv_directory, file_directory)))
