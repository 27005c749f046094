import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from made import file_bytes, raw_bytes, written, zipped
from PIL import Image
from skimage import data

from photoplay.analysis.culling.marks import BLANK, RDF, YOURS, marked
from photoplay.analysis.culling.naming import SidecarNames
from photoplay.analysis.picture.xmp import read_xmp
from photoplay.connectors.file_kinds import RAW_SUFFIXES
from photoplay.connectors.sidecars import OffLimits, Sidecars

XMP = "http://ns.adobe.com/xap/1.0/"
HISTORY = """<!-- mine --><darktable:history><rdf:Seq>
 <rdf:li darktable:operation="exposure" darktable:params="gz48eJz" darktable:multi_name="a&#10;b &amp; é"/>
</rdf:Seq></darktable:history>
<crs:Look><rdf:Description crs:Name="Vivid">line&#13;break</rdf:Description></crs:Look>"""


def sidecar(attributes="", elements="", prefix="xmp"):
    return f"""<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{RDF}">
<rdf:Description rdf:about="" xmlns:{prefix}="{XMP}" xmlns:darktable="http://darktable.sf.net/"
 xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" xmlns:digiKam="http://www.digikam.org/ns/1.0/"
 crs:Exposure2012="+0.35" {attributes}>{elements}</rdf:Description>
</rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()


def contents(packet):
    """Every value, by a parser other than the writer's."""
    nodes = list(ElementTree.fromstring(packet).iter())
    texts = [(node.tag, node.text) for node in nodes if (node.text or "").strip()]
    return texts + [item for node in nodes for item in node.attrib.items()]


def ratings(packet):
    return [value for name, value in contents(packet) if name == f"{{{XMP}}}Rating"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_all_that_a_sidecar_holds_is_kept(encoding):
    before = sidecar(elements=HISTORY, prefix="xap")
    after = marked(before.decode().encode(encoding), "reject")
    assert set(contents(before)) < set(contents(after))
    assert read_xmp(after).marks == {"Rating": "-1", "PickLabel": "1", "pick": "-1", "good": "false"}
    for kept in (b'xap:Rating="-1"', b"<!-- mine -->", b"<darktable:history>", b'<?xpacket end="w"?>'):
        assert kept in after


@pytest.mark.parametrize(
    "before",
    [
        BLANK,
        sidecar('xmp:Rating="0" digiKam:PickLabel="0"'),
        sidecar(elements="<xmp:Rating>0</xmp:Rating>"),
        sidecar('xmlns:xmp="urn:other" xmp:Thing="1"', prefix="a"),
        sidecar('xmlns:ms="http://ns.microsoft.com/photo/1.0/" ms:Rating="0"'),
        f'<r:RDF xmlns:r="{RDF}"/>'.encode(),
    ],
)
def test_its_own_marks_can_change_and_are_never_the_users(before):
    packet = before
    for verdict, stars in [("reject", "-1"), ("keep", "3"), ("spare", "1")]:
        packet = marked(packet, verdict)
        assert ratings(packet) == [stars]
        assert read_xmp(packet).rating == read_xmp(before).rating
        assert marked(packet, verdict) == packet
    assert read_xmp(packet).marks == {"Rating": "1"}


@pytest.mark.parametrize(
    ("packet", "rating"),
    [
        (sidecar('xmp:Rating="1"'), 1),
        (sidecar('digiKam:PickLabel="3"'), None),
        (marked(BLANK, "keep").replace(b'xmp:Rating="3"', b'xmp:Rating="-1"'), -1),
        (marked(BLANK, "reject").replace(b'xmp:Rating="-1"', b'xmp:Rating="4"'), 4),
        (marked(BLANK, "reject").replace(b'xmp:Rating="-1"', b'xmp:Rating="0"'), 0),
        (marked(BLANK, "reject").replace(b' digiKam:PickLabel="1"', b""), None),
    ],
    ids=["stars", "flag", "rejected since", "starred since", "unrejected", "unflagged"],
)
def test_what_the_user_sets_or_changes_is_theirs(packet, rating):
    assert read_xmp(packet).rating == rating
    with pytest.raises(ValueError, match=YOURS):
        marked(packet, "reject")


def test_one_star_is_replaced_on_request_and_no_more():
    assert ratings(marked(sidecar('xmp:Rating="1"'), "keep", over_one_star=True)) == ["3"]
    with pytest.raises(ValueError, match=YOURS):
        marked(sidecar('xmp:Rating="2"'), "keep", over_one_star=True)


def test_names():
    pictures = ["a.CR2", "a.JPG", "b.jpg", "c.jpg", "d.jpg", "d.heic", "e.cr2", "e.dng"]
    names = SidecarNames(pictures, ["A.XMP", "c.xmp", "d.xmp"], RAW_SUFFIXES)
    assert [" ".join(names.of(picture)) for picture in pictures] == [
        *("a.CR2.xmp A.XMP", "a.JPG.xmp", "b.jpg.xmp", "c.jpg.xmp c.xmp"),
        *("d.jpg.xmp", "d.heic.xmp", "e.cr2.xmp", "e.dng.xmp"),
    ]


def test_a_sidecar_that_changes_meanwhile_is_not_replaced(tmp_path):
    (file := tmp_path / "a.xmp").write_bytes(b"newer")
    with pytest.raises(OffLimits):
        Sidecars([tmp_path]).replace(file, b"older", b"ours")
    assert [(path, path.read_bytes()) for path in tmp_path.iterdir()] == [(file, b"newer")]


def by_name(report):
    return {Path(photo["path"]).name: photo for photo in report["photos"]}


def snapshot(folder):
    return {
        file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.rglob("*") if file.is_file()
    }


def test_the_command_gives_verdicts_and_a_page_and_changes_nothing(run, staged, tmp_path):
    source = shutil.copytree(staged, tmp_path / "source")
    (source / "half.jpg").write_bytes((staged / "cat.jpg").read_bytes()[:20_000])
    shutil.copy(source / "astronaut.jpg", source / os.fsdecode(b"<b>astronaut caf\xe9.jpg"))
    before = snapshot(source)
    table = run("cull", source, "--out", out := source / "review").stdout
    assert re.search(r"cat-blurred.jpg +reject +Blurred.* cat.jpg", table)
    report = run("cull", source, "--out", out, "--json")
    photos = by_name(report)
    assert len(photos) == len(before) - 1 == sum(report["counts"].values())
    assert {name for name, photo in photos.items() if photo["verdict"] == "keep"} == {
        name for name in photos if "-" not in name and "<" not in name
    }
    assert [Path(entry["path"]).name for entry in report["skipped"]] == ["half.jpg"]
    assert before.items() <= snapshot(source).items()
    page = (out / "index.html").read_text()
    assert "&lt;b&gt;astronaut caf" in page
    assert "half.jpg" in page
    assert set(re.findall(r'src="(.*?)"', page)) == {file.name for file in out.glob("*.jpg")}
    assert list(out.glob("faces-*"))
    assert not any(Image.open(file).getexif() for file in out.glob("*.jpg"))


def test_writing_ratings_twice_changes_no_verdict_no_story_and_no_file(run, staged, tmp_path):
    source = shutil.copytree(staged, tmp_path / "source")
    own = {
        "cat-blurred.xmp": sidecar(elements=HISTORY),
        "coffee.jpg.xmp": sidecar('xmp:Rating="5"'),
        "rocket.jpg.xmp": b"<damaged",
        "brick.dng": raw_bytes(Image.fromarray(data.immunohistochemistry()), "2024:05:20 10:00:00"),
        "starred.jpg": file_bytes(data.hubble_deep_field(), xmp=sidecar('xmp:Rating="4"')),
    }
    (written(source, own) / "cat-blurred.xmp").chmod(0o640)
    story, verdicts = run("story", source, "--json"), run("cull", source, "--json")
    first = by_name(run("cull", source, "--xmp", "--keep-documents", "--json"))
    for name in ("cat.jpg.xmp", "brick.xmp", "brick.dng.xmp"):
        assert ratings((source / name).read_bytes()) == ["3"]
    for name in ("cat-blurred.xmp", "cat-blurred.jpg.xmp"):
        assert ratings(packet := (source / name).read_bytes()) == ["-1"]
        assert set(contents(own["cat-blurred.xmp"])) < set(contents(packet))
    assert (source / "cat-blurred.xmp").stat().st_mode & 0o777 == 0o640
    assert all((source / name).read_bytes() == own[name] for name in list(own)[1:])
    assert first["coffee.jpg"]["sidecars"]["left"] == first["starred.jpg"]["sidecars"]["left"] == YOURS
    assert "cannot be read" in first["rocket.jpg"]["sidecars"]["left"]

    before = snapshot(source)
    assert "0 written" in run("cull", source, "--xmp").stdout
    assert snapshot(source) == before
    assert (run("story", source, "--json"), run("cull", source, "--json")) == (story, verdicts)

    (source / "cat-blurred.xmp").write_bytes(sidecar('xmp:Rating="2"'))  # later, in Lightroom
    assert by_name(run("cull", source, "--json"))["cat-blurred.jpg"]["reason"] == "You gave it 2 stars."


def test_over_one_star_settles_in_one_run(run, files, tmp_path):
    written(tmp_path, {name: files[name] for name in ("cat.jpg", "cat-blurred.jpg")})
    (imported := tmp_path / "cat-blurred.jpg.xmp").write_bytes(sidecar('xmp:Rating="1"', HISTORY))
    run("cull", tmp_path, "--xmp", "--over-one-star")
    assert ratings(imported.read_bytes()) == ["-1"]
    assert "0 written, 2 already" in run("cull", tmp_path, "--xmp").stdout


def test_nothing_is_written_into_a_zip_or_through_a_link(run, files, tmp_path):
    outside = written(tmp_path / "outside", {"cat.jpg": files["cat.jpg"], "other.xmp": BLANK})
    names = ("coffee.jpg", "motorcycle.jpg", "astronaut.jpg")
    source = written(tmp_path / "source", {name: files[name] for name in names})
    written(source, {"more.zip": zipped({"rocket.jpg": files["rocket.jpg"]}), "astronaut.jpg.xmp": BLANK})
    (source / "astronaut.jpg.xmp").chmod(0o444)
    (source / "linked").symlink_to(outside)
    (source / "coffee.jpg.xmp").symlink_to(outside / "other.xmp")
    before = snapshot(tmp_path)
    photos = by_name(run("cull", source, "--xmp", "--json"))
    assert [file for file, _ in snapshot(tmp_path).items() - before.items()] == [
        source / "motorcycle.jpg.xmp"
    ]
    for name, word in {"cat": "link", "coffee": "link", "rocket": "zip", "astronaut": "read-only"}.items():
        assert word in photos[f"{name}.jpg"]["sidecars"]["left"]


def test_with_nothing_readable_it_fails_in_one_line(run, tmp_path):
    result = run("cull", written(tmp_path, {"a.jpg": b"no picture"}), "--xmp", status=1)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
