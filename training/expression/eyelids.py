"""Closing the eyes in a photo, since photos of closed eyes are scarce."""

import cv2
import numpy as np

from photoplay.analysis.arrays import Floats, Pixels

SQUEEZED_SHARE = 0.5


def lower_lid(picture: Pixels, eye: Floats, closure: float, random: np.random.Generator) -> Pixels:
    """Stretches the upper lid over the eye: not at all at a closure of 0, down to the lower lid at 1.

    `eye` is (4, 2): the two corners, then the middles of the upper and the lower lid.
    """
    left, right = sorted(eye[:2] @ [1, 1j], key=np.real)
    centre, axis = (left + right) / 2, (right - left) / 2
    reach = 2.2 * abs(axis)
    rows, columns = (slice(max(0, int(at - reach)), int(at + reach)) for at in (centre.imag, centre.real))
    patch = picture[rows, columns].astype(np.float32)
    centre -= columns.start + 1j * rows.start

    # From here on the corners are at x = -1 and x = 1, and y points down the face.
    row, column = np.indices(patch.shape[:2])
    points = (column + 1j * row - centre) / axis
    x, y = points.real, points.imag

    def sample(source_y: Floats) -> Floats:
        source = ((x + 1j * source_y) * axis + centre).astype(np.complex64)
        return cv2.remap(patch, source.real, source.imag, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    arch = np.maximum(1 - (x / random.uniform(1.1, 1.35)) ** 2, 0)
    top, bottom = (lid * arch for lid in ((eye[2:] @ [1, 1j] - (left + right) / 2) / axis).imag)
    edge = top + closure * (bottom - top + 0.04 * arch)
    fold, lashes = top - random.uniform(0.4, 0.6), random.uniform(0.1, 0.22)
    along = np.clip((y - fold) / (edge - lashes - fold), 0, 1)
    lid = sample(y - (edge - top) * along)

    if closure > 0.5:
        # A closed lid bulges into the light and its crease unfolds, so it looks more like the cheek.
        cheek = cv2.GaussianBlur(sample(bottom + 0.6 + 0.3 * y), (0, 0), 0.15 * abs(axis))
        bulge = random.uniform(0.1, 1) * np.sqrt(arch) * np.sin(np.pi / 2 * np.minimum(1.6 * along, 1)) ** 2
        lid += bulge[..., None] * (cheek * random.uniform(0.65, 1.05) - lid)

    cover = np.clip((edge - y) * abs(axis) + 0.8, 0, 1) * np.minimum(5 * arch, 1)
    patch += cover[..., None] * (lid - patch)
    if closure > 0.5:
        thickness = max(random.uniform(0.07, 0.2), 0.6 / abs(axis))
        line = np.exp(-(((y - edge + 0.04) / thickness) ** 2)) * np.minimum(2.5 * arch, 1)
        patch *= 1 - random.uniform(0.15, 0.7) * line[..., None]

    if closure > 0.5 and random.random() < SQUEEZED_SHARE:
        # In a wink the brow comes down, the cheek comes up and the lash line straightens, in shadow.
        pinch, lift = random.uniform(0.2, 1.3), random.uniform(0, 0.4)
        patch = sample(y + np.exp(-((abs(points) / 1.4) ** 4)) * (pinch * y + lift * np.exp(-2 * x**2)))
        socket = np.exp(-((x / 1.1) ** 4) - (y / random.uniform(0.2, 0.5)) ** 2)
        patch *= 1 - random.uniform(0, 0.6) * socket[..., None]

    result = picture.copy()
    result[rows, columns] = np.clip(patch, 0, 255)
    return result
