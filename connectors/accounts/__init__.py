"""The services whose accounts can be linked."""

from typing import Any

import msgspec

from photoplay.connectors.accounts.bluesky import Bluesky
from photoplay.connectors.accounts.dropbox import Dropbox
from photoplay.connectors.accounts.facebook import Facebook, FacebookPage
from photoplay.connectors.accounts.flickr import Flickr
from photoplay.connectors.accounts.google_photos import GooglePhotos
from photoplay.connectors.accounts.immich import Immich
from photoplay.connectors.accounts.instagram import Instagram
from photoplay.connectors.accounts.mastodon import Mastodon
from photoplay.connectors.accounts.nextcloud import Nextcloud
from photoplay.connectors.accounts.protocols import Account, abilities_of
from photoplay.connectors.accounts.telegram import Telegram
from photoplay.connectors.accounts.webdav import WebDav

SERVICES: dict[str, type[Account]] = {
    service.NAME: service
    for service in (
        *(Telegram, Facebook, FacebookPage, Instagram, Flickr, Dropbox, GooglePhotos),
        *(Mastodon, Bluesky, Immich, Nextcloud, WebDav),
    )
}
APPS = {service.APP.name: service for service in SERVICES.values() if service.APP}  # who speaks for each


def catalogue() -> list[dict[str, Any]]:
    return [
        {"name": s.NAME, "title": s.TITLE, "sign_in": s.SIGN_IN, "advice": s.ADVICE, "can": abilities_of(s)}
        | {"tested_against": s.TESTED, "app": s.APP and s.APP.name}
        | msgspec.to_builtins({"limits": s.LIMITS, "visibilities": s.VISIBILITIES, "fields": s.FIELDS})
        for s in SERVICES.values()
    ]
