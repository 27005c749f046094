"""Writing a story into a folder."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from photoplay.connectors.out_folder import OutFolder
from photoplay.service.export.files import Original, story_files
from photoplay.service.export.page import Frame
from photoplay.service.progress import Progress, silent
from photoplay.service.storytelling import Telling
from photoplay.service.videos.clip import Clip

CLIP_SIDE = 1280


def write_story(
    telling: Telling, folder: Path, progress: Progress = silent, clips: Sequence[Clip] = ()
) -> Path:
    """Replaces the story that Photoplay wrote there before, and touches nothing else. Returns the page."""
    originals = []
    for number, pick in enumerate(telling.story.picks, start=1):
        photo, features = pick.photo, pick.photo.features
        stem = re.sub(r"[^\w.-]+", "-", PurePath(photo.name).stem)[:50].strip("-.")
        frame = Frame(
            photo.name, features.width / features.height, pick.act, photo.metadata.when, f"Photo {number}"
        )
        originals.append(Original(frame, telling.album.files[photo.name].read, f"-{stem or 'photo'}"))
    excerpts = []
    for number, clip in enumerate(clips, start=1):
        excerpts.append(
            (Frame(clip.name, clip.aspect, 0, clip.when, f"Clip {number}"), clip.excerpt(CLIP_SIDE))
        )
        progress("Cutting the clips", number, len(clips))
    out = OutFolder(
        folder, spare={file.file for file in (*telling.album.files.values(), *(c.file for c in clips))}
    )
    for done, (name, content) in enumerate(story_files(telling.title, originals, clips=excerpts), start=1):
        written = out.write(name, content)
        progress("Writing the story", done, len(originals) + len(clips) + 2)
    return written
