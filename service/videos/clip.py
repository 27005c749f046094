"""A video's best seconds, wherever its file is. FFmpeg is imported only once they are needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import IO, TYPE_CHECKING

from photoplay.analysis.arrays import Pixels
from photoplay.analysis.video.records import Excerpt, Stretch, UnreadableVideo
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.connectors.sources import SourceFile
from photoplay.service.errors import Problem

if TYPE_CHECKING:
    from photoplay.analysis.film.script import Footage


@dataclass(frozen=True)
class Clip:
    name: str  # how the caller knows it
    file: SourceFile
    stretch: Stretch
    aspect: float
    when: date | None  # of the stretch

    @property
    def footage(self) -> Footage:
        from photoplay.analysis.film.script import Footage

        return Footage(self.name, self.when, self.stretch.seconds)

    def pictures(self, room: tuple[int, int]) -> Iterator[Pixels]:
        from photoplay.analysis.video.excerpt import pictures_of

        with self._opened() as file:
            yield from pictures_of(file, self.stretch, room)

    def excerpt(self, side: int) -> Excerpt:
        from photoplay.analysis.video.excerpt import cut_excerpt

        with self._opened() as file:
            return cut_excerpt(file, self.stretch, side)

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        try:
            with self.file.open() as file:
                yield file
        except (UnreadableFile, UnreadableVideo) as error:
            raise Problem(f"Cannot play video {self.name}: {error}.") from error
