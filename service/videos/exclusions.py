"""Applying the exclusion of people to clips.

The encodings are compared on every read, so an exclusion, a merge or a correction takes effect at once.
"""

from collections.abc import Collection, Sequence

from photoplay.analysis.faces.people import SAME_PERSON
from photoplay.service.library.grouping import vectors
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

# Between a face in any sampled frame and the mean of a face group. It is lower than for grouping photos,
# since frames are small and blurred, and a miss costs more than a false match.
MIN_SIMILARITY = SAME_PERSON - 0.01


def get_video(library: Library, video_id: int) -> Row:
    """Return the video's row, with all exclusions applied. Raises `NotFound`."""
    return apply_person_exclusions(library, [library.videos.described(video_id)])[0]


def list_videos(library: Library, video_ids: Collection[int]) -> list[Row]:
    """Return the rows of those `video_ids` that exist, in time order, with all exclusions applied."""
    return apply_person_exclusions(library, library.videos.among(video_ids))


def apply_person_exclusions(library: Library, videos: Sequence[Row]) -> list[Row]:
    """Return the `videos` rows with `barred` also set where the clip shows an excluded person.

    The added `unsearched` is true while a person is excluded and the clip's face search is outstanding.
    Such a clip must not be shown, but it stays in its stories.
    """
    if not videos:
        return []
    excluded_ids = {person["id"] for person in library.people.with_wishes() if person["show"] == "never"}
    face_groups = library.face_groups.all() if excluded_ids else []
    excluded_means = vectors(mean for _, person_id, mean in face_groups if person_id in excluded_ids)

    def apply_to_video(video: Row) -> Row:
        similarities = vectors([video["face_encodings"] or b""]) @ excluded_means.T
        return video | {
            "barred": bool(video["barred"] or (similarities >= MIN_SIMILARITY).any()),
            "unsearched": bool(excluded_ids and video["record"] and video["face_encodings"] is None),
        }

    return list(map(apply_to_video, videos))
