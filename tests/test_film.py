import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import photo
from subjects import photos, studio_of

from photoplay.analysis.arrays import box_in, overlap
from photoplay.analysis.film.formats import SHAPES
from photoplay.analysis.film.moves import plan_move
from photoplay.analysis.film.script import Wording, write_script
from photoplay.analysis.selection.scalable import Order, Ranked, Tier


def script(count, seconds, tier=Tier.STRONG, **wording):
    chosen = [photo(n * 500) for n in range(count)]
    ranked = tuple(Ranked(one.name, 1 + n // 5, n, tier, False) for n, one in enumerate(chosen))
    words = Wording("Title", "", {one.name: wording.get("caption", "") for one in chosen})
    return write_script(Order(ranked, (), 0), {one.name: one for one in chosen}, words, seconds)


@given(st.integers(1, 60), st.integers(1, 300))
def test_a_script_has_its_exact_length(count, seconds):
    scenes = script(count, seconds)
    assert sum(scene.frames for scene in scenes) == 30 * seconds
    assert [scenes[0].kind, scenes[-1].kind] == ["title", "photo"]
    assert all(scene.frames >= (75 if seconds >= 10 else 1) for scene in scenes if scene.kind == "photo")


def test_chapters_have_cards_and_captions_time_to_be_read():
    plain, captioned = script(10, None, Tier.GIVEN), script(10, None, Tier.GIVEN, caption="x" * 60)
    assert [scene.words for scene in plain if scene.kind == "chapter"] == [
        "18–19 May",
        "20–21 May",
    ]
    assert captioned[-1].frames - plain[-1].frames == pytest.approx(60, abs=3)


@given(photos(), st.sampled_from(list(SHAPES.values())), st.floats(0.5, 30), st.booleans())
def test_a_move_keeps_every_face_in_the_frame(one, size, seconds, inward):
    move = plan_move(studio_of([one]).subject(one.name), size, seconds, inward)
    shown = move.photo[2] * size[0] / (move.photo[3] * size[1])
    assert shown == pytest.approx(one.features.width / one.features.height)
    assert one.features.faces or move.view(0) != move.view(1)
    for view in map(move.view, np.linspace(0, 1, 7)):
        assert overlap(view, (0, 0, 1, 1)) == pytest.approx(view, abs=1e-6)
        for box in (box_in(move.photo, face.box) for face in one.features.faces):
            assert overlap(view, box) == pytest.approx(box, abs=1e-5)
