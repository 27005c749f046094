import pytest
from exports import CAPTION, facebook, in_parts, instagram, takeout
from made import file_bytes, written, zipped
from skimage import data

SERVICES = [instagram, facebook, takeout]


@pytest.fixture(scope="module")
def contents():
    """Two views were shared, and the portrait was not."""
    return [file_bytes(data.coffee()), file_bytes(data.rocket())], file_bytes(data.astronaut())


def packed(files, form, folder):
    if form == "unpacked":
        return [written(folder, files)]
    parts = in_parts(files) if "parts" in form else [files]
    written(folder, {f"export-{number}.zip": zipped(part) for number, part in enumerate(parts)})
    return [folder] if form == "a folder of parts" else sorted(folder.iterdir())


@pytest.mark.parametrize("form", ["unpacked", "zipped", "parts", "a folder of parts"])
@pytest.mark.parametrize("service", SERVICES)
def test_only_posts_and_albums_are_context(run, staged, contents, tmp_path, service, form):
    paths = packed(service(*contents), form, tmp_path)
    before = sorted(tmp_path.rglob("*"))
    story = run("story", staged / "cat.jpg", *(f"--context={path}" for path in paths), "--json")
    assert story["face_ratio"]["context"] == 0
    assert "2 of the" in story["notes"][1]
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("service", SERVICES)
def test_an_export_is_a_source_and_keeps_its_captions(run, contents, tmp_path, service):
    story = run("story", *packed(service(*contents), "parts", tmp_path), "--json")
    if service is takeout:
        assert [(p["caption"], p["taken_at"][:10]) for p in story["photos"]] == [(CAPTION, "2020-09-13")] * 3
    else:  # the time of an upload is no capture time
        assert [(p["caption"], p["taken_at"]) for p in story["photos"]] == [(CAPTION, None)] * 2
        assert [entry["reason"] for entry in story["skipped"]] == ["in no post or album of its export"] * 2


@pytest.mark.parametrize(
    ("name", "advice"), [("posts_1.html", "choose JSON"), ("posts_1.json", "posts_1.json: damaged")]
)
def test_an_export_whose_posts_cannot_be_read_is_refused(run, staged, contents, tmp_path, name, advice):
    written(tmp_path, {f"content/{name}": b"<html>", "media/posts/1.jpg": contents[1]})
    assert advice in run("story", staged, "--context", tmp_path, status=1).stderr


def test_a_takeouts_chats_are_left_out(run, contents, tmp_path):
    written(
        tmp_path,
        {"Takeout/Google Chat/Groups/DM 1/a.jpg": contents[1], "Takeout/Drive/b.jpg": contents[0][0]},
    )
    story = run("story", tmp_path, "--json")
    assert [[entry["path"][-5:] for entry in story[key]] for key in ("photos", "skipped")] == [
        ["b.jpg"],
        ["a.jpg"],
    ]


def test_a_picture_named_alone_has_its_sidecar_and_a_damaged_one_is_reported(run, contents, tmp_path):
    files = takeout(*contents)
    first, second = (tmp_path / name for name in [name for name in files if name.endswith(".jpg")][:3:2])
    written(tmp_path, files | {f"{second}.supplemental-metadata.json": b"{"})
    story = run("story", first, second, "--json")
    assert [photo["caption"] for photo in story["photos"]] == [CAPTION, ""]
    assert [entry["reason"][:7] for entry in story["skipped"]] == ["damaged"]
