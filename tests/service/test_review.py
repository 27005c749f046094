import io
import zipfile
from pathlib import Path

from made import THUMBNAIL, photo
from PIL import Image

from photoplay.analysis.culling.marks import BLANK
from photoplay.analysis.picture.xmp import read_xmp


def sidecars(user, path):
    with zipfile.ZipFile(io.BytesIO(user(f"GET {path}/cull/download"))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_same_verdicts_and_pictures_as_the_commands(ada, run, files, staged, tmp_path):
    album, _ = ada.upload(files | {"bad.jpg": b"no picture"})
    assert ada(f"GET /albums/{album}/cull")["waiting"] == len(files) + 1
    ada("GET /photos/1/why", 409)
    ada.work()
    answer = ada(f"GET /albums/{album}/cull")
    assert (answer["waiting"], answer["unreadable"]) == (0, 1)
    assert [(one["name"], one["verdict"], one["reason"]) for one in answer["items"]] == [
        (Path(one["path"]).name, one["verdict"], one["reason"])
        for one in run("cull", staged, "--json")["photos"]
    ]

    id = next(one["id"] for one in answer["items"] if one["name"] == "astronaut.jpg")
    why = ada(f"GET /photos/{id}/why")
    theirs = run("inspect", staged / "astronaut.jpg", "--explain", tmp_path / "why", "--json")[0][
        "explanation"
    ]
    assert (why["parts"], why["faces"]) == (theirs["parts"], theirs["faces"])
    for name, address in why["pictures"].items():
        assert ada.client.get(address).data == Path(theirs["pictures"][name]).read_bytes()
    assert Image.open(io.BytesIO(ada(f"GET /photos/{id}/faces"))).size == (192, 192)
    ada(f"GET /photos/{id}/why/other", 404)


def test_the_zip_follows_the_folders_and_replaces_no_known_sidecar(ada, files):
    uploads = {
        f"trip/{name}": files[name] for name in ("cat.jpg", "cat-blurred.jpg", "coffee.jpg", "page.jpg")
    }
    uploads |= {"trip/coffee.xmp": BLANK, "trip/day 2/../../../rocket.jpg": files["rocket.jpg"]}
    album, _ = ada.upload(uploads)
    ada.work()
    before, found = ada(f"GET /albums/{album}/cull"), sidecars(ada, f"/albums/{album}")
    assert b"coffee.jpg: it has a sidecar already" in found.pop("Read me.txt")
    assert {name: read_xmp(packet).marks["Rating"] for name, packet in found.items()} == {
        "cat.jpg.xmp": "3",
        "cat-blurred.jpg.xmp": "-1",
        "day 2/rocket.jpg.xmp": "3",
    }
    ada.upload({f"trip/{name}": packet for name, packet in found.items()}, album)
    ada.work()
    assert ada(f"GET /albums/{album}/cull") == before


def test_what_is_never_shown_is_left_out_and_displaces_no_take(ada):
    takes = [photo(n / 10, shot="one", appeal=0.9 - n / 10) for n in range(2)]
    album, (best, other, *_) = ada.stock([*takes, photo(30, "ex", shot="two"), photo(30.1, shot="two")])
    assert ada(f"GET /albums/{album}/cull?verdict=spare")["items"][0]["instead"] == best
    ada(f"PATCH /photos/{best}", hidden=True)
    ada("PATCH /people/1", show="never")
    answer = ada(f"GET /albums/{album}/cull")
    assert [(one["id"], one["verdict"]) for one in answer["items"]] == [(other, "keep")]
    assert answer["never_shown"] == 3
    assert len(sidecars(ada, f"/albums/{album}")) == 2


def test_a_large_event_comes_in_pages(ada):
    _, ids = ada.stock([photo(n // 2 * 3 + n % 2 / 10, shot=n // 2) for n in range(120)], thumbnail=THUMBNAIL)
    first, rest = ada("GET /events/1/cull"), ada("GET /events/1/cull?offset=100")
    assert sorted(one["id"] for one in first["items"] + rest["items"]) == ids
    assert (first["counts"], rest["next_offset"]) == ({"keep": 60, "spare": 60, "reject": 0}, None)
    pages = [ada.client.get(f"/events/1/cull?{query}").text for query in ("", "offset=48", "view=rejects")]
    assert [page.count('class="frame"') for page in pages] == [96, 24, 0]
    assert ada("GET /photos/1/why/regions")[:2] == b"\xff\xd8"  # from the thumbnail, with no original
