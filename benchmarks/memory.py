"""Peak memory of the service and its workers: python -m benchmarks.memory DATA WORK [SCENARIO]...

The large images and an analysed library are kept in WORK. Each scenario gets a new server on a copy of that
library. The process tree's RSS is summed every 50 ms, which counts shared libraries once for each process.
"""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import psutil
import requests
from PIL import Image

from benchmarks.server import serving
from photoplay.service import accounts
from photoplay.storage.library import Site
from training.common import data_argument

LARGE_SIZE = (12_000, 8_400)
LARGE_COUNT = 6
FILM_COUNT, FILM_SECONDS = 4, 12
SAMPLE_SECONDS, POLL_SECONDS = 0.05, 1
LARGE_ALBUM = LARGE_STORY = 1
ORDINARY_STORIES = range(2, 2 + FILM_COUNT)


class Client:
    def __init__(self, address: str, token: str, work_directory: Path) -> None:
        self._address, self._headers = address, {"Authorization": f"Bearer {token}"}
        self.work_directory = work_directory

    def call(self, method: str, path: str, **options: Any) -> Any:
        url = f"{self._address}/api/v1{path}"
        response = requests.request(method, url, headers=self._headers, **options)
        response.raise_for_status()
        return response.json() if "json" in response.headers["Content-Type"] else None

    def import_files(self, directory_name: str) -> int:
        """Upload a subdirectory of WORK, wait for its analysis, and return the new album's id."""
        album_id: int = self.call("POST", "/albums", json={"name": directory_name})["id"]
        for file in sorted((self.work_directory / directory_name).iterdir()):
            self.call("POST", f"/albums/{album_id}/photos", files={"files": (file.name, file.read_bytes())})
        while not self._is_analysed():
            time.sleep(POLL_SECONDS)
        if failed := self.call("GET", f"/photos?album={album_id}&failed=true")["items"]:
            raise click.ClickException(f"Analysis failed: {[photo['error'] for photo in failed]}")
        return album_id

    def _is_analysed(self) -> bool:
        progress = self.call("GET", "/progress")
        return not progress["waiting"] and not progress["grouping"]

    def get_for_photos(self, photo_ids: Sequence[int], suffix: str) -> None:
        run_concurrently(*(partial(self.call, "GET", f"/photos/{id}/{suffix}") for id in photo_ids))

    def render_film(self, story_id: int) -> None:
        path = f"/stories/{story_id}/slideshow"
        self.call("POST", path, json={"seconds": FILM_SECONDS})
        wait_for_render(lambda: self.call("GET", path))

    def render_book(self, story_id: int) -> None:
        path = f"/stories/{story_id}/book"
        self.call("POST", path, json={"afresh": False})
        self.call("POST", f"{path}/pdf")
        wait_for_render(lambda: self.call("GET", path)["pdf"])


def wait_for_render(get_status: Callable[[], Any]) -> None:
    while (status := get_status())["state"] == "working":
        time.sleep(POLL_SECONDS)
    if status["state"] != "done":
        raise click.ClickException(f"A render failed: {status}")


def run_concurrently(*functions: Callable[[], object]) -> None:
    with ThreadPoolExecutor(len(functions)) as executor:
        for future in [executor.submit(function) for function in functions]:
            future.result()


def render_films(client: Client) -> None:
    run_concurrently(*(partial(client.render_film, story_id) for story_id in ORDINARY_STORIES))


def download_zip(client: Client) -> None:
    client.call("GET", f"/stories/{LARGE_STORY}/download")


def run_mixed_load(client: Client) -> None:
    names = ("previews", "films", "import-large", "import")
    run_concurrently(partial(download_zip, client), *(partial(SCENARIOS[name], client) for name in names))


LARGE_PHOTOS = range(1, LARGE_COUNT + 1)
SCENARIOS: dict[str, Callable[[Client], object]] = {
    "same-preview": lambda client: client.get_for_photos([1] * LARGE_COUNT, "preview"),
    "previews": lambda client: client.get_for_photos(LARGE_PHOTOS, "preview"),
    "explanations": lambda client: client.get_for_photos(LARGE_PHOTOS, "why/appeal"),
    "originals": lambda client: client.get_for_photos([*LARGE_PHOTOS, *LARGE_PHOTOS], "original"),
    "zips": lambda client: run_concurrently(*[partial(download_zip, client)] * 2),
    "book": lambda client: client.render_book(LARGE_STORY),
    "film": lambda client: client.render_film(ORDINARY_STORIES[0]),
    "films": render_films,
    "import": lambda client: client.import_files("new-ordinary"),
    "import-large": lambda client: client.import_files("new-large"),
    "mixed": run_mixed_load,
}


def write_images(data_directory: Path, work_directory: Path) -> None:
    """Enlarge photos of the albums: to 100 megapixels for the large sets, and to 8 for the ordinary ones."""
    sources = iter(sorted(data_directory.glob("albums/theme-park/*")))
    sets = {"large": ["png"] * LARGE_COUNT, "new-large": ["png", "png", "tif", "tif"]}
    sets |= {f"ordinary-{story_id}": ["jpg"] * 6 for story_id in ORDINARY_STORIES}
    for name, suffixes in (sets | {"new-ordinary": ["jpg"] * 20}).items():
        (directory := work_directory / name).mkdir(parents=True, exist_ok=True)
        for index, suffix in enumerate(suffixes):
            image = Image.open(next(sources)).convert("RGB")
            image = image.resize((3264, 2448) if suffix == "jpg" else LARGE_SIZE, Image.Resampling.BILINEAR)
            options = {"png": {"compress_level": 1}, "tif": {"compression": "jpeg"}, "jpg": {"quality": 92}}
            image.save(directory / f"{index}.{suffix}", **options[suffix])


@contextmanager
def start_server(home: Path, work_directory: Path) -> Iterator[tuple[Client, psutil.Process]]:
    with closing(Site(home, prepare=True)) as site:
        if not site.users.all():
            site.users.create(name="ada", login="ada", password_hash="", is_owner=True)
        token = accounts.issue(site.library(1).tokens, "api")["secret"]
    with serving(home) as (address, server):
        yield Client(address, token, work_directory), psutil.Process(server.pid)


def prepare_library(work_directory: Path) -> None:
    with start_server(home := work_directory / "partial-home", work_directory) as (client, _):
        for name in ("large", *(f"ordinary-{story_id}" for story_id in ORDINARY_STORIES)):
            story = client.call("POST", "/stories", json={"album": client.import_files(name)})
            client.call("POST", f"/stories/{story['id']}/approve", json={"revision": story["revision"]})
    home.rename(work_directory / "home")


def measure_rss(server: psutil.Process) -> list[int]:
    """Return the RSS in bytes of `server` and of each of its descendants."""
    sizes = []
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            sizes.append(process.memory_info().rss)
    return sizes


def measure_scenario(name: str, work_directory: Path) -> str:
    with TemporaryDirectory(dir=work_directory) as home, ThreadPoolExecutor(1) as executor:
        shutil.copytree(work_directory / "home", home, dirs_exist_ok=True)
        with start_server(Path(home), work_directory) as (client, server):
            start_time, peak = time.perf_counter(), [0]
            future = executor.submit(SCENARIOS[name], client)
            while not future.done():
                peak = max(peak, measure_rss(server), key=sum)
                time.sleep(SAMPLE_SECONDS)
            future.result()
            seconds, final_bytes = time.perf_counter() - start_time, measure_rss(server)[0]
    return f"{name:14}{sum(peak) / 1e6:8.0f}{peak[0] / 1e6:12.0f}{final_bytes / 1e6:15.0f}{seconds:9.1f}"


@click.command()
@data_argument
@click.argument("work", type=click.Path(path_type=Path))
@click.argument("scenarios", nargs=-1, type=click.Choice(list(SCENARIOS)))
def main(data: Path, work: Path, scenarios: tuple[str, ...]) -> None:
    if not (work / "home").exists():
        shutil.rmtree(work / "partial-home", ignore_errors=True)
        write_images(data, work)
        prepare_library(work)
    click.echo(f"{'RSS in MB':14}{'peak':>8}{'server':>12}{'server after':>15}{'seconds':>9}")
    for name in scenarios or SCENARIOS:
        click.echo(measure_scenario(name, work))


if __name__ == "__main__":
    main()
