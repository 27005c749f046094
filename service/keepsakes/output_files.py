"""Deciding whether `book --out` and `slideshow --out` may replace an existing file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av
import pikepdf

from photoplay.analysis.film.formats import RATE, SHAPES
from photoplay.connectors.out_file import MAKER, whole_file
from photoplay.service.errors import Problem

PDF_INFO_KEYS = {"/Creator", "/CreationDate", "/Title"}
MP4_TAGS = {"major_brand", "minor_version", "compatible_brands", "encoder", "comment"}


def check_replaceable(output_file: Path, input_paths: Iterable[Path] = ()) -> None:
    """Raise `Problem` unless `output_file` is absent, is empty, or is a book or film that Photoplay wrote.

    A file in `input_paths` is never replaceable.
    """
    if not output_file.exists(follow_symlinks=False):
        return
    if output_file.is_file() and not any(
        path.exists() and path.samefile(output_file) for path in input_paths
    ):
        is_own_output = _is_own_pdf if output_file.suffix.lower() == ".pdf" else _is_own_mp4
        if not output_file.stat().st_size or is_own_output(output_file):
            return
    raise Problem(f"{output_file} is one of your own files. Give --out another name.")


@contextmanager
def write_output(output_file: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `output_file`, if that is still replaceable after the block."""
    with whole_file(output_file) as temporary_file:
        yield temporary_file
        check_replaceable(output_file)


def _is_own_pdf(file: Path) -> bool:
    """An editor keeps `/Creator`, but adds an information key, an annotation or an incremental update."""
    with suppress(pikepdf.PdfError, pikepdf.PasswordError), pikepdf.open(file) as pdf:
        return (
            pdf.docinfo.get("/Creator") == MAKER
            and pdf.docinfo.keys() <= PDF_INFO_KEYS
            and "/OutputIntents" in pdf.Root
            and "/Prev" not in pdf.trailer
            and not any("/Annots" in page for page in pdf.pages)
        )
    return False


def _is_own_mp4(file: Path) -> bool:
    with suppress(av.FFmpegError, UnicodeDecodeError), av.open(f"file:{file}", format="mp4") as film:
        formats = [
            (stream.cctx.width, stream.cctx.height, float(stream.average_rate or 0))
            for stream in film.streams.video
        ]
        return (
            film.metadata.get("comment") == MAKER
            and film.metadata.keys() == MP4_TAGS
            and any(formats == [(*size, RATE)] for size in SHAPES.values())
        )
    return False
