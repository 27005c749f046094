"""Where the built models lie."""

import hashlib
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from photoplay.analysis.models.head import WEIGHTS

FEATURES_VERSION = 3


@dataclass(frozen=True)
class ModelFiles:
    """A file's name changes whenever its graph is built differently."""

    folder: Path

    @property
    def content(self) -> Path:
        return self.folder / "dinov2-small-168-int8.onnx"

    @property
    def face_finder(self) -> Path:
        return self.folder / "yunet-any-size.onnx"

    @property
    def face_encoder(self) -> Path:
        return self.folder / "face-resnet.onnx"

    @property
    def places(self) -> Path:
        return self.folder / "places-1000-names.npz"

    def identity(self) -> str:
        """Changes whenever the same picture could get other features.

        The two large networks are built from pinned weights, so their names stand for them.
        """
        digest = hashlib.sha256(f"{FEATURES_VERSION} {self.content.name} {self.face_encoder.name}".encode())
        for file in (self.face_finder, *sorted(WEIGHTS.glob("*.npz"))):
            digest.update(file.read_bytes())
        return digest.hexdigest()[:16]


def dlib_model(name: str) -> Path:
    """Found without importing its package, which fails with a current setuptools."""
    spec = find_spec("face_recognition_models")
    return Path(spec.origin if spec and spec.origin else "").parent / "models" / name
