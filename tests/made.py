"""Made-up records and real files for tests."""

import io
import sys
import zipfile
import zlib
from dataclasses import fields
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

import av
import numpy as np
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import IFD, Base

from photoplay.analysis.arrays import unit_length
from photoplay.analysis.encoding import encode_features
from photoplay.analysis.faces.presence import load_presence_weights
from photoplay.analysis.records import Appeal, Damage, Face, Features, Look, Metadata, Photo
from photoplay.service.analysing.worker import Analysed
from photoplay.service.library.albums import photo_for
from photoplay.service.library.analysing import save_outcomes

COMMAND = Path(sys.executable).with_name("photoplay")
START = datetime(2024, 5, 18, 9)
_numbers = count()


def noise(name, *shape):
    return np.random.default_rng(zlib.crc32(str(name).encode())).standard_normal(shape)


def face(person, smile=0.5, eyes_open=1.0, box=(0.4, 0.3, 0.2, 0.2), sharpness=0.8, frontal=1.0):
    encoding = unit_length(noise(person, 128)).astype(np.float16)
    return Face(box, sharpness, 1.0, frontal, smile, eyes_open, prominent=True, encoding=encoding)


def photo(
    minutes=None, *faces, shot=None, scene=None, appeal=0.5, name=None, size=(4000, 3000), gps=None, **damage
):
    """Photos with one `shot` are takes of it, and photos with one `scene` look somewhat alike."""
    number = next(_numbers)
    shot = f"shot {number}" if shot is None else shot
    embedding = 1.6 * noise(f"in {scene or shot}", 384) + noise(shot, 384)
    direction = unit_length(load_presence_weights()[0])
    embedding -= embedding @ direction * direction  # so that it does not suggest a human by chance
    layout = 40 * noise(shot, 32, 32) + 16 * noise(number, 32, 32)
    features = Features(
        *size,
        Metadata(None if minutes is None else START + timedelta(minutes=minutes), gps),
        "photo",
        Look(unit_length(embedding).astype(np.float16), layout.clip(-127, 127).astype(np.int8)),
        Appeal(*[appeal] * len(fields(Appeal))),
        Damage(**dict.fromkeys((field.name for field in fields(Damage)), 0.0) | damage),
        tuple(face(one) if isinstance(one, str) else one for one in faces),
    )
    return Photo(name or f"{number}.jpg", f"{number:08}", features)


def stock(library, photos, name="Album", shared=False, thumbnail=b"thumbnail", model="made up"):
    """Puts made-up photos into a new album, as analysis would. Returns the album and the photos' ids."""
    album, ids = library.albums.create(name=name, shared=shared), []
    for start in range(0, len(photos), 50):
        outcomes = {}
        with library.writing():
            for one in photos[start : start + 50]:
                ids.append(id := photo_for(library, one.name, one.digest))
                library.files.add_upload(album, id, one.digest, one.name)
                portraits = dict.fromkeys(range(len(one.features.faces)), thumbnail)
                unique_thumbnail = thumbnail + one.digest.encode()  # its hash identifies the image
                outcomes[id] = Analysed(encode_features(one.features), unique_thumbnail, portraits)
        save_outcomes(library, outcomes, model)
    return album, ids


def file_bytes(pixels, time=None, kind="JPEG", tags=(), gps=(), orientation=None, camera=None, **options):
    exif = Image.Exif()
    if camera:
        exif[Base.Make], exif[Base.Model] = camera.split(" ", 1)
    exif.get_ifd(IFD.Exif).update(dict(tags) | ({Base.DateTimeOriginal: time} if time else {}))
    if gps:
        exif.get_ifd(IFD.GPSInfo).update(gps)
    if orientation:
        exif[Base.Orientation] = orientation
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(
        buffer := io.BytesIO(),
        kind,
        exif=exif.tobytes(),
        **({} if kind == "TIFF" else {"quality": 92}) | options,
    )
    return buffer.getvalue()


def raw_bytes(image, time=None, camera="Canon EOS 6D", orientation=1, preview=True):
    """A DNG: the picture as a sensor's mosaic, and as a JPEG preview. Both are stored as given."""
    linear = (np.linspace(0, 1, 256) ** 2.2 * 16000).astype("<u2")[np.asarray(image)]
    mosaic = linear[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = linear[::2, ::2, 0], linear[1::2, 1::2, 2]
    (image if preview else image.resize((16, 12))).save(jpeg := io.BytesIO(), "JPEG", quality=85)
    sensor = {
        254: 0,
        256: image.width,
        257: image.height,
        258: 16,
        259: 1,
        262: 32803,
        277: 1,
        278: image.height,
    }
    sensor |= {33421: (2, 2), 33422: bytes([0, 1, 1, 2]), 50717: 16000, 273: 8, 279: mosaic.nbytes}
    width, height = Image.open(jpeg).size
    first = {254: 1, 256: width, 257: height, 258: (8, 8, 8), 259: 7, 262: 6, 277: 3, 278: height}
    first |= {273: 8 + mosaic.nbytes, 279: len(jpeg.getvalue()), 50706: bytes([1, 4, 0, 0]), 274: orientation}
    first |= dict(zip((Base.Make, Base.Model), camera.split(" ", 1), strict=True)) | {50728: (1.0, 1.0, 1.0)}
    body = mosaic.tobytes() + jpeg.getvalue() + bytes(len(jpeg.getvalue()) % 2)
    for tags, pointer in ((sensor, 330), ({Base.DateTimeOriginal: time or ""}, IFD.Exif), (first, None)):
        directory, start = TiffImagePlugin.ImageFileDirectory_v2(), 8 + len(body)
        directory.tagtype.update(
            {330: 4, IFD.Exif: 4, 33421: 3, 33422: 1, 50706: 1, 50717: 4, 50728: 5, 273: 4}
        )
        directory.update({tag: value for tag, value in tags.items() if tag != 273})
        if 273 in tags:  # Pillow would move a strip to the end of its directory, but not a tile
            directory.update({324: tags[273], 325: tags[279], 322: tags[256], 323: tags[257]})
        body += directory.tobytes(start)
        if pointer:
            first[pointer] = start
    return b"II*\0" + start.to_bytes(4, "little") + body


def pixel_bomb():
    """A tiny PNG that claims 2,500 megapixels."""
    png = file_bytes(Image.new("1", (8, 8)), kind="PNG")
    header = b"IHDR" + (50_000).to_bytes(4) * 2 + png[24:29]
    return png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:]


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def written(folder, files):
    for name, content in files.items():
        (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    return folder


def tune(seconds, kind="mp3", codec="mp3", rate=44100):
    """A sine of 440 Hz, in mono."""
    wave = (0.5 * np.sin(2 * np.pi * 440 * np.arange(int(seconds * rate)) / rate)).astype(np.float32)
    with av.open(buffer := io.BytesIO(), "w", kind) as file:
        file.metadata["title"] = "A secret title"
        stream = file.add_stream(codec, rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(wave[None], "flt", "mono")
        frame.sample_rate = rate
        file.mux([*stream.encode(frame), *stream.encode()])
    return buffer.getvalue()


THUMBNAIL = file_bytes(
    Image.fromarray((128 + 60 * noise("thumbnail", 6, 8, 3)).clip(0, 255).astype(np.uint8)).resize((64, 48))
)
