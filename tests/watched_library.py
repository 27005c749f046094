"""A library over two watched directories, with an approved story and one of each user decision."""

import io
from dataclasses import replace
from threading import Event

import numpy as np
from furniture import picture
from made import file_bytes, photo
from PIL import Image

from photoplay.analysis.encoding import encode_features
from photoplay.analysis.picture.decode import UnreadablePicture, open_picture
from photoplay.analysis.picture.thumbnails import thumbnail_of
from photoplay.analysis.picture.views import views_of
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.service.analysing.worker import Analysed, read_exactly
from photoplay.service.library.analysing import analyse_waiting
from photoplay.service.library.watching import scan

IMAGE_COUNT = 10
PEOPLE = {0: "ann", 1: "ann", 2: "ben", 3: "ben"}  # by image index
EXCLUDED_IMAGE, DELETED_IMAGE, UPLOADED_IMAGE = 4, 5, 9
IMAGES = [picture(f"image {index}") for index in range(IMAGE_COUNT + 1)]  # the last is not in the library
FEATURES = [photo(90 * index, *filter(None, [PEOPLE.get(index)])).features for index in range(len(IMAGES))]


def encode_image(index, kind="JPEG", **options):
    return file_bytes(IMAGES[index], kind=kind, **options)


def add_tag(jpeg, tag="party"):
    """Insert a comment segment, which leaves the image data as it is."""
    return jpeg[:2] + b"\xff\xfe" + (len(tag) + 2).to_bytes(2) + tag.encode() + jpeg[2:]


class DecodingPool:
    """Decodes each file as a worker does. Its features are made up, by the image that it resembles."""

    def run(self, jobs, _on_tick=None):
        for job in jobs:
            try:
                yield job, self._analyse(read_exactly(job.file, job.digest))
            except UnreadableFile as error:
                yield job, error
            except UnreadablePicture as error:
                yield job, str(error)

    def _analyse(self, data):
        with open_picture(data) as image:
            views = views_of(image)
        colour = views.small.mean(axis=(0, 1))
        index = np.argmin([np.abs(np.mean(image, axis=(0, 1)) - colour).sum() for image in IMAGES])
        height, width = views.small.shape[:2]
        features, thumbnail = replace(FEATURES[index], width=width, height=height), thumbnail_of(views)
        return Analysed(encode_features(features), thumbnail, {0: thumbnail})


class WatchedLibrary:
    """Album 1 watches `directories[0]`, which starts with all but one image. Album 2 watches the other."""

    def __init__(self, user, root):
        self.user, self.directories = user, [root / "first", root / "second"]
        user.workers = DecodingPool()
        for directory in self.directories:
            directory.mkdir(parents=True)
        for index in range(IMAGE_COUNT - 1):
            self.get_path(index).write_bytes(encode_image(index))
        user("POST /allowed-folders", path=str(root), user=user.library.user)
        for directory in self.directories:
            user("POST /albums", folder=str(directory))
        self.upload_album, _ = user.upload({f"{UPLOADED_IMAGE}.jpg": encode_image(UPLOADED_IMAGE)})
        self.settle()
        self.ids = {int(item["name"][:-4]): item["id"] for item in user.items("/photos")}

        self.ann, self.ben = (
            user(f"GET /photos/{self.ids[index]}")["faces"][0]["person"] for index in (0, 2)
        )
        user(f"PATCH /people/{self.ann}", name="Ann")
        user(f"PATCH /people/{self.ben}", name="Ben", show="never")
        user(f"PATCH /photos/{self.ids[EXCLUDED_IMAGE]}", hidden=True)
        user(f"DELETE /photos/{self.ids.pop(DELETED_IMAGE)}")
        story = user.edit(user("POST /stories", album=1), "POST /photos", photo=self.ids[UPLOADED_IMAGE])
        for pick in story["photos"]:
            story = user.edit(story, f"PATCH /photos/{pick['id']}", caption=f"Caption {pick['id']}")
        user.edit(story, "POST /approve")
        self.link = user("POST /stories/1/link")["link"]
        self.decisions = self.get_decisions()

    def get_path(self, index):
        return self.directories[0] / f"{index}.jpg"

    def scan(self, album):
        scan(self.user.library, self.user.library.albums.get(album), Event())

    def analyse(self):
        analyse_waiting(self.user.library.site, self.user.workers, self.user.models, Event())

    def settle(self):
        self.scan(1)
        self.scan(2)
        self.analyse()

    def get_listed_ids(self, query=""):
        return sorted(item["id"] for item in self.user.items(f"/photos?{query}"))

    def get_shared_images(self):
        """Return the content of each photo that the share link serves."""
        visitor = self.user.client.application.test_client()
        responses = [visitor.get(f"{self.link}/{number}.jpg") for number in range(1, IMAGE_COUNT)]
        return [
            Image.open(io.BytesIO(response.data)) for response in responses if response.status_code == 200
        ]

    def get_decisions(self):
        """Return all that the user has written, approved, named and excluded."""
        story = self.user("GET /stories/1")
        photos = {id: self.user(f"GET /photos/{id}") for id in self.ids.values()}
        people = [self.user(f"GET /people/{id}") for id in (self.ann, self.ben)]
        return {
            "story": [story[key] for key in ("state", "link", "cover")],
            "captions": [(pick["id"], pick["caption"]) for pick in story["photos"]],
            "people": [(person["name"], person["show"]) for person in people],
            "faces": {id: [face["person"] for face in item["faces"]] for id, item in photos.items()},
            "exclusions": {id: (item["hidden"], item["barred"]) for id, item in photos.items()},
        }

    def check_unchanged(self):
        assert self.get_decisions() == self.decisions
        assert self.get_listed_ids() == sorted(self.ids.values())
        assert self.get_listed_ids("missing=true") == []
        assert len(self.get_shared_images()) == len(self.decisions["captions"])
