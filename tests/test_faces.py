from dataclasses import replace

import numpy as np
import pytest
from made import face, file_bytes, noise, photo
from PIL import Image, ImageOps
from skimage import data
from sklearn.cluster import AgglomerativeClustering

from photoplay.analysis.analyser import Analyser
from photoplay.analysis.arrays import unit_length
from photoplay.analysis.clustering import cluster, groups_of
from photoplay.analysis.faces.appeal import face_appeal, group_appeal
from photoplay.analysis.faces.people import find_people
from photoplay.analysis.faces.prominence import subjects_among
from photoplay.analysis.records import Photo


def at(x, side, **traits):
    return face("anyone", box=(x - side / 2, 0.4, side, side), **traits)


def test_clustering_agrees_with_scikit_learn():
    vectors = unit_length(noise("centres", 30, 16).repeat(10, axis=0) + 0.7 * noise("spread", 300, 16))
    reference = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=0.4)
    assert cluster(vectors, 0.6) == groups_of(reference.fit_predict(vectors))


def test_two_faces_in_one_photo_are_never_one_person():
    twins, alone = photo(0, "ann", "ann"), photo(1, "ann")
    cast = find_people([twins, alone])
    assert len(cast[twins]) == 2
    assert cast[alone].keys() < cast[twins].keys()


def test_a_person_is_recognised_mirrored_smaller_and_on_her_side(model_files):
    analyse, picture = Analyser(model_files), Image.fromarray(data.astronaut())
    files = [
        file_bytes(picture),
        file_bytes(ImageOps.mirror(picture).resize((300, 300))),
        file_bytes(picture.rotate(90), orientation=6),
    ]
    photos = [Photo(str(n), str(n), analyse(file)) for n, file in enumerate(files)]
    assert [list(people) for people in find_people(photos).values()] == [[1], [1], [1]]
    assert photos[2].features.faces[0].box == pytest.approx(photos[0].features.faces[0].box, abs=0.01)


def test_passers_by_are_no_subjects():
    main, friend = at(0.5, 0.2), at(0.2, 0.15)
    assert subjects_among([main, friend, at(0.8, 0.05), at(0.7, 0.12, sharpness=0.1)]) == [main, friend]
    assert subjects_among([at(0.5, 0.025), at(0.3, 0.02)]) == []
    assert subjects_among([at(0.97, 0.06)]) == []


def test_a_posed_group_of_small_faces_are_subjects_and_a_crowd_is_not():
    places = np.linspace(0.1, 0.9, 12)
    assert len(subjects_among([at(x, 0.025) for x in places])) == 12
    assert subjects_among([at(x, 0.025, frontal=n % 2) for n, x in enumerate(places)]) == []


@pytest.mark.parametrize(
    "fault",
    [
        {"smile": 0},
        {"eyes_open": 0},
        {"sharpness": 0.1},
        {"exposure": 0.1},
        {"frontal": 0},
        {"box": (0, 0, 0.05, 0.05)},
    ],
)
def test_each_fault_lowers_face_appeal(fault):
    good = face("ann", smile=1)
    assert 0 <= face_appeal(replace(good, **fault)) < face_appeal(good) <= 1


def test_one_blink_outweighs_the_smiles_of_a_group():
    blink = [face("a", smile=1)] * 3 + [face("b", smile=1, eyes_open=0)]
    assert group_appeal(blink) < group_appeal([face("a", smile=0.6)] * 4)
