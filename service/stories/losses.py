"""What stories would lose through a deletion, so that the user can be told beforehand."""

from photoplay.service.stories.drafting import open_story
from photoplay.service.stories.views import story_summary
from photoplay.service.text import counted
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

MAX_NAMED_STORIES = 5


def list_story_losses(
    library: Library, album: int | None = None, link: int | None = None, photo: int | None = None
) -> list[Row]:
    """Return the stories that lose content if `album`, linked account `link` or `photo` is deleted."""
    album_ids = [library.albums.get(album)["id"]] if album else []
    if link:
        album_ids += library.links.list_synced_album_ids(library.links.get(link)["id"])
    photo_ids = [library.photos.get(photo)["id"]] if photo else []
    return [
        story_summary(open_story(library, row["id"])) | row
        for row in library.stories.count_losses(album_ids, photo_ids)
    ]


def describe_story_losses(
    library: Library, album: int | None = None, link: int | None = None, photo: int | None = None
) -> str:
    """Return `list_story_losses` as sentences to append to a confirmation, each with a leading space."""
    losses = list_story_losses(library, album, link, photo)
    sentences = [_describe_loss(loss) for loss in losses[:MAX_NAMED_STORIES]]
    if (other_count := len(losses) - MAX_NAMED_STORIES) > 0:
        sentences.append(f"Other stories that lose photos or clips: {other_count}.")
    return "".join(f" {sentence}" for sentence in sentences)


def _describe_loss(loss: Row) -> str:
    parts = []
    if loss["lost_photo_count"]:
        parts.append(f"{loss['lost_photo_count']} of its {counted(loss['length'], 'photo')}")
    if loss["lost_clip_count"]:
        parts.append(counted(loss["lost_clip_count"], "clip"))
    title = loss["title"] or loss["suggested_title"] or loss["shown_title"]
    sentence = f"The story “{title}” loses {' and '.join(parts)}"
    if loss["state"] not in ("approved", "published"):
        return f"{sentence}."
    return f"{sentence}, and its approval{', which pauses its link' if loss['link'] else ''}."
