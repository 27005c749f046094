"""Settling each photo's time, place and rating, from its files, their notes and the photos around it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import msgspec
import numpy as np
from natsort import natsorted, ns

from photoplay.analysis.arrays import Floats
from photoplay.analysis.encoding import decode_features
from photoplay.analysis.origin.clocks import Shift, clock_second, has_clock, shifted
from photoplay.analysis.origin.settling import merged, settled
from photoplay.analysis.picture.content import WIDTH
from photoplay.analysis.picture.metadata import camera_name
from photoplay.analysis.picture.times import parse_time, wall_seconds
from photoplay.analysis.records import Features, Metadata, Photo
from photoplay.connectors.accounts.records import decode_photo
from photoplay.connectors.file_kinds import RAW_SUFFIXES
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

decode_metadata = msgspec.json.Decoder(Metadata).decode
decode_said = msgspec.json.Decoder(list[Metadata]).decode


def described_afresh(library: Library, ids: Collection[int]) -> dict[int, Metadata]:
    """Those of them that are analysed, each by its own files alone."""
    own = {id: decode_metadata(text) for id, text in library.origins.own(ids).items()}
    return {
        id: merged([settled(_own(own[id], file), file["name"], decode_said(file["said"])) for file in files])
        for id, files in groupby(library.origins.files_of(own), itemgetter("photo"))
    }


def described(library: Library, ids: Collection[int]) -> dict[int, Metadata]:
    return {id: decode_metadata(text) for id, text in library.origins.settled(ids).items()}


def stored_photos(library: Library, ids: Iterable[int]) -> list[Photo]:
    """Those that are analysed, each named by its id, in the order of their files' names."""
    photos = []
    records = natsorted(library.photos.records(list(ids)), itemgetter(1), alg=ns.IGNORECASE)
    for id, _, digest, record, metadata in records:
        with suppress(msgspec.ValidationError):  # of an earlier release, and waiting to be analysed again
            if isinstance(features := decode_features(record), Features):
                photo = Photo(str(id), digest, features)
                photos.append(photo.described(decode_metadata(metadata)) if metadata else photo)
    return photos


def shifts_of(library: Library) -> dict[int, Shift]:
    return {
        row["id"]: Shift(row["camera"], row["seconds"], row["first"], row["last"], bool(row["given"]))
        for row in library.shifts.all()
    }


def save_descriptions(library: Library, pictures: Mapping[int, Metadata]) -> None:
    """With the cameras' present shifts. Events are then sought around each that has changed."""
    with library.writing():
        shifts, before = list(shifts_of(library).values()), library.origins.settled(pictures)
        for id in library.photos.described(pictures):  # some may have been deleted meanwhile
            picture = shifted(pictures[id], shifts)
            if (text := msgspec.json.encode(picture).decode()) == before.get(id):
                continue
            latitude, longitude = picture.gps or (None, None)
            library.photos.change(
                id,
                unplaced=True,
                metadata=text,
                taken_at=picture.taken_at,
                second=picture.time and wall_seconds(picture.time),
                latitude=latitude,
                longitude=longitude,
                camera=picture.camera if has_clock(picture) else None,
                clock=clock_second(picture) if has_clock(picture) else None,
                shift=picture.shift,
                rating=picture.rating,
                caption=picture.caption,
            )


def embeddings(library: Library, ids: Sequence[int]) -> Floats:
    """Zeros for a photo that has been deleted meanwhile."""
    blobs, vectors = library.origins.embeddings(ids), np.zeros((len(ids), WIDTH), np.float32)
    for vector, id in zip(vectors, ids, strict=True):
        vector[:] = np.frombuffer(blobs[id], np.float16) if id in blobs else 0
    return vectors


def _own(own: Metadata, file: Row) -> Metadata:
    """A service's preview has no EXIF, and the service speaks for it."""
    if not file["remote"]:
        return own
    remote = decode_photo(file["remote"])
    if remote.preview:
        make, _, model = (remote.camera or "").partition(" ")
        own = replace(
            own.dated(parse_time(remote.time or "") or Metadata()),
            gps=remote.gps,
            camera=camera_name(make, model),
            is_raw=remote.name.lower().endswith(RAW_SUFFIXES),
        )
    return replace(own, rating=remote.rating or own.rating)
