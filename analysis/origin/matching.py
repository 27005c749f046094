"""Which notes are about which picture, and which pictures an export says were shared."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from photoplay.analysis.origin.exclusions import (
    DELETED,
    combine_exclusions,
    get_directory_exclusion,
    list_original_stems,
)
from photoplay.analysis.origin.icloud import PhotoDetailsIndex
from photoplay.analysis.origin.names import EDITED, normal, split_name
from photoplay.analysis.origin.notes import PRIVATE, Note
from photoplay.analysis.records import REJECTED, Metadata

LEFTOVER = "in no post or album of its export"
EXCLUDED = "hidden or archived in its export, or a copy of such a file"
TAKEOUT_CLIP = 46  # characters of a sidecar's name, before ".json"
NUMBERED = re.compile(r"(.*)(\(\d+\))", re.DOTALL)
YEAR_FOLDER = re.compile(r"/?(((ph|f)oto\w*(['’]s)?|bilder) (from|von|de|da|del|dal|uit|fra|från|z) \d{4})")
META_FOLDERS = r"/(your_\w*activity\w*|media/(posts|reels|profile)/\d{6})/"
# Below the root of an export, where the user's own directories may also be called "media" or "messages".
META_SUBDIRECTORIES = (
    r"media/(posts|reels|profile|stories|other|igtv|archived_posts|recently_deleted)/|media/[^/]+/\d{6}/\d+\."
)
META_FILE_NAME = r"(\d{15,}|\d+_\d{10,}_\d+_[no](_\d+)?)\.\w+$"
META_ZIP = re.compile(r".*/(instagram|facebook|meta)-[^/]*\d{4}[^/]*\.zip/")  # named by service and date
PART_NAME = 4  # the names of an export's parts begin with this many characters in common


class Notes:
    """Of some sources together, since an export's parts split a picture from its sidecar."""

    def __init__(
        self, notes: Mapping[str, Note], pictures: Iterable[str], raw_suffixes: tuple[str, ...]
    ) -> None:
        self._exact = {normal(path): note for path, note in sorted(notes.items())}
        paths = list(map(normal, pictures)) if notes else []
        self._raw_suffixes = raw_suffixes
        self._raws = {path.rpartition(".")[0] for path in paths if path.endswith(raw_suffixes)}
        self._takeout, self._meta = Takeout(self._exact), Meta(self._exact, paths)
        details = {path: note for path, note in self._exact.items() if note.kind == "icloud"}
        self._icloud = PhotoDetailsIndex({path: note.rows for path, note in details.items()})
        self._unreadable_directories = {split_name(path)[0] for path, n in details.items() if n.bars_export}

    def about(self, picture: str) -> list[Metadata]:
        """The most trusted first."""
        path = normal(picture)
        exclusion = get_directory_exclusion(path, self._takeout.is_album_file(path))
        if not self._exact:
            return [exclusion] if exclusion else []
        own, short, takeout = self._sidecars(path)
        if own and short and own.metadata.rating:
            short = replace(short, metadata=replace(short.metadata, rating=None))
        sidecars = [note.metadata for note in (own, short, takeout) if note]
        details = self._icloud.find_metadata(path)
        if not details and split_name(path)[0] in self._unreadable_directories:
            details = DELETED  # any file beside an unreadable CSV may be a hidden one
        inherited = (
            None if takeout else combine_exclusions(n.metadata for n in self._takeout.find_originals(path))
        )
        return [
            *sidecars,
            *self._meta.posted.get(_ending(path), []),
            *filter(None, (details, inherited, exclusion)),
        ]

    def is_excluded(self, path: str) -> bool:
        """Return whether its export says that the file was hidden or archived."""
        return any(metadata.is_excluded for metadata in self.about(path))

    def without(self, gone: Iterable[str], staying: Iterable[str]) -> dict[str, Note | None]:
        """What is left of each note that speaks of the `gone` pictures, by its normal path.

        A list of posts still names them, since that tells an export's folders.
        """
        (sidecars, endings), (needed, listed) = self._traces(gone), self._traces(staying)
        sidecars, endings, left = sidecars - needed, endings - listed, dict[str, Note | None]()
        for path, note in self._exact.items():
            if id(note) in sidecars:
                left[path] = None
            elif names := {name for name, rows in note.rows.items() if sidecars.issuperset(map(id, rows))}:
                left[path] = replace(note, rows={name: note.rows[name] for name in note.rows.keys() - names})
            elif blank := {uri: Metadata() for uri in note.posted if _ending(uri) in endings}:
                left[path] = replace(note, posted=note.posted | blank)
        return left

    def was_shared(self, picture: str) -> bool | None:
        """None for a picture that is in no export."""
        if self.is_leftover(picture):
            return False
        path = normal(picture)
        if _ending(path) in self._meta.posted:
            return True
        in_album = self._takeout.in_album(path)
        return False if in_album is None and f"/{path}".startswith(self._meta.roots) else in_album

    def is_leftover(self, picture: str) -> bool:
        """From a private message, or from one of Meta's exports but in no post or album."""
        path = f"/{normal(picture)}"
        return bool(PRIVATE.search(path)) or (
            self._meta.holds(path) and _ending(path) not in self._meta.posted
        )

    def _sidecars(self, path: str) -> tuple[Note | None, Note | None, Note | None]:
        """Its x.jpg.xmp, its x.xmp and Takeout's."""
        base = path.rpartition(".")[0]
        is_raws = base in self._raws and not path.endswith(self._raw_suffixes)  # its JPEG gets it as a copy
        short = None if is_raws else self._exact.get(f"{base}.xmp")
        return self._exact.get(f"{path}.xmp"), short, self._takeout.sidecar(path)

    def _traces(self, pictures: Iterable[str]) -> tuple[set[int], set[str]]:
        """The identities of their sidecars and CSV rows, and what lists of posts know them by."""
        paths, records = list(map(normal, pictures)), list[Note | Metadata | None]()
        for path in paths:
            own, short, takeout = self._sidecars(path)
            records += [own, short, *([takeout] if takeout else self._takeout.find_originals(path))]
            records += self._icloud.find_rows(path)[0]
        return {id(record) for record in records if record}, set(map(_ending, paths))


class Meta:
    """Instagram's and Facebook's exports."""

    def __init__(self, notes: Mapping[str, Note], pictures: Iterable[str]) -> None:
        listings = {f"/{path}": note for path, note in notes.items() if note.kind == "posts"}
        self.posted: dict[str, list[Metadata]] = defaultdict(list)
        uris = {}
        for uri, metadata in (item for note in listings.values() for item in note.posted.items()):
            self.posted[_ending(uri)].append(metadata)
            uris[_ending(uri)] = f"/{uri.removeprefix('/')}"
        paths = [f"/{path}" for path in (*pictures, *notes)] if listings else []
        roots = {p.removesuffix(end) for p in paths if (end := uris.get(_ending(p))) and p.endswith(end)}
        self.roots = tuple(f"{root}/" for root in roots)
        places = [META_FOLDERS] if listings else []
        posted_directories = {uri[1:].rpartition("/")[0] for uri in uris.values()}
        for root in self.roots:
            if META_ZIP.match(root):
                places.append(f"^{re.escape(root)}")
            # It may have been unpacked among the user's own folders, which must not be taken for its own.
            own = [*listings, *(root + uri[1:] for uri in uris.values())]
            tops = {"messages"} | {path[len(root) :].split("/")[0] for path in own if path.startswith(root)}
            parent, _, name = root[:-1].rpartition("/")
            parts = f"{re.escape(f'{parent}/{name[:PART_NAME]}')}[^/]*/" if name else "/"
            patterns = [META_SUBDIRECTORIES, f"({'|'.join(map(re.escape, tops))})/(.*/)?{META_FILE_NAME}"]
            patterns += [
                f"{re.escape(directory)}/[^/]+$" for directory in posted_directories if "/" in directory
            ]
            places.append(f"^{parts}({'|'.join(patterns)})")
        self._places = re.compile("|".join(places)) if places else None

    def holds(self, path: str) -> bool:
        return bool(self._places and self._places.search(path))


class Takeout:
    """Google's exports."""

    def __init__(self, notes: Mapping[str, Note]) -> None:
        self._sidecars = {path: note for path, note in notes.items() if note.kind == "takeout"}
        self._by_ending = {_ending(path): note for path, note in self._sidecars.items()}
        self._titled: dict[str, list[Note]] = defaultdict(list)
        for ending, note in self._by_ending.items():
            self._titled[f"{split_name(ending)[0]}/{note.title}"].append(note)
        self._folders = set(map(_folder, self._sidecars))
        self._albums = {_folder(path) for path, note in notes.items() if note.kind == "album"}
        self._rejected_by_stem: dict[tuple[str, str], list[Note]] = defaultdict(list)
        for path, note in self._sidecars.items():
            if note.metadata.rating == REJECTED:
                stem = split_name(note.title)[1] or split_name(path)[1].partition(".")[0]
                self._rejected_by_stem[_folder(path), stem].append(note)

    def is_album_file(self, path: str) -> bool:
        return bool(self._albums) and _folder(path) in self._albums

    def find_originals(self, path: str) -> list[Note]:
        """Return the sidecars of the archived or deleted files from which `path` may be derived, by name."""
        stems = list_original_stems(split_name(path)[1]) if self._rejected_by_stem else []
        return [note for stem in stems for note in self._rejected_by_stem.get((_folder(path), stem), [])]

    def in_album(self, path: str) -> bool | None:
        """None outside an export, and for a folder that was copied out of one with its sidecars alone."""
        folder, is_inside = _folder(path), "/takeout/" in path and bool(self._sidecars or self._albums)
        if YEAR_FOLDER.fullmatch(folder) and (folder in self._folders or is_camera_roll(path)):
            return False
        if not is_inside and folder not in self._folders:
            return None
        return folder in self._albums if is_inside or self._albums else None

    def sidecar(self, path: str) -> Note | None:
        folder, stem, suffix = split_name(path)
        if _folder(path) not in self._folders:
            return None
        for own_stem in dict.fromkeys([stem, EDITED.sub("", stem)]):
            for name, is_clipped in _sidecar_names(own_stem, suffix):
                beside = f"{folder}/{name}.json".removeprefix("" if folder else "/")
                note = self._sidecars.get(beside) or self._by_ending.get(_ending(beside))
                # Long names that begin alike are clipped alike, and only the title tells them apart.
                if note and (not is_clipped or _is_titled(note, own_stem)):
                    return note
            if len(titled := self._titled.get(f"{_folder(path)}/{own_stem}{suffix}", [])) == 1:
                return titled[0]
        return None


def is_camera_roll(file: str) -> bool:
    """In one of Takeout's yearly folders."""
    return bool(YEAR_FOLDER.fullmatch(_folder(path := normal(file)))) and "/takeout/" in f"/{path}"


def _sidecar_names(stem: str, suffix: str) -> Iterator[tuple[str, bool]]:
    """Each without ".json", and whether the picture's own name is cut in it. A "(1)" moves to the end."""
    numbered = NUMBERED.fullmatch(stem)
    for base, number in [(stem, ""), *([numbered.groups()] if numbered else [])]:
        name = base + suffix
        longest = f"{name}.supplemental-metadata"
        yield from ((longest[:end] + number, False) for end in range(len(longest), len(name) - 1, -1))
        if number or not numbered:
            yield longest[:TAKEOUT_CLIP] + number, True
        yield base + number, False


def _is_titled(note: Note, stem: str) -> bool:
    return not note.title or note.title.startswith(NUMBERED.sub(r"\1", stem))


def _ending(path: str) -> str:
    """The name with its folder, which are the same in every part of an export."""
    return "/".join(["", *path.split("/")][-2:])


def _folder(path: str) -> str:
    return split_name(_ending(path))[0]
