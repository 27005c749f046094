"""Backing up, restoring, exporting and checking a library of uploads: python -m benchmarks.care DATA

The uploads are copies of the full-size photos, each made different by its last bytes. They are not analysed.
"""

import shutil
import subprocess
import time
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.command import PHOTOPLAY, environment
from photoplay.service.library.uploads import store_picture
from photoplay.storage.library import Site


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--photos", default=500, show_default=True)
def main(data: Path, photos: int) -> None:
    originals = [file.read_bytes() for file in sorted((data / "full-size").iterdir())]
    with TemporaryDirectory() as scratch:
        home, restored, backup, export = (Path(scratch, name) for name in ("a", "b", "backup.zip", "export"))
        with closing(Site(home, prepare=True)) as site:
            library = site.library(site.users.create(name="a", login="a", password_hash="", is_owner=True))
            album = library.albums.create(name="Album")
            for number, content in enumerate(islice(cycle(originals), photos)):
                store_picture(library, album, f"{number}.jpg", content + number.to_bytes(4))
        start = time.perf_counter()
        shutil.copytree(home, Path(scratch, "copy"))
        print(f"a plain copy, not synced: {time.perf_counter() - start:.1f} s")
        for folder, *command in (
            (home, "backup", backup),
            (restored, "restore", backup),
            (home, "export-user", "a", "--out", export),
            (home, "doctor"),
        ):
            start = time.perf_counter()
            subprocess.run([PHOTOPLAY, *command], env=environment(folder), check=True, capture_output=True)
            print(f"{command[0]}: {time.perf_counter() - start:.1f} s")
        print(f"{photos} photos, {backup.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
