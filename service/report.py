"""A story as the plain data of `story --json`."""

from typing import Any

from photoplay.analysis.selection.taste import characters_of
from photoplay.service.album import Album
from photoplay.service.storytelling import Telling


def story_report(telling: Telling) -> dict[str, Any]:
    album, event, story = telling.album, telling.album.event, telling.story
    return {
        "title": telling.title,
        "photos": [
            {
                "path": pick.photo.name,
                "taken_at": pick.photo.metadata.taken_at,
                "caption": pick.photo.metadata.caption,
                "act": pick.act,
                "scene": pick.shot.scene,
                "shot": pick.shot.number,
                "people": list(event.cast[pick.photo]),
                "reason": pick.reason,
                "alternatives": [photo.name for photo in pick.alternatives],
            }
            for pick in story.picks
        ],
        "face_ratio": {
            "collection": rounded(event.collection.face_ratio),
            "context": rounded(event.context.face_ratio),
            "target": rounded(album.taste.face_ratio),
            "story": rounded(story.census.face_ratio),
        },
        "characters": [
            {
                "id": person,
                "in_collection": event.collection.appearances[person],
                "in_context": event.context.appearances[person],
                "in_story": story.census.appearances[person],
            }
            for person in characters_of(event)
        ],
        "skipped": skipped_in(album),
        "cameras": album.cameras,
        "notes": telling.notes,
    }


def skipped_in(album: Album) -> list[dict[str, str]]:
    return [{"path": file.path, "reason": reason} for file, reason in album.skipped.items()]


def rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 4)
