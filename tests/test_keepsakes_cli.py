"""`book`, `slideshow` and the scalable method, with their files read back."""

import io
import os
import subprocess
import time
from itertools import pairwise

import av
import numpy as np
import pikepdf
import pypdfium2
import pytest
from made import COMMAND, file_bytes, tune, written
from PIL import Image
from skimage import data

from photoplay.analysis.selection.scalable import Priorities
from photoplay.service.album import read_album
from photoplay.service.errors import Problem
from photoplay.service.folders import Folders
from photoplay.service.keepsakes.fonts import fonts_with
from photoplay.service.keepsakes.of_album import BookWishes, Wishes, make_book, make_film

SCRIPTS = "Été Ελλάδα Москва שלום مرحبا नमस्ते বাংলা தமிழ் తెలుగు ไทย ខ្មែរ 東京 서울"
POINT = 72 / 25.4


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Of 6 megapixels, with a position and a comment, and one of them stored on its side."""
    files, gps = {}, {1: "N", 2: (48.0, 51.0, 29.0), 3: "E", 4: (2.0, 17.0, 40.0)}
    for n, name in enumerate(["astronaut", "coffee", "chelsea", "rocket"]):
        image = Image.fromarray(getattr(data, name)())
        image = image.resize((2448 * image.width // image.height, 2448), Image.Resampling.BICUBIC)
        turned = {"orientation": 6} if name == "coffee" else {}
        image = image.rotate(90, expand=True) if turned else image
        files[f"{name}.jpg"] = file_bytes(
            image, f"2024:05:18 1{n}:00:00", gps=gps, comment=b"secret", **turned
        )
    return written(tmp_path_factory.mktemp("large"), files)


def test_the_scalable_method(run, staged):
    stories = [run("story", staged, "--method", "scalable", "-n", n, "--json") for n in (2, 5, 8, 99)]
    paths = [{photo["path"] for photo in story["photos"]} for story in stories]
    assert [len(found) for found in paths[:3]] == [2, 5, 8]
    assert paths[0] < paths[1] < paths[2] < paths[3]
    assert "shorter than the 99" in stories[3]["notes"][0]
    half = run("story", staged, "--method", "scalable", "--share", "50%", "--draw", "relevance", "--json")
    assert len(half["photos"]) == round(len(paths[3]) / 2)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("story --chapter 1=2", 2, "need --method scalable"),
        ("story --share 30", 2, "30% or 0.3"),
        ("story --method scalable --chapter 1=nan", 2, "as in 2=1.5"),
        ("story --method scalable --chapter 9=2", 1, "no chapter 9"),
        ("story --method scalable --character 99", 1, "has the id 99"),
        ("book --out a.jpg", 2, "ends in .pdf"),
        ("book --out a.pdf --pages 40", 1, "Too few photos for 40 pages"),
        ("book --out a.pdf --pages 2 --share 100%", 1, "Too many photos for 2 pages"),
        ("book --out a.pdf --title ሰላም", 1, "No font has the letters “ሰላም”"),
        ("book --out a.pdf --font list.m3u8", 1, "not a TrueType or OpenType font"),
        ("slideshow --out a.mp4 --music list.m3u8", 1, "Cannot play list.m3u8"),
        ("slideshow --out a.mp4 --music none.mp3", 1, "none.mp3: No such file"),
    ],
)
def test_a_wrong_wish_is_explained_and_writes_nothing(
    run, staged, tmp_path, monkeypatch, arguments, status, message
):
    playlist = b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nsong.mp3\n#EXT-X-ENDLIST\n"
    monkeypatch.chdir(written(tmp_path, {"list.m3u8": playlist, "song.mp3": tune(2)}))
    assert message in run(*arguments.split(), staged, status=status).stderr
    assert sorted(file.name for file in tmp_path.iterdir()) == ["list.m3u8", "song.mp3"]


def test_a_book_is_fit_for_print(run, large, tmp_path):
    out = tmp_path / "new" / "book.pdf"
    report = run("book", large, "--pages", 4, "--title", f"{SCRIPTS} 🌻", "--out", out, "--json")
    with pikepdf.open(out) as pdf:
        assert len(pdf.pages) == 4
        assert b"sRGB" in pdf.Root.OutputIntents[0].DestOutputProfile.read_bytes().replace(b"\0", b"")
        for page in pdf.pages:
            assert list(map(float, page.trimbox)) == pytest.approx(
                np.array([3, 3, 203, 203]) * POINT, abs=0.02
            )
            assert list(map(float, page.bleedbox)) == pytest.approx(
                np.array([0, 0, 206, 206]) * POINT, abs=0.02
            )
            for image in page.get_images().values():
                assert not Image.open(io.BytesIO(jpeg := image.read_raw_bytes())).getexif()
                assert b"secret" not in jpeg
        fonts = [font.DescendantFonts[0].FontDescriptor for font in pdf.pages[0].Resources.Font.values()]
        assert len(fonts) == 10
        assert all({"/FontFile2", "/FontFile3"} & set(font.keys()) for font in fonts)

    document = pypdfium2.PdfDocument(out)
    text = document[0].get_textpage().get_text_range()
    assert all(word in text for word in ("Été", "Ελλάδα", "Москва", "ไทย", "東京", "서울", "18 May 2024"))
    for page, planned in zip(document, report["pages"], strict=True):
        drawn = np.asarray(page.render(scale=2 / POINT).to_pil().convert("RGB"), float)
        images = [one for one in page.get_objects() if isinstance(one, pypdfium2.PdfImage)]
        for image, place in zip(images, planned["photos"], strict=True):
            assert 299.5 <= image.get_px_size()[0] / place["box"][2] * 25.4 <= 302
            original = getattr(data, place["path"].rpartition("/")[2][:-4])()
            x, y = np.array(place["box"][:2]) + np.array(place["box"][2:]) * (0.3, 0.6) + 3
            a, b = (np.array(place["crop"][:2]) + np.array(place["crop"][2:]) * (0.3, 0.6)) * original.shape[
                1::-1
            ]
            near = original[int(b) - 3 : int(b) + 4, int(a) - 3 : int(a) + 4].reshape(-1, 3)
            assert np.abs(near - drawn[int(2 * y), int(2 * x)]).max(axis=1).min() < 25


def test_few_photos_make_a_shorter_book_unless_its_pages_are_given(run, staged, tmp_path):
    report = run("book", staged, "--out", tmp_path / "a.pdf", "--json")
    assert len(report["pages"]) == len(pypdfium2.PdfDocument(tmp_path / "a.pdf")) < 20
    assert "The photos are small" in report["notes"][0]


@pytest.mark.parametrize(
    ("shape", "size", "seconds"), [("wide", (1920, 1080), 9), ("upright", (1080, 1920), 2)]
)
def test_a_film_plays_on_phones(run, large, tmp_path, shape, size, seconds):
    out, music = tmp_path / "a film: 100%.mp4", written(tmp_path, {"song.mp3": tune(1.5)}) / "song.mp3"
    report = run(
        "slideshow", large, "--seconds", seconds, "--shape", shape, "--music", music, "--out", out, "--json"
    )
    content = out.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    assert b"secret" not in content
    with av.open(io.BytesIO(content)) as film:
        video, audio = film.streams.video[0].codec_context, film.streams.audio[0].codec_context
        assert (video.name, video.profile, video.pix_fmt, audio.name) == ("h264", "High", "yuv420p", "aac")
        assert (video.width, video.height) == size
        assert film.duration / av.time_base == pytest.approx(seconds, abs=0.03)
        frames = [
            frame.to_ndarray(format="rgb24", width=size[0] // 4, height=size[1] // 4)
            for frame in film.decode(video=0)
        ]
        film.seek(0)
        sound = np.concatenate([frame.to_ndarray()[0] for frame in film.decode(audio=0)])
    assert len(frames) == 30 * seconds
    assert (frames[0].min(axis=2) > 225).sum() > 100  # the title
    assert frames[-1].max() < 8
    changes = [np.abs(a.astype(int) - b).mean() for a, b in pairwise(frames)]
    assert np.median(changes) > 0.05  # it moves,
    assert max(changes) < 20  # and never cuts
    assert np.abs(sound[-48000 * 3 // 4 : -24000]).max() > 0.04  # the music repeats,
    assert np.abs(sound[48000 * seconds - 200 :]).max() < 0.01  # and fades
    original = getattr(data, report["scenes"][-1]["path"].rpartition("/")[2][:-4])()
    if shape == "wide" and original.shape[0] != original.shape[1]:
        assert frames[-50].mean(axis=(0, 1)) == pytest.approx(original.mean(axis=(0, 1)), abs=14)


def test_a_photo_that_vanishes_leaves_the_earlier_file(staged, tmp_path, model_files):
    source = written(tmp_path / "in", {file.name: file.read_bytes() for file in staged.iterdir()})
    album, wishes = (
        read_album([source], Folders(tmp_path, model_files.folder)),
        Wishes(Priorities(), fonts_with()),
    )
    out = written(tmp_path / "out", {"earlier": b"earlier"}) / "earlier"
    seen = []

    def progress(task, done, total):
        seen.append(task)
        if task == "Studying the composition" and done == total:
            source.rename(tmp_path / "gone")

    for make in (
        lambda: make_book(album, wishes, BookWishes(4, None, None, 300), out, progress),
        lambda: make_film(album, wishes, 5, "wide", None, out, progress),
    ):
        with pytest.raises(Problem, match=r"Cannot read .*\.jpg"):
            make()
        (tmp_path / "gone").rename(source)
        assert [file.read_bytes() for file in out.parent.iterdir()] == [b"earlier"]


@pytest.mark.parametrize("arguments", ["book --out a.pdf", "slideshow --seconds 1 --out a.mp4"])
def test_among_the_sources_only_its_own_file_is_replaced(run, staged, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, {"one.jpg": (staged / "cat.jpg").read_bytes()})
    for _ in range(2):
        run(*arguments.split(), ".")
    (file := tmp_path / arguments.split()[-1]).write_bytes(b"from the camera")
    assert "one of your own files" in run(*arguments.split(), ".", status=1).stderr
    assert file.read_bytes() == b"from the camera"


def test_a_stopped_film_leaves_nothing(staged, tmp_path):
    out = tmp_path / "out"
    arguments = [COMMAND, "slideshow", staged, "--seconds", "600", "--out", out / "a.mp4"]
    with subprocess.Popen(arguments, env=os.environ | {"PHOTOPLAY_HOME": str(tmp_path)}) as process:
        while process.poll() is None and not any(file.stat().st_size for file in out.glob("*")):
            time.sleep(0.05)
        process.terminate()
    assert process.returncode == 1
    assert list(out.iterdir()) == []


def test_inspect_gives_the_composition(run, staged):
    pictures = run("inspect", staged, "--composition", "--json")
    assert {len(picture["composition"]) for picture in pictures} == {55}
    assert len({tuple(picture["composition"]) for picture in pictures}) > 5
