"""The one pass over a picture."""

import cv2

from photoplay.analysis.appeal.score import rate_picture
from photoplay.analysis.faces.describe import FaceReader
from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.models.network import Network
from photoplay.analysis.picture.content import read_content
from photoplay.analysis.picture.decode import open_picture, upright_size
from photoplay.analysis.picture.kind import kind_of
from photoplay.analysis.picture.look import look_of
from photoplay.analysis.picture.metadata import read_metadata
from photoplay.analysis.picture.views import Views, views_of
from photoplay.analysis.records import Features
from photoplay.analysis.salience.faults import coarseness
from photoplay.analysis.salience.measure import measure_salience


class Analyser:
    """Holds the networks. Raise `FEATURES_VERSION` in `models/files.py` when its results change."""

    def __init__(self, models: ModelFiles, everyone: bool = False) -> None:
        """`everyone` encodes passers-by too, which takes longer, so that a veto can find them."""
        cv2.setNumThreads(1)
        self._content = Network(models.content)
        self._read_faces = FaceReader(models, everyone)

    def __call__(self, data: bytes) -> Features:
        """Raises `UnreadablePicture`."""
        return self.with_views(data)[0]

    def with_views(self, data: bytes) -> tuple[Features, Views]:
        with open_picture(data) as image:
            width, height = upright_size(image)
            metadata, steps = read_metadata(image), coarseness(image)
            views = views_of(image)
        content = read_content(self._content, views.small)
        faces = self._read_faces(views.decoded, content)
        shows_someone = any(face.prominent for face in faces)
        kind = kind_of(content, shows_someone=shows_someone, from_camera=metadata.camera is not None)
        appeal, damage = rate_picture(views, content, steps)
        look = look_of(views.small, content)
        salience = measure_salience(views.small, steps)
        return Features(width, height, metadata, kind, look, appeal, damage, faces, salience), views
