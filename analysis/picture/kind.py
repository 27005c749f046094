"""Telling photos from what is not a memory. `training/kinds` fits the weights."""

import numpy as np

from photoplay.analysis.arrays import Floats
from photoplay.analysis.models.head import head
from photoplay.analysis.picture.content import Content
from photoplay.analysis.records import Kind

KINDS: tuple[Kind, ...] = ("photo", "document", "screenshot")
# The log odds a face adds for a photo: enough for a speaker at a whiteboard, not for an ID card.
FACE_EVIDENCE = 2.0


def kind_of(content: Content, *, shows_someone: bool, from_camera: bool) -> Kind:
    """`shows_someone`: a prominent face was found that is not printed. `from_camera`: EXIF names a camera."""
    return kind_from(head("kind")(content.summary), shows_someone=shows_someone, from_camera=from_camera)


def kind_from(scores: Floats, *, shows_someone: bool, from_camera: bool) -> Kind:
    """`scores` are log odds, in the order of KINDS."""
    photo, document, screenshot = scores
    # A web page is half document and half screenshot, and the halves must not lose to "photo" one by one.
    if photo + FACE_EVIDENCE * shows_someone >= np.logaddexp(document, screenshot):
        return "photo"
    return "document" if from_camera or document >= screenshot else "screenshot"
