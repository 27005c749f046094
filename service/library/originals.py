"""Reading a photo's file, here or at a linked account, and the large preview made from it."""

from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

from photoplay.analysis.memory import decode_scope
from photoplay.analysis.picture.decode import UnreadablePicture
from photoplay.analysis.picture.thumbnails import is_thumbnail_of
from photoplay.connectors.accounts.records import decode_photo
from photoplay.connectors.errors import ServiceError
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing.worker import read_exactly
from photoplay.service.errors import Problem
from photoplay.service.export.pictures import preview_of
from photoplay.service.links.connection import account_of
from photoplay.service.single_flight import single_flight
from photoplay.storage.library import Library


def file_of(library: Library, photo: int) -> SourceFile:
    """The first copy on this machine that is within reach."""
    paths = library.files.paths_of(photo)
    copies = (SourceFile.at(path) if path else SourceFile(library.pictures.original(photo)) for path in paths)
    return next((copy for copy in copies if copy.file.exists()), SourceFile(library.pictures.fetched(photo)))


def original_reader(library: Library, id: int, smaller: bool = False) -> Callable[[], bytes]:
    """For any thread. It raises `UnreadableFile` rather than give another picture than the one analysed."""
    if library.photos.get(id)["missing"]:
        return _raise_missing
    identities = library.photos.identities
    if not identities.has_listed_file(id):
        id = identities.find_twin(id) or id
    photo, file, remotes = library.photos.get(id), file_of(library, id), library.remote.of_photo(id)
    if not remotes or file.file != library.pictures.fetched(id):
        return partial(read_exactly, file, photo["digest"])
    link, thumbnail = library.links.get(remotes[0]["link"]), photo["kind"] and library.photos.thumbnail(id)
    connect = account_of(library, link)

    def read() -> bytes:
        try:
            with closing(connect()) as account:
                data = account.fetch(decode_photo(remotes[0]["remote"]), original=not smaller)
            if thumbnail and not is_thumbnail_of(thumbnail, data):
                raise UnreadableFile(f"it has changed at {link['name']}")
        except (ServiceError, UnreadablePicture) as error:
            raise UnreadableFile(str(error).rstrip(".")) from error
        return data

    return read


def _raise_missing() -> bytes:
    raise UnreadableFile("its file is missing")


def original(library: Library, id: int) -> bytes:
    try:
        return original_reader(library, id)()
    except UnreadableFile as error:
        raise Problem(f"Cannot read {library.photos.get(id)['name']}: {error}.") from error


@single_flight(lambda library, id: (library.site.home, library.user, id))
def preview(library: Library, id: int) -> bytes:
    """Made on first use. While the original is out of reach, the thumbnail stands in."""
    file = library.pictures.preview(library.photos.get(id)["id"])
    with suppress(FileNotFoundError):
        return file.read_bytes()
    thumbnail = library.photos.thumbnail(id)  # none until a worker has decoded the file safely
    remotes = library.remote.of_photo(id)
    if remotes and remotes[0]["failing"] and not library.files.paths_of(id):
        return thumbnail  # a page must not wait for a server that is down
    try:
        with decode_scope():
            jpeg = preview_of(original_reader(library, id, smaller=True)())
    except UnreadableFile, UnreadablePicture:
        if remotes:
            library.albums.change(remotes[0]["album"], next_scan=0)  # to find out whether it is
        return thumbnail
    with suppress(OSError), library.pictures.staged(jpeg) as staged, library.writing():  # a full disk
        library.photos.get(id)  # it may have been deleted meanwhile
        staged.replace(file)
    return jpeg
