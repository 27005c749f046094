"""Stories with synthetic photos and clips, built without analysis."""

from dataclasses import replace

import msgspec
from made import THUMBNAIL, photo, stock

from photoplay.analysis.records import Metadata
from photoplay.analysis.video.records import DEFECTS, Stretch, Video


def replace_embedding(synthetic, embedding):
    look = replace(synthetic.features.look, embedding=embedding.astype("float16"))
    return replace(synthetic, features=replace(synthetic.features, look=look))


def make_photos(count, first_minute=0):
    """Return `count` unrelated photos without faces, 30 minutes apart."""
    return [photo(first_minute + 30 * index, appeal=0.4 + index * 7 % 10 / 30) for index in range(count)]


def create_album(user, photos):
    """Return the album's id and its photos' ids."""
    return stock(user.library, photos, thumbnail=THUMBNAIL)


def create_video(user, album):
    """Add an analysed video to `album`, and return its id."""
    features = {"actual-fps": 30, "mean-max-luminance": 128}
    factors = dict.fromkeys(("luminance", *DEFECTS), 1.0)
    record = Video(64, 48, 1, Metadata(), "", features, 0, factors, 0.5, Stretch(0, 1, 0.5))
    library, digest = user.library, f"video {len(user.library.videos.ids())}"
    video = library.videos.create(
        name="walk.mp4", digest=digest, pending=False, record=msgspec.json.encode(record).decode()
    )
    library.video_files.save(album, video=video, name="walk.mp4", digest=digest)
    return video


def publish_story(user, story):
    user.edit(story, "POST /approve")
    return user(f"POST /stories/{story['id']}/link")


def reload_story(user, story):
    return user(f"GET /stories/{story['id']}")


def get_photo_ids(story):
    return [pick["id"] for pick in story["photos"]]
