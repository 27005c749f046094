"""Videos for tests and benchmarks: a camera that pans over a photo, and spoiled copies of any frames."""

import io

import av
import cv2
import numpy as np
from skimage import data

SIZE, RATE = (480, 270), 30


def pan(seconds, picture=None, size=SIZE, rate=RATE):
    picture = cv2.resize(data.coffee() if picture is None else picture, (size[0] * 5 // 4, size[1] * 3 // 2))
    for number in range(round(seconds * rate)):
        across = size[0] / 8 * (1 - np.cos(0.4 + number / rate / 2.5))
        yield cv2.warpAffine(picture, np.array([[1, 0, -across], [0, 1, -size[1] / 4]]), size)


def shaken(frames):
    random = np.random.default_rng(0)
    for frame in frames:
        across, down = random.normal(0, 0.006 * max(frame.shape), 2)
        move = np.array([[1, 0, round(across)], [0, 1, round(down)]], float)
        yield cv2.warpAffine(frame, move, frame.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


def blurred(frames):
    return (cv2.GaussianBlur(frame, (0, 0), max(frame.shape) / 320) for frame in frames)


def dark(frames):
    return (cv2.convertScaleAbs(frame, alpha=0.35) for frame in frames)


def blocky(frames):
    """Each frame as a very poor JPEG."""
    for frame in frames:
        yield cv2.imdecode(cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 8])[1], cv2.IMREAD_COLOR)


def stuttering(frames, repeats=3):
    for number, frame in enumerate(frames):
        if number % repeats == 0:
            held = frame
        yield held


SPOILERS = (shaken, blurred, dark, blocky, stuttering)


def video_bytes(
    frames,
    rate=RATE,
    codec="libx264",
    kind="mp4",
    tags=(),
    turn=0,
    stamps=None,
    sound=0,
    pixels="yuv420p",
    **options,
):
    """Players apply the `turn`. `stamps` has each frame's milliseconds, and `sound` is in seconds."""
    flags = {"movflags": "use_metadata_tags"} if tags else {}
    with av.open(buffer := io.BytesIO(), "w", kind, options=flags) as file:
        file.metadata.update(dict(tags))
        settings = {"preset": "ultrafast", "g": str(round(rate))} | options
        settings |= {"x265-params": "log-level=0"} if codec == "libx265" else {}
        video = file.add_stream(codec, rate, settings, pix_fmt=pixels)
        audio = sound and file.add_stream("aac", 44100, layout="mono")
        if turn:
            video.set_display_rotation(turn)
        if stamps:
            video.cctx.time_base = av.AVRational(1, 1000)
        for number, picture in enumerate(frames):
            if not number:
                video.cctx.height, video.cctx.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts = stamps[number] if stamps else number
            file.mux(video.encode(frame))
        file.mux(video.encode())
        if audio:
            wave = np.sin(np.arange(round(44100 * sound)) / 16).astype(np.float32) / 2
            tone = av.AudioFrame.from_ndarray(wave[None], "flt", "mono")
            tone.sample_rate, tone.pts = 44100, 0
            file.mux([*audio.encode(tone), *audio.encode()])
    return buffer.getvalue()


def frames_in(content):
    with av.open(io.BytesIO(content)) as file:
        for frame in file.decode(video=0):
            yield frame.to_ndarray(format="rgb24")
