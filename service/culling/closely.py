"""A close look at one photo of the library: its faces enlarged, and the pictures behind its score."""

from collections.abc import Hashable
from contextlib import suppress
from threading import Lock

from cachetools import LRUCache, cached

from photoplay.analysis.culling.faces import face_strip, scale_for_faces
from photoplay.analysis.memory import decode_scope
from photoplay.analysis.picture.decode import decode, open_picture
from photoplay.analysis.records import Features
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.service.analysing.worker import read_exactly
from photoplay.service.culling.explaining import pictures_of
from photoplay.service.errors import Conflict
from photoplay.service.export.pictures import PAGE_QUALITY, jpeg
from photoplay.service.library.describing import stored_photos
from photoplay.service.library.originals import file_of, preview
from photoplay.service.single_flight import single_flight
from photoplay.storage.library import Library
from photoplay.storage.library.store import NotFound

OPEN_SHEETS = 8


def features_of(library: Library, id: int) -> Features:
    photo = library.photos.get(id)
    if not (photos := stored_photos(library, [id])):
        raise Conflict(f"That photo has no score: {photo['error'] or 'it is waiting for analysis'}.")
    return photos[0].features


def faces_of(library: Library, id: int) -> bytes:
    if not (features := features_of(library, id)).subjects:
        raise NotFound("Nobody is a subject of that photo.")
    with decode_scope():
        if data := _original(library, id):
            return _render_faces(data, features)
    return _render_faces(preview(library, id), features)  # outside the scope: it may wait for another decode


@decode_scope()
def _render_faces(data: bytes, features: Features) -> bytes:
    side = round(scale_for_faces(features) * max(features.width, features.height))
    with open_picture(data) as image:
        return jpeg(face_strip(decode(image, at_least=side), features), PAGE_QUALITY)


def explaining_picture(library: Library, id: int, name: str) -> bytes:
    photo = library.photos.get(id)
    if not (picture := _pictures(library, id, photo["model"]).get(name)):
        raise NotFound("There is no such picture.")
    return picture


def _get_sheet_key(library: Library, id: int, model: str) -> Hashable:
    return library.site.home, library.user, id, model


@single_flight(_get_sheet_key)
@cached(LRUCache(OPEN_SHEETS), key=_get_sheet_key, lock=Lock())
@decode_scope()
def _pictures(library: Library, id: int, _model: str) -> dict[str, bytes]:
    """A sheet asks for all four at once. The thumbnail is a JPEG of the very view that was scored."""
    features = features_of(library, id)
    return pictures_of(_original(library, id) or library.photos.thumbnail(id), features)


def _original(library: Library, id: int) -> bytes | None:
    """If it is on this machine."""
    with suppress(UnreadableFile):
        return read_exactly(file_of(library, id), library.photos.get(id)["digest"])
    return None
