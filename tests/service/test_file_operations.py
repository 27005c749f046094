"""Random sequences of file operations, scans and restarts lose nothing that the user stored or decided."""

import os
import random
from itertools import count

import pytest
from watched_library import DELETED_IMAGE, IMAGE_COUNT, UPLOADED_IMAGE, WatchedLibrary, add_tag, encode_image

from photoplay.service.background import Background
from photoplay.service.folders import Folders
from photoplay.service.settings import Settings
from photoplay.service.web import create_app

SEED_COUNT = int(os.environ.get("FILE_OPERATION_SEEDS", 6))
STEP_COUNT = 50


class FileOperations:
    """The model: each image's latest content, and its path unless it is absent."""

    def __init__(self, watched, seed):
        self.watched, self.random, self.numbers = watched, random.Random(seed), count()
        self.contents = {index: encode_image(index) for index in range(IMAGE_COUNT - 1)}
        self.paths = {index: watched.get_path(index) for index in self.contents}
        self.truncated = set()

    def run_step(self):
        operations = [getattr(self, name) for name in dir(self) if name.startswith("apply_")]
        self.random.choice(operations)(self.random.choice(list(self.contents)))

    def write_file(self, index):
        """Create the file of an absent image at a new path, or overwrite the present one."""
        directory = self.random.choice(self.watched.directories) / self.random.choice(["", "day"])
        directory.mkdir(exist_ok=True)
        path = self.paths.setdefault(index, directory / f"IMG_{next(self.numbers)}.jpg")
        path.write_bytes(self.contents[index])
        self.truncated.discard(index)

    def apply_restore(self, index):
        self.write_file(index)

    def apply_retag(self, index):
        self.contents[index] = add_tag(self.contents[index], f"tag {next(self.numbers)}")
        self.write_file(index)

    def apply_restore_of_first_version(self, index):
        self.contents[index] = encode_image(index)
        self.write_file(index)

    def apply_removal(self, index):
        if path := self.paths.pop(index, None):
            path.unlink()

    def apply_move(self, index):
        self.apply_removal(index)
        self.write_file(index)

    def apply_swap_of_names(self, index):
        other = self.random.choice(list(self.contents))
        if index in self.paths and other in self.paths:
            self.paths[index], self.paths[other] = self.paths[other], self.paths[index]
            self.write_file(index)
            self.write_file(other)

    def apply_partial_write(self, index):
        self.write_file(index)
        self.paths[index].write_bytes(
            self.contents[index][: self.random.randrange(len(self.contents[index]) // 2)]
        )
        self.truncated.add(index)

    def apply_directory_rename(self, index):
        directories, album = self.watched.directories, index % 2
        old, new = directories[album], directories[album].with_name(f"renamed {next(self.numbers)}")
        directories[album] = old.rename(new)
        for image, path in self.paths.items():
            if path.is_relative_to(old):
                self.paths[image] = new / path.relative_to(old)
        if self.random.random() < 0.5:
            self.watched.scan(album + 1)
        self.watched.user(f"PATCH /albums/{album + 1}", folder=str(new))

    def apply_scan_of_first_album(self, _index):
        self.watched.scan(1)

    def apply_scan_of_second_album(self, _index):
        self.watched.scan(2)

    def apply_analysis(self, _index):
        self.watched.analyse()

    def apply_restart(self, _index):
        user = self.watched.user
        home, environment = user.library.site.home, user.client.environ_base
        Background(home, user.models, Settings()).recover()
        user.client = create_app(Folders(home, user.models.folder)).test_client()
        user.client.environ_base = environment

    def apply_settling(self, _index):
        """Each whole file is then the original of the photo that its image had at the start."""
        watched = self.watched
        watched.settle()
        watched.settle()  # a file that changed between its scan and its analysis
        for index in self.paths.keys() - self.truncated - {DELETED_IMAGE}:
            assert watched.user(f"GET /photos/{watched.ids[index]}/original") == self.contents[index]
        assert {item["id"] for item in watched.user.items("/photos") if item["kind"]} <= set(
            watched.ids.values()
        )


@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_file_operations_lose_nothing(ada, tmp_path, seed):
    watched = WatchedLibrary(ada, tmp_path / "photos")
    operations = FileOperations(watched, seed)
    for _ in range(STEP_COUNT):
        operations.run_step()
        assert watched.get_decisions() == watched.decisions
        assert ada(f"GET /photos/{watched.ids[UPLOADED_IMAGE]}/original") == encode_image(UPLOADED_IMAGE)
    for index in operations.contents:
        operations.write_file(index)
    operations.apply_settling(0)
    watched.check_unchanged()
