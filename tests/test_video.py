"""Chapter 8's features, and videos as phones save them."""

import io
from datetime import date, datetime
from itertools import chain, islice

import av
import cv2
import numpy as np
import pytest
from filmed import SPOILERS, blurred, frames_in, pan, shaken, stuttering, video_bytes
from made import file_bytes, tune
from skimage import data
from skimage.metrics import structural_similarity

from photoplay.analysis.video import frame, microshots, motion
from photoplay.analysis.video.analyser import analyse_video
from photoplay.analysis.video.excerpt import cut_excerpt
from photoplay.analysis.video.placing import settled_video, woven
from photoplay.analysis.video.pooling import BASIC, Measured, features_of, pooled
from photoplay.analysis.video.records import Stretch, UnreadableVideo

FACTORS = {
    "shaken": "steady_camera",
    "blurred": "focus",
    "dark": "luminance",
    "blocky": "quality",
    "stuttering": "frame_rate",
}


def analysed(frames, **options):
    return analyse_video(io.BytesIO(video_bytes(frames, **options)))


def difference(first, second):
    return cv2.absdiff(first, second).mean()


@pytest.mark.parametrize("name", ["coffee", "astronaut", "rocket"])
def test_spoiled_copies_rank_below_their_clip(name):
    frames = list(pan(1, getattr(data, name)()))
    sound = analysed(frames)
    assert sound.defects == []
    for spoil in SPOILERS:
        spoiled = analysed(spoil(frames))
        assert spoiled.appeal < 0.8 * sound.appeal, spoil.__name__
        factor = FACTORS[spoil.__name__]
        assert spoiled.factors[factor] < 0.85 * sound.factors[factor], factor


def test_the_97_features_are_pooled_twice():
    values = ([1, 2, 3, 4, 10], [3, 4, 5, 6, 7])
    tables = [np.outer(column, np.equal(BASIC, "focus")) for column in values]
    features = features_of([Measured(n, n + 1, 30, 0, pooled(table)) for n, table in enumerate(tables)])
    assert len(features) == 97
    names = ("mean-mean", "mean-fourth", "mean-three-fourth", "mean-min", "std-median", "std-max")
    assert [features[f"{name}-focus"] for name in names] == [4.5, 3, 5, 2, 1, 1.5]
    assert features["mean-max-harmony"] == 0


def test_the_true_frame_rate():
    frames = list(pan(1))
    grain = np.random.default_rng(0).integers(0, 4, (30, *frames[0].shape), np.uint8)
    rates = [
        analysed(clip).features["actual-fps"]
        for clip in (frames, stuttering(frames, 2), stuttering(frames, 10), frames[0] // 2 + grain)
    ]
    assert rates == pytest.approx([30, 15, 3, 30], abs=1)
    uneven = analysed(frames, stamps=[50 * n + 15 * (n % 2) for n in range(30)])
    assert uneven.features["actual-fps"] == pytest.approx(20, abs=1)
    assert uneven.seconds == pytest.approx(1.5, abs=0.05)


def test_dissimilarity_agrees_with_scikit_image():
    first, second = data.camera()[:256, :256], data.camera()[1:257, :256]
    reference = 1 - structural_similarity(first, second)
    assert motion.dissimilarity(first, second) == pytest.approx(reference, rel=0.15)


def test_a_moving_subject_is_told_from_its_background_and_from_shake():
    frames = [data.gravel()[:320, :320].copy() for _ in range(7)]
    for number, picture in enumerate(frames):
        picture[100:220, 60 + 4 * number : 180 + 4 * number] = data.grass()[:120, :120]
    motions = [motion.block_motion(*frames[n : n + 2]) for n in range(6)]
    speeds, sizes = motion.motion_ratios(motions[0])
    assert speeds == pytest.approx(1 / 5, abs=0.03)
    assert 4 < sizes < 9
    assert motion.shake_of([n / 30 for n in range(7)], motions) < 0.01


def test_thirds_and_harmony():
    def thirds(x, y):
        grey = cv2.GaussianBlur(data.gravel(), (0, 0), 3)
        grey[y - 130 : y + 130, x - 130 : x + 130] = data.gravel()[:260, :260]
        return frame.focus_and_thirds(grey)[1]

    def harmony(*hues):
        hsv = np.array([[(hue // 2, 255, 255) for hue in hues]], np.uint8)
        return frame.colour_features(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB))[2]

    assert thirds(171, 341) < 0.06 < 0.17 < thirds(256, 256)
    assert harmony(20, 200) == 1
    assert harmony(*range(0, 360, 2)) == pytest.approx(187.2 / 360, abs=0.02)


@pytest.mark.parametrize(
    "options",
    [{}, {"g": "250", "preset": "veryfast"}, {"g": "15"}, {"codec": "libx265"}, {"kind": "mpegts"}],
    ids=["phone", "one key frame", "short groups", "open groups", "camcorder"],
)
def test_the_best_seconds_are_found_and_cut(options, monkeypatch):
    monkeypatch.setattr(microshots, "PIXELS", 0)  # as for a large video, most frames are passed over
    frames = list(pan(8, size=(192, 108)))
    spoiled = chain(shaken(frames[:60]), frames[60:180], blurred(shaken(frames[180:])))
    video = analyse_video(file := io.BytesIO(video_bytes(spoiled, **options)))
    assert (video.best.start, video.best.end, video.seconds) == pytest.approx((2, 6, 8), abs=0.04)
    assert video.best.appeal > 1.3 * video.appeal
    assert video.features["actual-fps"] == pytest.approx(30, abs=0.1)
    cut = list(frames_in(cut_excerpt(file, video.best, 1280).mp4))
    assert len(cut) == 120
    for number in (0, 70):
        assert abs(np.argmin([difference(cut[number], other) for other in frames]) - 60 - number) <= 1


@pytest.mark.parametrize("turn", [90, 180, -90])
def test_an_excerpt_is_upright_with_its_sound_and_no_tag(turn):
    upright = list(pan(0.5))
    tags = {"location": "+48.8584+002.2945/", "title": "SECRET", "creation_time": "2024-05-18T09:00:00Z"}
    stored = (np.rot90(picture, -turn // 90) for picture in upright)
    video = analyse_video(file := io.BytesIO(video_bytes(stored, turn=turn, tags=tags, sound=0.5)))
    assert (video.width, video.height, video.metadata.gps) == (480, 270, (48.8584, 2.2945))
    excerpt = cut_excerpt(file, video.best, 1280)
    assert difference(next(frames_in(excerpt.mp4)), upright[0]) < 8
    assert not any(secret in excerpt.mp4 + excerpt.poster for secret in (b"SECRET", b"48.858", b"loci"))
    with av.open(io.BytesIO(excerpt.mp4)) as cut:
        assert "creation_time" not in cut.metadata
        sound = np.hstack([piece.to_ndarray() for piece in cut.decode(audio=0)])
    assert sound.shape[1] == pytest.approx(24_000, abs=2048)
    assert sound.std() > 0.1


def test_hdr_looks_as_the_ordinary_video_would():
    def hlg(picture):
        """ITU-R BT.2087 and BT.2100, with white at 75% of the signal."""
        to_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
        scene = (0.203 * (picture / 255) ** 2.4 @ to_2020.T) ** (1 / 1.2)
        high = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-6)) + 0.55991073
        return (255 * np.where(scene <= 1 / 12, np.sqrt(3 * scene), high)).round().astype(np.uint8)

    frames = list(pan(0.2))
    colours = {"color_trc": "arib-std-b67", "color_primaries": "bt2020"}
    file = io.BytesIO(video_bytes(map(hlg, frames), codec="libx265", pixels="yuv420p10le", **colours))
    assert analyse_video(file).appeal == pytest.approx(analysed(frames, codec="libx265").appeal, rel=0.15)
    shown = next(frames_in(cut_excerpt(file, Stretch(0, 0.2, 0), 1280).mp4))
    assert difference(shown, frames[0]) < 0.6 * difference(hlg(frames[0]), frames[0])


@pytest.mark.parametrize(
    ("size", "options"),
    [((2, 2), {}), ((480, 270), {"kind": "matroska"}), ((161, 91), {"pixels": "yuv444p"})],
)
def test_two_frames_or_a_flat_picture_are_enough(size, options):
    file = io.BytesIO(video_bytes(np.zeros((2, *size[::-1], 3), np.uint8), **options))
    video = analyse_video(file)
    assert (video.appeal, video.best.end) == pytest.approx((0, 2 / 30), abs=0.01)
    assert len(list(frames_in(cut_excerpt(file, video.best, 1280).mp4))) == 2


def test_what_is_no_video_says_why(tmp_path):
    whole = video_bytes(pan(3), kind="mp4")
    (other := tmp_path / "other.mp4").write_bytes(whole)
    with (
        av.open(other) as source,
        av.open(tmp_path / "a.mp4", "w", options={"movflags": "faststart"}) as copy,
    ):
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in islice(source.demux(), 90):
            packet.stream = stream
            copy.mux(packet)
    for content, reason in [
        (b"", "empty"),
        (whole[: len(whole) // 2], "damaged"),
        ((tmp_path / "a.mp4").read_bytes()[: len(whole) // 2], r"cut short: \d of its 3 seconds"),
        (tune(1, "mp4", "aac"), "sound and no picture"),
        (file_bytes(data.coffee()), "not an MP4"),
        (video_bytes(pan(1 / 30)), "a single picture"),
        (f"ffconcat version 1.0\nfile {other}\n".encode(), "not an MP4"),
        (f"#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{other}\n#EXT-X-ENDLIST\n".encode(), "not an MP4"),
    ]:
        with pytest.raises(UnreadableVideo, match=reason):
            analyse_video(io.BytesIO(content))


@pytest.mark.parametrize(
    ("name", "apple", "expected"),
    [
        ("IMG_1.MOV", "2024-05-18T11:00:00+0200", "2024-05-18T11:00:00+02:00"),
        ("VID_20240518_105950.mp4", "", "2024-05-18T10:59:50"),
        ("trip 2024-05-18.mp4", "", "2024-05-18T09:00:00+00:00"),
    ],
)
def test_when_it_was_filmed(name, apple, expected):
    tags = {"creation_time": "2024-05-18T09:00:00Z", "com.apple.quicktime.creationdate": apple}
    assert settled_video(analysed(pan(0.1), tags=tags).metadata, name, []).taken_at == expected


def test_clips_take_their_places_in_time():
    def when(hour):
        return (
            {"undated": None, "noon": date(2024, 5, 18)}.get(hour, 0) if isinstance(hour, str) else at(hour)
        )

    def at(hour):
        return datetime(2024, 5, 18, hour)

    clips = ["undated", 17, 7, "noon"]
    assert woven([[9, 10], [18, 20]], clips, when) == [[7, 9, 10, "noon"], [17, 18, 20, "undated"]]
    assert woven([[20, 8, 9, 11, 12]], [10], when) == [[20, 8, 9, 10, 11, 12]]  # the user moved one
