"""What is past a limit is refused by name, and costs nothing else."""

import os
import zipfile
from contextlib import closing

import pytest
from made import file_bytes, pixel_bomb, written, zipped
from PIL import Image

from photoplay.analysis.picture.decode import UnreadablePicture, decode, open_picture
from photoplay.connectors import archives
from photoplay.connectors.file_kinds import MAX_BYTES, MAX_DEPTH, UnreadableFile
from photoplay.connectors.listing import SourceError, list_sources
from photoplay.service.analysing import pool, worker


def outcomes(folder):
    found = {}
    for file in list_sources([folder]).pictures:
        try:
            found[file.name] = file.read()
        except UnreadableFile as error:
            found[file.name] = str(error)
    return found


def patched(archive, offset, value):
    """With a field of its last entry changed, in the index."""
    start = archive.rindex(b"PK\1\2") + offset
    return archive[:start] + value + archive[start + len(value) :]


def test_each_file_past_a_limit_names_it(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "ALWAYS_FITS", 10**5)
    monkeypatch.setattr(archives, "MAX_ENTRIES", 50)
    written(
        tmp_path,
        {
            "huge.jpg": b"",
            "deep/" * (MAX_DEPTH + 1) + "lost.jpg": b"x",
            "deep/" * MAX_DEPTH + "found.jpg": b"found",
            "many.zip": zipped({f"{n}.txt": b"" for n in range(51)}),
            "bomb.zip": zipped({"a.jpg": bytes(10**6)}),
            "padded.zip": zipped({"noise.bin": os.urandom(10**5), "bomb.jpg": bytes(10**6)}),
            "liar.zip": patched(zipped({"liar.jpg": bytes(10**6)}), 24, (9).to_bytes(4, "little")),
            "locked.zip": patched(zipped({"locked.jpg": b"x"}), 8, b"\1"),
            "bzip.zip": zipped({"bzip.jpg": b"x"}, zipfile.ZIP_BZIP2),
            "outer.zip": zipped({"inner.zip": b"x", "../../escape.jpg": b"stays"}),
            "half.zip": zipped({"a.jpg": b"x"})[:-30],
        },
    )
    os.truncate(tmp_path / "huge.jpg", MAX_BYTES + 1)
    assert outcomes(tmp_path) == {
        "huge.jpg": "larger than 1,024 MB",
        "deep": "it lies more than 64 folders deep",
        "found.jpg": b"found",
        "many.zip": "it has more than 50 entries",
        "bomb.zip": "it would unpack to more than 100 times its size",
        "bomb.jpg": "it would unpack to more than 100 times its size",
        "liar.jpg": "damaged inside its zip",
        "locked.jpg": "its zip has a password",
        "bzip.jpg": "its zip is compressed in an unusual way; unpack it first",
        "inner.zip": "a zip inside a zip is not read; unpack the outer one",
        "escape.jpg": b"stays",
        "half.zip": "not a complete zip file",
    }
    with pytest.raises(SourceError, match=r"many\.zip: it has more than 50 entries"):
        list_sources([tmp_path / "many.zip"])


def test_a_200_megapixel_photo_is_read_and_a_pixel_bomb_is_not():
    with open_picture(file_bytes(Image.new("L", (16320, 12240), 90))) as image:
        assert decode(image, at_least=1000).getpixel((9, 9)) == (90, 90, 90)
    with pytest.raises(UnreadablePicture, match="larger than 300 megapixels"), open_picture(pixel_bomb()):
        pass


def test_a_hanging_or_greedy_decoder_costs_its_file_alone(monkeypatch):
    monkeypatch.setattr(pool, "SECONDS", 0.5)
    monkeypatch.setattr(pool, "SECONDS_ALONE", 1)
    jobs = [pool.Job("sum(range(10**15))", {}, "hangs"), *(pool.Job(f"{n} + 1", {}, n) for n in range(3))]
    with closing(pool.Workers(eval, {}, 2)) as workers:  # the sum never gives the interpreter back
        found = {job.tag: outcome for job, outcome in workers.run(jobs)}
        assert "took more than 1 s" in str(found.pop("hangs"))
        assert found == {0: 1, 1: 2, 2: 3}
        with pytest.raises(MemoryError):
            list(workers.run([pool.Job(f"len(bytearray({worker.MAX_MEMORY}))", {})]))
