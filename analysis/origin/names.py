"""What a file's name says: a date, and whether it is an edit."""

import re
import unicodedata
from dataclasses import replace
from datetime import UTC

from photoplay.analysis.picture.times import instant, parse_time
from photoplay.analysis.records import Metadata

DATED = re.compile(
    r"(?<!\d)(?P<year>199\d|20\d\d)(?P<mark>[-_.]?)(?P<month>\d\d)(?P=mark)(?P<day>\d\d)"
    r"(?:(?:[-_ t]?|[ _][^\d_]{1,7}[ _])"  # also "at" and "um"
    r"(?P<hour>\d\d|\d(?=\.))(?P<colon>[-_.:]?)(?P<minute>[0-5]\d)(?P=colon)(?P<second>[0-5]\d)(?:\d{3})?"
    r"(?:[ \u202f]?(?P<half>[ap])\.?\W?m(?![a-z]))?)?(?!\d)",
    re.ASCII,
)
UNIX_MILLISECONDS = re.compile(r"(?:fb_img_|mmexport|wx_camera_)?(1[2-9]\d{8})\d{3}", re.ASCII)
IDENTIFIER = re.compile(r"(?=.*[a-f])[0-9a-f-]{16,}|\d+_\d{10,}_\d+_[no]")  # a hash, or Meta's
TELEGRAM = re.compile(r"@(\d\d)-(\d\d)-(\d{4})_")  # its desktop app puts the day first
# Google's suffix in several languages, Lightroom's, and Pixel's.
EDITED = re.compile(
    r"[-_ ](edited|edit(-\d+)?|bearbeitet|modifié|modificato|editado"
    r"|ha editado|bewerkt|edytowane|redigerad|編集済み)"
    r"(?=(\(\d+\))?$)|~\d$|(?<=^img_)e(?=\d{4}$)"
)


def normal(path: str) -> str:
    """As names are compared. macOS and zips decompose accents, and Windows ignores case."""
    return unicodedata.normalize("NFC", path.replace("\\", "/")).lower()


def split_name(path: str) -> tuple[str, str, str]:
    """The folder, the stem and the suffix of a normal path."""
    folder, _, name = path.rpartition("/")
    stem, dot, suffix = name.rpartition(".")
    return (folder, stem, dot + suffix) if dot else (folder, name, "")


def read_name(path: str) -> Metadata:
    stem = split_name(normal(path))[1]
    original = EDITED.sub("", stem)
    return replace(
        _time_in(stem) or Metadata(),
        stem=original.encode(errors="replace").decode(),
        is_edit=original != stem,
    )


def _time_in(stem: str) -> Metadata | None:
    if unix := UNIX_MILLISECONDS.fullmatch(stem):
        return instant(int(unix[1]), "name")
    for match in [] if IDENTIFIER.fullmatch(stem) else DATED.finditer(TELEGRAM.sub(r"@\3-\2-\1_", stem)):
        text = "{year}-{month}-{day}".format_map(match.groupdict())
        if match["hour"]:
            text += " {hour:0>2}:{minute}:{second}".format_map(match.groupdict())
            text += f" {match['half']}m" if match["half"] else ""
        if (found := parse_time(text, "name")) and found.time:
            is_utc = stem.startswith("pxl_") and match["hour"]
            return replace(found, time=found.time.replace(tzinfo=UTC), precision="utc") if is_utc else found
    return None
