"""The settings page."""

from flask import Blueprint, g, render_template

from photoplay.service.care import quarantine
from photoplay.service.care.suspensions import list_suspensions
from photoplay.service.library.directories import allowed_folders
from photoplay.service.web.context import library, site

routes = Blueprint("settings", __name__)


@routes.get("/settings")
def settings() -> str:
    mine = library()
    return render_template(
        "settings.html",
        vetoed=[person for person in mine.people.with_wishes() if person["show"] == "never"],
        hidden_albums=mine.albums.hidden(),
        hides_photos=bool(mine.photos.page(1, 0, hidden=True)),
        periods=mine.periods.all(),
        tokens=mine.tokens.of_kind("api", "metrics"),
        invitations=mine.tokens.of_kind("invitation"),
        users=site().users.all() if g.user["is_owner"] else [],
        folders=allowed_folders(mine),
        quarantine_groups=quarantine.describe_groups(site(), mine.user),
        suspensions=list_suspensions(mine),
    )


@routes.app_template_global()
def get_notices() -> dict[str, int]:
    """Return the counts of what awaits the user's decision in the settings, for notices.html."""
    return {
        "quarantined_count": sum(len(group.files) for group in quarantine.list_groups(site(), g.user["id"])),
        "suspended_count": len(library().suspensions.list_ids()),
    }
