"""Keeping what would only grow within bounds."""

from contextlib import suppress

from photoplay.storage.library import Site

PREVIEW_BYTES = 2 * 2**30


def tidy(site: Site, preview_bytes: int = PREVIEW_BYTES) -> None:
    site.upkeep.drop_expired_tokens()
    site.link_requests.drop_expired()
    _trim_previews(site, preview_bytes)


def _trim_previews(site: Site, room: int) -> None:
    """The longest unseen go. A story keeps its own, which show it while its originals are out of reach."""
    previews = []
    for library in site.libraries():
        for file in library.pictures.previews() - library.handy_files():
            with suppress(FileNotFoundError):
                status = file.stat()
                previews.append((max(status.st_atime, status.st_mtime), status.st_size, file))
    for _, size, file in sorted(previews, reverse=True):
        if (room := room - size) < 0:
            file.unlink(missing_ok=True)
