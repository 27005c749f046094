"""No command replaces a file that Photoplay did not write."""

import shutil

import av
import numpy as np
import pikepdf
import pytest
from made import written

from photoplay.connectors.out_folder import LEDGER, OutFolder
from photoplay.service.errors import Problem
from photoplay.service.keepsakes.output_files import check_replaceable, write_output


@pytest.fixture(scope="module")
def own_outputs(run, staged, tmp_path_factory):
    directory = tmp_path_factory.mktemp("outputs")
    run("book", staged / "cat.jpg", "--out", directory / "book.pdf")
    run("slideshow", staged / "cat.jpg", "--seconds", 1, "--out", directory / "film.mp4")
    return directory


def write_video(file):
    with av.open(file, "w") as container:
        container.metadata["comment"] = "Photoplay"
        stream = container.add_stream("libx264", 30, width=64, height=48)
        frame = av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8), "rgb24")
        container.mux([*stream.encode(frame), *stream.encode()])


@pytest.mark.parametrize(("command", "name"), [("book", "notes.pdf"), ("slideshow", "party.mp4")])
def test_command_refuses_a_file_that_mentions_photoplay(run, staged, tmp_path, command, name):
    file = written(tmp_path, {name: b"About Photoplay"}) / name
    assert "one of your own files" in run(command, staged, "--out", file, status=1).stderr
    assert file.read_bytes() == b"About Photoplay"


def test_valid_files_that_name_photoplay_are_not_replaceable(tmp_path):
    with pikepdf.new() as pdf:
        pdf.add_blank_page()
        pdf.docinfo["/Title"] = pdf.docinfo["/Creator"] = "Photoplay"
        pdf.save(tmp_path / "notes.pdf")
    write_video(tmp_path / "party.mp4")
    (tmp_path / "dangling.pdf").symlink_to(tmp_path / "unmounted.pdf")
    for file in tmp_path.iterdir():
        with pytest.raises(Problem):
            check_replaceable(file)


@pytest.mark.parametrize("name", ["book.pdf", "film.mp4"])
def test_own_output_is_replaceable_unless_it_is_an_input(own_outputs, name):
    check_replaceable(own_outputs / name, [own_outputs])
    with pytest.raises(Problem):
        check_replaceable(own_outputs / name, [own_outputs / name])


@pytest.mark.parametrize("edit", ["annotation", "date"])
def test_book_that_was_edited_elsewhere_is_not_replaceable(own_outputs, tmp_path, edit):
    with pikepdf.open(own_outputs / "book.pdf") as pdf:
        if edit == "annotation":
            pdf.pages[0].Annots = pikepdf.Array([pikepdf.Dictionary(Contents="A note")])
        else:
            pdf.docinfo["/ModDate"] = "D:20250101000000Z"
        pdf.save(tmp_path / "book.pdf")
    with pytest.raises(Problem):
        check_replaceable(tmp_path / "book.pdf")


def test_file_that_appears_during_rendering_is_not_replaced(own_outputs, tmp_path):
    def render_while_file_appears():
        with write_output(tmp_path / "book.pdf") as temporary_file:
            shutil.copy(own_outputs / "book.pdf", temporary_file)
            written(tmp_path, {"book.pdf": b"mine"})

    with pytest.raises(Problem):
        render_while_file_appears()
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"mine"]


@pytest.mark.parametrize("is_symlink", [False, True])
def test_output_directory_does_not_append_to_a_foreign_ledger(tmp_path, is_symlink):
    file = tmp_path / ("photo.jpg" if is_symlink else LEDGER)
    file.write_bytes(b"mine")
    if is_symlink:
        (tmp_path / LEDGER).symlink_to(file)
    with pytest.raises(FileExistsError):
        OutFolder(tmp_path).write("index.html", b"page")
    assert file.read_bytes() == b"mine"
