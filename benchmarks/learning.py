"""The edits that simulated users of fixed, hidden taste need per story: python -m benchmarks.learning

Each dislikes two friends and two subjects, and wants a certain share of people photos. They move the slider
if the share is off by more than one photo, swap or remove what they dislike, and approve.
"""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.made_up import DAY, SUBJECTS, Photographer
from photoplay.service.stories import approval, editing
from photoplay.service.stories.drafting import LENGTH, new_story, people_share
from photoplay.service.stories.material import Source
from photoplay.storage.library import Library, Site
from tests.made import stock

USERS = 12
STORIES = 10


def edits_per_story(library: Library, seed: int, remembers: bool) -> list[int]:
    photographer = Photographer(random := np.random.default_rng(seed))
    unloved = {f"friend {n}" for n in random.choice(range(1, 7), 2, replace=False)}
    dull, share = set(random.choice(SUBJECTS, 2, replace=False)), random.uniform(0.2, 0.9)

    def dislikes(photo: int) -> bool:
        subject, people = photographer.truth[library.photos.get(photo)["name"]]
        return subject in dull or bool(people & unloved)

    counts = []
    for week in range(STORIES):
        album, _ = stock(library, photographer.shoot(week * 7 * DAY, 200))
        story = new_story(library, Source(album=album))
        if abs(people_share(library, story.draft) - share) > 1.5 / LENGTH:
            story = editing.adjust(story, people_share=share)
        for photo in filter(dislikes, story.draft.photos):
            liked = (
                id for ids in editing.alternatives(story, photo).values() for id in ids if not dislikes(id)
            )
            story = (
                editing.swap(story, photo, new)
                if (new := next(liked, None))
                else editing.remove(story, photo)
            )
        counts.append(story.row["revision"] - 1)
        approval.approve(story)
        if not remembers:
            library.stories.delete(story.id)
    return counts


@click.command()
def main() -> None:
    for label, remembers in (("learning", True), ("each story deleted", False)):
        with TemporaryDirectory() as home, closing(Site(Path(home), prepare=True)) as site:
            users = [
                site.users.create(name="", login=n, password_hash="", is_owner=False) for n in range(USERS)
            ]
            counts = [edits_per_story(site.library(user), user, remembers) for user in users]
        click.echo(f"{label}: " + " ".join(f"{mean:.1f}" for mean in np.mean(counts, axis=0)))


if __name__ == "__main__":
    main()
