"""The pixels of a book's or a film's photos, wherever their files are."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from photoplay.analysis.composition.subject import VIEW_SIDE, View, view_of
from photoplay.analysis.memory import decode_scope
from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.models.network import Network
from photoplay.analysis.picture.decode import UnreadablePicture, decode, open_picture
from photoplay.analysis.records import Photo
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.service.errors import Problem
from photoplay.service.progress import Progress
from photoplay.service.threads import worked_ahead


@dataclass(frozen=True)
class Originals:
    """All by the photos' names."""

    photos: Mapping[str, Photo]
    readers: Mapping[str, tuple[str, Callable[[], bytes]]]  # each with what the user calls the file

    @decode_scope()
    def picture(self, name: str, scale: float) -> Image.Image:
        """Upright and in sRGB, at that scale of the original or larger."""
        (label, read), features = self.readers[name], self.photos[name].features
        side = math.ceil(scale * max(features.width, features.height))
        try:
            with open_picture(read(), needed=side) as image:
                return decode(image, at_least=side)
        except (UnreadableFile, UnreadablePicture) as error:
            raise Problem(f"Cannot read {label}: {error}.") from error

    def views(self, models: ModelFiles, progress: Progress, names: Sequence[str]) -> Iterator[View]:
        finder = Network(models.face_finder)

        def study(name: str) -> View:
            features = self.photos[name].features
            return view_of(
                np.asarray(self.picture(name, VIEW_SIDE / max(features.width, features.height))), finder
            )

        for done, view in enumerate(worked_ahead(study, names), start=1):
            progress("Studying the composition", done, len(names))
            yield view
