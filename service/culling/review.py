"""The command's review page."""

from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from photoplay.analysis.culling.faces import face_strip, scale_for_faces
from photoplay.analysis.picture.scale import shrink
from photoplay.connectors.out_folder import OutFolder
from photoplay.service.culling.cards import VIEWS, Card, panel_of
from photoplay.service.culling.of_files import Culled, counts_of
from photoplay.service.culling.standalone import standalone_page
from photoplay.service.export.pictures import PAGE_QUALITY, jpeg
from photoplay.service.keepsakes.originals import Originals
from photoplay.service.paths import shortener
from photoplay.service.progress import Progress, silent
from photoplay.service.text import printable
from photoplay.service.threads import worked_ahead

SIDE_TO_COMPARE, SIDE = 1000, 500


def write_review(culled: Culled, folder: Path, progress: Progress = silent) -> Path:
    """Replaces what Photoplay wrote there before, and touches nothing else. Returns the page."""
    short = shortener([*culled.files, *(file.path for file in culled.skipped)])
    panels = [panel_of(group, lambda photo: printable(short(photo.name))) for group in culled.groups]
    cards = [
        (card, SIDE if panel.views == ["all"] else SIDE_TO_COMPARE)
        for panel in panels
        for card in panel.cards
    ]
    originals = Originals(
        {card.judged.photo.name: card.judged.photo for card, _ in cards},
        {name: (name, file.read) for name, file in culled.files.items()},
    )
    out, files = OutFolder(folder, spare={file.file for file in culled.files.values()}), {}
    for number, pictures in enumerate(worked_ahead(lambda item: _pictures(originals, *item), cards), start=1):
        files[cards[number - 1][0].judged.photo.name] = {
            kind: out.write(f"{kind}-{number}.jpg", content).name for kind, content in pictures.items()
        }
        progress("Writing the page", number, len(cards))
    page = standalone_page(
        "review.html",
        panels=panels,
        files=files,
        counts=counts_of(culled.groups),
        views=VIEWS,
        sizes=Counter(view for panel in panels for view in panel.views),
        skipped=[(printable(short(file.path)), printable(why)) for file, why in culled.skipped.items()],
    )
    return out.write("index.html", page)


def _pictures(originals: Originals, card: Card, side: int) -> dict[str, bytes]:
    """From one decode."""
    photo, features = card.judged.photo, card.judged.photo.features
    scale = max(side / max(features.width, features.height), scale_for_faces(features))
    picture = originals.picture(photo.name, scale)
    faces = {"faces": jpeg(face_strip(picture, features), PAGE_QUALITY)} if card.faces else {}
    small = Image.fromarray(shrink(np.asarray(picture), side))
    return {"take": jpeg(small, PAGE_QUALITY)} | faces
