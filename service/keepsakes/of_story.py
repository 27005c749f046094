"""What a story's book and its film are both made from."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from threading import Lock

import numpy as np
from cachetools import LRUCache

from photoplay.analysis.composition.studio import Studio
from photoplay.analysis.composition.subject import View, view_of
from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.models.network import Network
from photoplay.analysis.picture.decode import decode, open_picture
from photoplay.analysis.records import Photo
from photoplay.analysis.selection.scalable import Order, Priorities, Tier, order_album
from photoplay.analysis.title import title_of
from photoplay.analysis.video.records import Stretch
from photoplay.connectors.sources import SourceFile
from photoplay.service.errors import Problem
from photoplay.service.keepsakes.fonts import fonts_with
from photoplay.service.keepsakes.originals import Originals
from photoplay.service.library.originals import original_reader
from photoplay.service.stories.approval import clip_time
from photoplay.service.stories.clips import clips_of
from photoplay.service.stories.draft import Draft
from photoplay.service.stories.drafting import Story
from photoplay.service.stories.material import Material
from photoplay.service.threads import worked_ahead
from photoplay.service.videos.clip import Clip
from photoplay.storage.library import Library

_VIEWS = LRUCache[object, View](2000)  # about 15 kB each
_VIEWS_LOCK = Lock()
_finder = cache(Network)


def story_order(
    draft: Draft,
    material: Material,
    priorities: Priorities,
    first: Collection[int],
    dropped: Collection[int] = (),
) -> Order:
    """Without the shots that the user took out, and with the photos that they moved where they put them.

    A photo that may show an excluded person is omitted, unless it is in `draft` or in `first`.
    """
    if not (given := material.photos(first)) and not (draft.slots and material.shot_of):
        raise Problem("This story has no photos.")
    order = order_album(material.event, material.taste, priorities, given)
    refused = {material.shot_of.get(id) for id in (*draft.removed, *dropped)}
    refused -= {material.shot_of.get(id) for id in first}
    ranked = {int(r.photo): r for r in order.ranked if material.shot_of[int(r.photo)] not in refused}
    uncertain = material.uncertain_photos.difference(draft.photos, first)
    ranked = {id: one for id, one in ranked.items() if id not in uncertain}
    keys = {id: (one.position, 0, one.chapter) for id, one in ranked.items()}
    position, chapter = -1, min((one.chapter for one in ranked.values()), default=1)
    for index, slot in enumerate(draft.slots, start=1):
        if slot.photo in keys and slot.moved:
            keys[slot.photo] = position, index, chapter
        elif slot.photo in keys:
            position, _, chapter = keys[slot.photo]
    positions = {id: number for number, id in enumerate(sorted(keys, key=keys.__getitem__))}
    left_out = {chapter for chapter, weight in priorities.prominence.items() if not weight}
    ranked |= {
        id: replace(r, tier=Tier.SPARE_TAKE) for id, r in ranked.items() if r.chapter in left_out and r.tier
    }
    ranked = dict(sorted(ranked.items(), key=lambda item: item[1].tier))
    return replace(
        order,
        ranked=tuple(replace(one, position=positions[id], chapter=keys[id][2]) for id, one in ranked.items()),
    )


def dates_of(photos: Sequence[Photo]) -> str:
    return title_of([], [photo.time.date() for photo in photos if photo.time])


def title_for(story: Story, photos: Sequence[Photo]) -> tuple[str, str]:
    """With its subtitle. Like a shared page, it names no place that the user did not write."""
    when = dates_of(photos)
    if story.draft.title or when:
        return (story.draft.title, when) if story.draft.title else (when, "")
    return story.library.albums.get(story.row["album"])["name"] if story.row["album"] else "A story", ""


def studio_for(library: Library, material: Material, models: ModelFiles) -> Studio:
    """Its views come from the stored thumbnails."""

    def views_of(names: Sequence[str]) -> Iterator[View]:
        keys = {name: (library.site.home, library.user, name) for name in names}
        with _VIEWS_LOCK:
            known = {name: _VIEWS[key] for name, key in keys.items() if key in _VIEWS}
        thumbnails = {name: library.photos.thumbnail(int(name)) for name in names if name not in known}
        known |= zip(thumbnails, worked_ahead(partial(_view, models), thumbnails.values()), strict=True)
        with _VIEWS_LOCK:
            _VIEWS.update({keys[name]: known[name] for name in thumbnails})
        return map(known.__getitem__, names)

    sides = library.remote.sides(material.shot_of)
    photos = {
        take.name: _at_size(take, sides.get(int(take.name))) for s in material.event.shots for take in s.takes
    }
    return Studio(photos, views_of, fonts_with())


def originals_for(library: Library, studio: Studio, names: Collection[str]) -> Originals:
    labels = {str(id): photo["name"] for id, photo in library.photos.described(list(map(int, names))).items()}
    return Originals(
        studio.photos, {name: (labels[name], original_reader(library, int(name))) for name in labels}
    )


def clips_for(story: Story) -> dict[str, Clip]:
    """The best first, by their names in a film. They are the stored ones, which the user could play."""
    clips = {}
    for row in sorted(clips_of(story), key=lambda row: -row["best_appeal"]):
        name, file = str(row["id"]), SourceFile(story.library.pictures.clip(row["id"]))
        whole = Stretch(0, row["best_end"] - row["best_start"], row["best_appeal"])
        clips[name] = Clip(name, file, whole, row["width"] / row["height"], clip_time(row))
    return clips


def _at_size(photo: Photo, side: int | None) -> Photo:
    """A linked account's photo was analysed from a preview, but is printed from its original."""
    if not side:
        return photo
    features, scale = photo.features, side / max(photo.features.width, photo.features.height)
    return replace(
        photo,
        features=replace(
            features, width=round(features.width * scale), height=round(features.height * scale)
        ),
    )


def _view(models: ModelFiles, thumbnail: bytes) -> View:
    with open_picture(thumbnail) as image:
        return view_of(np.asarray(decode(image)), _finder(models.face_finder))
