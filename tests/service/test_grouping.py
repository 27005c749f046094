import numpy as np
import pytest
from made import photo

from benchmarks.made_up import Photographer
from photoplay.service.library.grouping import vectors


def test_someone_in_hundreds_of_photos_is_counted_and_recognised_as_they_arrive(ada):
    photographer = Photographer(np.random.default_rng(0))
    for start in range(0, 170, 17):
        ada.stock([photo(n, photographer.face("ann"), *["ben"] * (n % 2)) for n in range(start, start + 17)])
    assert [person["photos"] for person in ada.items("/people")] == [170, 85]
    group, _, mean = ada.library.face_groups.all()[0]
    exact = vectors(ada.library.face_groups.encodings(group)).mean(axis=0)
    assert vectors([mean])[0] == pytest.approx(exact, abs=1e-3)


def test_two_who_were_seen_together_are_not_joined_by_a_later_face(ada):
    ada.stock([photo(0, "twin", "twin")])
    ada.stock([photo(1, "twin")])
    assert [person["photos"] for person in ada.items("/people")] == [2, 1]
