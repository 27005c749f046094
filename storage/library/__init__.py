"""What the service keeps: one database, and a folder of pictures for each user."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from sqlite_utils import Database

from photoplay.storage.access import is_suspended
from photoplay.storage.database import LIBRARY, connect, look_into, open_database
from photoplay.storage.disk import compute_file_hash
from photoplay.storage.library.accounts import AllowedFolders, Tokens, Users
from photoplay.storage.library.agenda import Agenda
from photoplay.storage.library.albums import Albums, Files
from photoplay.storage.library.automation import Arrivals, Hooks, Outbox, Preferences, Targets
from photoplay.storage.library.belongings import Belongings
from photoplay.storage.library.chats import PairedChats
from photoplay.storage.library.engine import require_search
from photoplay.storage.library.events import Events, Roll
from photoplay.storage.library.keepsakes import Books, Renders, StoredMusic
from photoplay.storage.library.key_record import KeyRecord
from photoplay.storage.library.links import Apps, LinkRequests, Links, OpenServers, Pickings, RemoteFiles
from photoplay.storage.library.origins import Origins, Shifts, StoredNotes
from photoplay.storage.library.people import FaceGroups, Faces, People
from photoplay.storage.library.photos import Periods, Photos, Queue
from photoplay.storage.library.pictures import UPLOAD_KINDS, StoredPictures, UploadKind
from photoplay.storage.library.posts import Posts
from photoplay.storage.library.quarantine import Quarantine
from photoplay.storage.library.reconciliation import reconcile_originals
from photoplay.storage.library.schema import migrations
from photoplay.storage.library.search import Search
from photoplay.storage.library.store import Row
from photoplay.storage.library.stored_uploads import Upload, UploadRepository
from photoplay.storage.library.stories import Lessons, Stories
from photoplay.storage.library.suspensions import SuspensionRepository
from photoplay.storage.library.upkeep import Upkeep
from photoplay.storage.library.videos import VideoFiles, Videos
from photoplay.storage.secret import Vault

DATABASE = LIBRARY


class Site:
    """Everyone's data, on one connection and so for one thread. `prepare` creates or upgrades it first."""

    def __init__(self, home: Path, prepare: bool = False, read_only: bool = False) -> None:
        self.home, file = home, home / DATABASE
        if prepare:
            require_search()
            self._database = open_database(file, migrations)
        else:
            self._database = look_into(file) if read_only else connect(file)
        self.upkeep = Upkeep(self._database)
        self.quarantine, self.key_record = Quarantine(home), KeyRecord(self._database, home)
        self.users = Users(self._database, self.quarantine)
        self.agenda, self.vault = Agenda(self._database), Vault(home)
        self.apps, self.chats = Apps(self._database), PairedChats(self._database)
        self.link_requests, self.videos = LinkRequests(self._database), Videos(self._database)
        if prepare:
            self.key_record.initialize()

    def library(self, user: int) -> Library:
        return Library(self, self._database, user)

    def libraries(self) -> list[Library]:
        return [self.library(user["id"]) for user in self.users.all()]

    def list_uploads(self) -> dict[Path, Upload]:
        """Return every user's uploads by path, in a library of any released format, even an empty one."""
        libraries = self.libraries() if self._database.table("users").exists() else []
        return {path: upload for library in libraries for path, upload in library.list_uploads().items()}

    def is_outdated(self) -> bool:
        return bool(migrations.pending(self._database))

    @contextmanager
    def as_if_upgraded(self) -> Iterator[None]:
        """To read an earlier format with today's queries, and leave it in that format."""
        self._database.execute("begin")
        try:
            migrations.apply(self._database)
            yield
        finally:
            self._database.conn.rollback()

    def setup_tokens(self) -> Tokens:
        return Tokens(self._database)

    def link_owner(self, link_hash: str) -> tuple[Library, int]:
        """The library that a share link leads into, and the story."""
        story = Stories(self._database).with_link(link_hash)
        return self.library(story["user"]), story["id"]

    def hook(self, id: int) -> Row | None:
        """None for a suspended hook too."""
        hook = Hooks(self._database).of_anyone(id)
        return None if hook and is_suspended(hook["secrets"]) else hook

    def sweep(self) -> None:
        """Quarantine the originals that have no row, and delete other such files. Nothing else may write."""
        reconcile_originals(self)
        for library in self.libraries():
            previews = set(map(library.pictures.preview, library.photos.ids()))
            library.pictures.sweep(keep=library.needed_files() | library.handy_files() | previews)
            for video in library.list_missing_clips():
                library.videos.change(video, pending=True)  # its analysis generates the clip

    def erase_deleted(self) -> None:
        """Deleted rows are overwritten in the database, but live on in its log until this empties it."""
        if not self._database.conn.in_transaction:
            self._database.execute("pragma wal_checkpoint(truncate)")

    def checkpoint_log(self) -> None:
        """Copy recent commits into the database file without waiting, so that a lost WAL loses few."""
        self._database.execute("pragma wal_checkpoint(passive)")

    def close(self) -> None:
        self._database.close()


class Library:
    """One user's data."""

    def __init__(self, site: Site, database: Database, user: int) -> None:
        self.site, self.user = site, user
        self.pictures = StoredPictures(site.home / "users" / str(user))
        self.tokens, self.allowed_folders = Tokens(database, user), AllowedFolders(database, user)
        self.albums, self.files = Albums(database, user), Files(database, user)
        self.photos, self.queue = Photos(database, user), Queue(database, user)
        self.periods, self.notes = Periods(database, user), StoredNotes(database, user)
        self.origins, self.shifts = Origins(database, user), Shifts(database, user)
        self.people, self.faces = People(database, user), Faces(database, user)
        self.face_groups = FaceGroups(database, user)
        self.events, self.roll = Events(database, user), Roll(database, user)
        self.stories, self.lessons = Stories(database, user), Lessons(database, user)
        self.links, self.link_requests = Links(database, user), LinkRequests(database, user)
        self.open_servers, self.remote = OpenServers(database, user), RemoteFiles(database, user)
        self.posts, self.preferences = Posts(database, user), Preferences(database, user)
        self.arrivals, self.hooks = Arrivals(database, user), Hooks(database, user)
        self.targets, self.outbox = Targets(database, user), Outbox(database, user)
        self.books, self.renders = Books(database, user), Renders(database, user)
        self.music = StoredMusic(database, user)
        self.chats, self.pickings = PairedChats(database, user), Pickings(database, user)
        self.search, self.videos = Search(database, user), Videos(database, user)
        self.video_files, self.belongings = VideoFiles(database, user), Belongings(database, user)
        self.suspensions = SuspensionRepository(database, user)
        self._upkeep, self._uploads = Upkeep(database, user), UploadRepository(database, user)

    def list_uploads(self) -> dict[Path, Upload]:
        """Return the row of each uploaded photo and video, by the path of its stored file."""
        return {
            self.pictures.get_upload_path(kind, upload.id): upload
            for kind in filter(self._uploads.has_table, UPLOAD_KINDS)
            for upload in self._uploads.get_uploads(
                kind, self.photos.uploaded() if kind == "photo" else self.videos.uploaded()
            )
        }

    def quarantine_mismatched(self, kind: UploadKind, ids: Collection[int]) -> None:
        """Quarantine the stored original of each of `ids` whose content differs from its row's digest.

        Call it before overwriting or deleting an original: the file may be the only copy of another upload.
        """
        for upload in self._uploads.get_uploads(kind, ids):
            file = self.pictures.get_upload_path(kind, upload.id)
            with suppress(FileNotFoundError):
                if not file.stat().st_size or compute_file_hash(file) == upload.digest:
                    continue
                with self.writing():  # `add_file` compares again, since an upload may have repaired it
                    quarantine = self.site.quarantine
                    owner = quarantine.get_directory_owner(self.user, self.site.users.get_owner(self.user))
                    if quarantine.add_file(file, kind, owner, upload.digest) and kind == "photo":
                        self.pictures.preview(upload.id).unlink(missing_ok=True)

    def quarantine_mismatched_in(self, album: int) -> None:
        for kind in UPLOAD_KINDS:
            self.quarantine_mismatched(kind, self._uploads.list_ids_in(kind, album))

    def list_missing_clips(self) -> list[int]:
        """Return the analysed videos whose clip or poster is not on the disk."""
        return [
            video
            for video in self._upkeep.videos_with_clips()
            if not (self.pictures.clip(video).exists() and self.pictures.poster(video).exists())
        ]

    def needed_files(self) -> set[Path]:
        """The stored files that must be there."""
        stored, clips = self.pictures, self._upkeep.videos_with_clips()
        return {*self.list_uploads(), *map(stored.clip, clips), *map(stored.poster, clips)}

    def handy_files(self) -> set[Path]:
        """Those that are worth keeping if they are there, but can mostly be made or fetched again."""
        stored = self.pictures
        return {
            *map(stored.fetched, self.queue.ids()),
            *map(stored.rendered, self.renders.finished()),
            *map(stored.preview, self._upkeep.photos_in_stories()),
        }

    def writing(self) -> AbstractContextManager[None]:
        return self.photos.writing()
