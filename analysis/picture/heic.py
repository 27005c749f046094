"""A reduced HEIC through FFmpeg, which is faster than libheif and holds one tile at a time."""

import io
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image
from PIL.ExifTags import Base
from pillow_heif import HeifFile, HeifImage

from photoplay.analysis.arrays import Pixels
from photoplay.analysis.picture.scale import resize

SAME_GREY = 12  # the mean difference from the file's own thumbnail, of 255


def reduced_heic(data: bytes, factor: int) -> Image.Image | None:
    """Upright. None for a file that is not laid out as phones do it, which is left to libheif."""
    file = HeifFile(data)
    if len(file) > 1 or (image := file[0]).has_alpha:
        return None
    steps = image._c_image.transformations  # pillow-heif has no public way to ask
    grid: Any = image.info.get("tiling") or {"num_columns": 1, "num_rows": 1}
    is_sideways = sum(step[1] for step in steps if step[0] == "irot") % 180
    rows, columns = (grid["num_rows"], grid["num_columns"])[:: -1 if is_sideways else 1]
    width, height = image.size[:: -1 if is_sideways else 1]
    if any(step[0] == "clap" and (step[1] or step[2] or index) for index, step in enumerate(steps)):
        return None
    try:
        tiles = _tiles(data, rows * columns, factor, may_have_others=bool(image.info["thumbnails"]))
    except av.FFmpegError:
        return None
    if len(tiles) != rows * columns or len({tile.shape for tile in tiles}) > 1:
        return None
    pixels = np.vstack([np.hstack(tiles[row * columns : (row + 1) * columns]) for row in range(rows)])
    if pixels.shape[0] < height // factor or pixels.shape[1] < width // factor:
        return None
    pixels = pixels[: height // factor, : width // factor]
    for kind, value, *_ in steps:
        if kind != "clap":
            pixels = np.rot90(pixels, value // 90) if kind == "irot" else np.flip(pixels, value)
    return Image.fromarray(pixels) if _agrees(pixels, image) else None


def unapplied_orientation(image: Image.Image, data: bytes, tags: dict[int, Any]) -> int | None:
    """That of its EXIF, if a converter has dropped the file's own rotation and not turned the pixels."""
    if not (orientation := image.info.get("original_orientation")):
        return None
    file = HeifFile(data)
    is_turned = any(step[0] != "clap" for step in file[file.primary_index]._c_image.transformations)
    is_as_shot = (tags.get(Base.ExifImageWidth), tags.get(Base.ExifImageHeight)) == image.size
    return int(orientation) if is_as_shot and not is_turned else None


def _tiles(data: bytes, count: int, factor: int, may_have_others: bool) -> list[Pixels]:
    """PyAV does not say which streams make the picture. Phones put them first; the thumbnail checks it."""
    with av.open(io.BytesIO(data), "r", format="mov") as container:
        streams = container.streams.video
        if len(streams) < count or (len(streams) > count and not may_have_others):
            return []
        decoder, converter = av.CodecContext.create("hevc", "r"), VideoReformatter()
        decoder.extradata, decoder.thread_count = streams[0].codec_context.extradata, 1
        decoder.options = {
            "skip_loop_filter": "all",
            "err_detect": "explode",
        }  # the filter's work is scaled away
        packets = {p.stream_index: p for p in container.demux(streams[:count]) if p.size and not p.is_corrupt}
        frames = (
            frame for packet in (*map(packets.get, sorted(packets)), None) for frame in decoder.decode(packet)
        )
        return [_reduced(frame, factor, converter) for frame in frames]


def _reduced(frame: av.VideoFrame, factor: int, converter: VideoReformatter) -> Pixels:
    size = frame.width // factor, frame.height // factor
    return converter.reformat(frame, *size, "rgb24", interpolation="AREA", threads=1).to_ndarray()


def _agrees(pixels: Pixels, image: HeifImage) -> bool:
    if not image.info["thumbnails"]:
        return True
    thumbnail = np.asarray(image.get_thumbnail(0).to_pillow().convert("RGB"))
    small = [resize(np.ascontiguousarray(picture), 24, 24) for picture in (pixels, thumbnail)]
    return bool(cv2.absdiff(*small).mean() <= SAME_GREY)
