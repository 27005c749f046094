"""Listing what a restore has suspended until its user confirms it."""

from photoplay.service.stories.approval import showing
from photoplay.service.stories.drafting import open_story
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

TOKEN_LABELS = {"api": "API token", "metrics": "Metrics token", "invitation": "Invitation"}


def list_suspensions(library: Library) -> list[Row]:
    """Return the `kind`, `id` and `description` of each."""
    return [
        row | {"description": _describe_suspension(library, row)} for row in library.suspensions.list_ids()
    ]


def _describe_suspension(library: Library, suspension: Row) -> str:
    id = suspension["id"]
    match suspension["kind"]:
        case "token":
            token = library.tokens.get(id)
            return f"{TOKEN_LABELS[token['kind']]}: {token['name'] or token['created_at'][:10]}"
        case "share_link":
            return f"Share link: {showing(open_story(library, id)).title}"
        case "hook":
            return f"Incoming webhook: {library.hooks.get(id)['name']}"
        case _:
            target = library.targets.get(id)
            label = "Outgoing webhook" if target["kind"] == "webhook" else "Notifications"
            return f"{label}: {target['label']}"
