"""Messages to a person, by Apprise: https://github.com/caronc/apprise/wiki"""

import logging

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat
from apprise.attachment.memory import AttachMemory
from apprise.utils.parse import parse_qsd

from photoplay.connectors.errors import GiveUp, RetryLater
from photoplay.connectors.net.addresses import Reach, within
from photoplay.connectors.net.deadline import in_time

# Some of Apprise's other services and options use this machine itself: its desktop, its log, its files.
REMOTE_SERVICES = {
    *("mailto", "mailtos", "ntfy", "ntfys", "gotify", "gotifys", "matrix", "matrixs", "signal", "signals"),
    *("tgram", "discord", "pover"),
}
PLAIN_OPTIONS = {"to", "from", "name", "user", "pass", "smtp", "mode", "token", "auth", "priority", "topic"}
DEADLINE = 60  # seconds

logging.getLogger("apprise").propagate = False  # it quotes addresses, which hold passwords


def describe(url: str, reach: Reach) -> str:
    """The service's name. Raises `GiveUp` for an address that cannot be used."""
    return str(_service(url, reach).service_name)


def notify(url: str, reach: Reach, title: str, text: str, jpeg: bytes | None) -> None:
    service = _service(url, reach)
    picture = AttachMemory(jpeg, "story.jpg", "image/jpeg") if jpeg and service.attachment_support else None
    host = service.host or str(service.service_name)
    with within(reach, host), in_time(DEADLINE, host):
        if not Apprise(service).notify(text, title, body_format=NotifyFormat.TEXT, attach=picture):
            raise RetryLater(f"{service.service_name} did not take the message. Is its address right?")


def _service(url: str, reach: Reach) -> NotifyBase:
    if not reach.everything:
        if url.partition("://")[0].lower() not in REMOTE_SERVICES:
            raise GiveUp(f"Only the owner can use other services than {', '.join(sorted(REMOTE_SERVICES))}.")
        if others := parse_qsd(url.partition("?")[2])["qsd"].keys() - PLAIN_OPTIONS:
            raise GiveUp(f"Only the owner can use the option {min(others)}.")
    if not (service := Apprise.instantiate(url, AppriseAsset(app_id="Photoplay", app_desc="Photoplay"))):
        raise GiveUp(
            "That is not an Apprise address, such as ntfys://ntfy.sh/topic or mailtos://name:password@host."
        )
    return service
