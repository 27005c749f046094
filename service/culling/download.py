"""A review's sidecars as a zip, since the web app writes nothing among the user's files."""

import re
import zipfile
from collections import Counter, defaultdict
from typing import IO

from photoplay.analysis.culling.marks import BLANK, MARKS_OF, marked
from photoplay.analysis.culling.naming import SidecarNames
from photoplay.analysis.origin.names import normal
from photoplay.connectors.file_kinds import RAW_SUFFIXES
from photoplay.service.culling.of_library import Review
from photoplay.service.culling.sidecars import to_mark
from photoplay.service.paths import shortener
from photoplay.service.stories.material import id_of
from photoplay.storage.library import Library

READ_ME = """Put each sidecar beside the photo of its name: 3 stars to keep, 1 for a spare take, or rejected.

Never let one replace a sidecar that is there already, which may hold your edits.
"photoplay cull FOLDER --xmp" adds the verdicts to such sidecars, and keeps all that they hold.
"""


def write_zip(library: Library, review: Review, target: IO[bytes]) -> None:
    """Laid out in the photos' own folders. None takes the name of a sidecar that is known to exist."""
    paths, known = defaultdict(set), _sidecar_names(library, review)
    for file in library.origins.files_of(review.names):
        paths[file["photo"]].add(file["name"])
    wanted = [
        (path, one.verdict, left)
        for one, left in to_mark(review.groups)
        for path in sorted(paths[id_of(one.photo)])
    ]
    every = [path for some in paths.values() for path in some]
    short, uses = shortener(every), Counter(map(normal, every))
    packets, lines = {verdict: marked(BLANK, verdict) for verdict in MARKS_OF}, []
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, verdict, left in wanted:
            names = known.of(path)
            if any(map(known.exists, names)):
                left = left or "it has a sidecar already"
            if uses[normal(path)] > 1:
                left = left or "another photo has the same name"
            if left:
                lines.append(f"No sidecar for {short(path)}: {left}.\n")
            for name in [] if left else names:
                archive.writestr(_inside(short(name)), packets[verdict])
        archive.writestr("Read me.txt", "".join([READ_ME, "\n", *lines]))


def _sidecar_names(library: Library, review: Review) -> SidecarNames:
    albums = library.files.albums_of(review.names)
    return SidecarNames(
        (name for album in albums for name in library.notes.file_names(album)),
        (name for album in albums for name in library.notes.fingerprints(album)),
        RAW_SUFFIXES,
    )


def _inside(path: str) -> str:
    """An upload may call its file anything, but nothing may unpack outside the folder."""
    return "/".join(part.replace(":", "-") for part in re.split(r"[/\\]", path) if part.strip(". "))
