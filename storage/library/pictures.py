"""One user's stored files, named by id: uploaded originals, and copies that can be made again."""

import io
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Literal

type UploadKind = Literal["photo", "video"]

UPLOAD_KINDS: tuple[UploadKind, ...] = ("photo", "video")


class StoredPictures:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def original(self, photo: int) -> Path:
        return self._folder / "originals" / str(photo)

    def preview(self, photo: int) -> Path:
        return self._folder / "previews" / f"{photo}.jpg"

    def previews(self) -> set[Path]:
        return set(self.preview(0).parent.glob("*.jpg"))

    def fetched(self, photo: int) -> Path:
        """From a linked account, until it is analysed."""
        return self._folder / "fetched" / str(photo)

    def rendered(self, render: int) -> Path:
        return self._folder / "renders" / str(render)

    def video(self, video: int) -> Path:
        return self._folder / "videos" / str(video)

    def clip(self, video: int) -> Path:
        """Its best seconds."""
        return self._folder / "clips" / f"{video}.mp4"

    def poster(self, video: int) -> Path:
        return self.clip(video).with_suffix(".jpg")

    def get_upload_path(self, kind: UploadKind, id: int) -> Path:
        return self.original(id) if kind == "photo" else self.video(id)

    def list_originals(self) -> dict[Path, UploadKind]:
        """Return every non-empty uploaded file on the disk, whether or not it has a row."""
        originals = {}
        for kind in UPLOAD_KINDS:
            for file in self.get_upload_path(kind, 0).parent.glob("*"):
                with suppress(FileNotFoundError):  # deleted concurrently
                    if file.name.isdecimal() and file.is_file() and file.stat().st_size:
                        originals[file] = kind
        return originals

    def make_folders(self) -> None:
        kinds = self.original, self.preview, self.fetched, self.rendered, self.video, self.clip
        for folder in (self._folder.parent, self._folder, *(file(0).parent for file in kinds)):
            folder.mkdir(mode=0o700, exist_ok=True)

    @contextmanager
    def staged(self, data: bytes | IO[bytes]) -> Iterator[Path]:
        """A file that is whole on disk, to be moved to its place inside the block."""
        self.make_folders()
        with NamedTemporaryFile(dir=self._folder, delete=False) as file:
            try:
                shutil.copyfileobj(io.BytesIO(data) if isinstance(data, bytes) else data, file)
                file.flush()
                os.fsync(file.fileno())
                file.close()
                yield Path(file.name)
            finally:
                Path(file.name).unlink(missing_ok=True)

    def sweep(self, keep: Collection[Path]) -> None:
        """Delete staged, derived and empty files, except those in `keep`. No original is deleted."""
        derived = self.preview, self.fetched, self.rendered, self.clip
        originals = self.original(0).parent, self.video(0).parent
        for directory in (self._folder, *(get_path(0).parent for get_path in derived), *originals):
            for file in directory.glob("*"):
                if (
                    file not in keep
                    and file.is_file()
                    and not (directory in originals and file.stat().st_size)
                ):
                    file.unlink()

    def delete_all(self) -> None:
        if self._folder.exists():
            shutil.rmtree(self._folder)
