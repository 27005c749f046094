"""Exclude each album's main people in turn: python -m benchmarks.exclusions HOME OUTPUT_DIRECTORY

HOME is a data directory whose albums are analysed; it is copied, not changed. For each album and person,
this prints the story's length before and after the exclusion, and writes a contact sheet of the person's
portrait, the replacements and the retained photos. Leaks are counted by looking at the sheets.
"""

import io
import shutil
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from PIL import Image

from photoplay.service.export.contact_sheet import contact_sheet
from photoplay.service.library.people import change_person
from photoplay.service.stories.drafting import new_story, open_story
from photoplay.service.stories.material import Source
from photoplay.storage.library import Library, Site
from photoplay.storage.library.store import Row

PEOPLE_PER_ALBUM = 3
MIN_PHOTO_COUNT = 3


def measure_exclusion(library: Library, album: Row, person: Row, output_directory: Path) -> None:
    original = new_story(library, Source(album=album["id"]))
    change_person(library, person["id"], show="never")
    story = open_story(library, original.id)
    uncertain = story.uncertain_photos
    images = {"excluded": library.faces.portrait(person["portrait"])}
    for slot in sorted(story.draft.slots, key=lambda slot: slot.replaces is None):
        role = "replacement" if slot.replaces else "uncertain" if slot.photo in uncertain else "retained"
        images[f"{slot.photo} {role}"] = library.photos.thumbnail(slot.photo)
    title = f"{album['name']}, without person {person['id']}"
    thumbnails = [Image.open(io.BytesIO(jpeg)) for jpeg in images.values()]
    contact_sheet(title, thumbnails, list(images)).save(
        output_directory / f"{album['id']}-{person['id']}.png"
    )
    replacement_count = sum(slot.replaces is not None for slot in story.draft.slots)
    click.echo(
        f"{title}: {len(original.draft.slots)} photos, then {len(story.draft.slots)} "
        f"with {replacement_count} replacements"
    )
    change_person(library, person["id"], show="usual")
    library.stories.delete(story.id)


@click.command()
@click.argument("home", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("output_directory", type=click.Path(file_okay=False, path_type=Path))
def main(home: Path, output_directory: Path) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    with (
        TemporaryDirectory() as directory,
        closing(Site(shutil.copytree(home, Path(directory) / "home"), prepare=True)) as site,
    ):
        for library in (site.library(user["id"]) for user in site.users.all()):
            for album in library.albums.page(-1, 0):
                photo_ids = [photo["id"] for photo in library.photos.page(-1, 0, album=album["id"])]
                counts = Counter(face["person"] for face in library.faces.in_photos(photo_ids))
                people = [p for p in library.people.page(-1, 0) if counts[p["id"]] >= MIN_PHOTO_COUNT]
                for person in sorted(people, key=lambda person: -counts[person["id"]])[:PEOPLE_PER_ALBUM]:
                    measure_exclusion(library, album, person, output_directory)


if __name__ == "__main__":
    main()
