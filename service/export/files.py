"""The files of a finished story, for a folder or a zip."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime

from photoplay.analysis.blocking import report_blocking
from photoplay.analysis.memory import decode_scope, reserve_for_render
from photoplay.analysis.picture.decode import UnreadablePicture
from photoplay.analysis.title import day_of
from photoplay.analysis.video.records import Excerpt
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.service.errors import Problem
from photoplay.service.export.contact_sheet import contact_sheet
from photoplay.service.export.page import Frame, data_address, story_page
from photoplay.service.export.pictures import Rendition, jpeg, render
from photoplay.service.memory_limits import ZIP_BYTES
from photoplay.service.threads import worked_ahead


@dataclass(frozen=True)
class Original:
    frame: Frame  # its source names the photo in an error
    read: Callable[[], bytes]
    suffix: str = ""  # follows the number in its file name


def story_files(
    title: str,
    originals: Sequence[Original],
    cover: int | None = None,
    clips: Sequence[tuple[Frame, Excerpt]] = (),
) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content: the photos in order, the clips, the contact sheet, and last the page."""
    frames, thumbnails, labels = [], [], []
    digits = max(2, len(str(len(originals))))
    report_blocking()  # this thread mostly waits for the ones that decode
    with reserve_for_render(ZIP_BYTES), closing(worked_ahead(_render, originals)) as renditions:
        for index, copy in enumerate(renditions):
            number, frame = index + 1, originals[index].frame
            yield f"{number:0{digits}}{originals[index].suffix}.jpg", copy.full
            frames.append(replace(frame, source=data_address(copy.preview)))
            thumbnails.append(copy.thumbnail)
            when = f"   {day_of(frame.time)}" if frame.time else ""
            when += f" {frame.time:%H:%M}" if isinstance(frame.time, datetime) else ""
            labels.append(f"{number}   Act {frame.act}{when}")
    for number, (frame, excerpt) in enumerate(clips, start=1):
        yield f"clip-{number}.mp4", excerpt.mp4
        video = data_address(excerpt.mp4, "video/mp4")
        frames.append(replace(frame, source=data_address(excerpt.poster), video=video))
    yield "contact-sheet.jpg", jpeg(contact_sheet(title, thumbnails, labels), 88)
    yield "index.html", story_page(title, frames, cover).encode(errors="replace")


@decode_scope()
def _render(original: Original) -> Rendition:
    try:
        time = original.frame.time
        return render(original.read(), time if isinstance(time, datetime) else None)
    except (UnreadableFile, UnreadablePicture) as error:
        raise Problem(f"Cannot copy photo {original.frame.source}: {error}.") from error
