"""What the environment can set for the service."""

import os
import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from photoplay.connectors.errors import GiveUp
from photoplay.connectors.net.addresses import endpoint_of
from photoplay.service.errors import Problem

TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")


@dataclass(frozen=True)
class Settings:
    url: str = ""  # at which users reach Photoplay
    quiet_seconds: float = 60  # without a new photo or a call, after which an upload is over
    poll_seconds: float = 600
    proxy: str = ""  # the one address whose forwarded headers are believed
    broker: str = field(default="", repr=False)  # the Valkey of the workers, with its password

    @classmethod
    def from_environment(cls) -> Settings:
        return cls(
            url=_url("PHOTOPLAY_URL"),
            quiet_seconds=_seconds("PHOTOPLAY_QUIET_SECONDS", cls.quiet_seconds),
            poll_seconds=_seconds("PHOTOPLAY_POLL_SECONDS", cls.poll_seconds),
            proxy=_ip_address("PHOTOPLAY_PROXY"),
            broker=_broker("PHOTOPLAY_BROKER"),
        )


def _url(name: str) -> str:
    if url := os.environ.get(name, "").strip().rstrip("/"):
        try:
            endpoint_of(url)
        except GiveUp as error:
            raise Problem(f"{name}: {error}") from error
        if any(mark in url.partition("://")[2] for mark in "/?#"):
            raise Problem(f"{name} must have no path. Give Photoplay a host name or a port of its own.")
    return url


def _broker(name: str) -> str:
    """No message quotes it."""
    if not (url := os.environ.get(name, "").strip()):
        return url
    try:
        parts = urlsplit(url)
        is_whole = (
            parts.hostname and parts.port != 0 and re.fullmatch(r"/?\d*", parts.path) and "#" not in url
        )
    except ValueError:
        is_whole = False
    if not is_whole or not url.startswith(("redis://", "rediss://")):
        raise Problem(
            f"{name} must be like redis://:PASSWORD@HOST:6379, or rediss:// for TLS. "
            "In the password, write signs such as / ? # as %2F %3F %23."
        )
    for option, file in parse_qsl(parts.query, keep_blank_values=True):
        if option not in TLS_FILES or parts.scheme != "rediss":
            raise Problem(f"{name} takes only the options {', '.join(TLS_FILES)}, and only after rediss://.")
        if not Path(file).is_file():
            raise Problem(f"{name}: there is no file at its {option}.")
    if not (find_spec("celery") and find_spec("redis")):
        raise Problem(f"{name} needs Celery. Install Photoplay with its extra: pip install '.[workers]'")
    return url


def _ip_address(name: str) -> str:
    """Spelt as a socket reports it."""
    value = os.environ.get(name, "").strip()
    try:
        return value and str(ip_address(value))
    except ValueError as error:
        raise Problem(f"{name} must be one IP address, such as 127.0.0.1.") from error


def _seconds(name: str, default: float) -> float:
    value = os.environ.get(name, "").strip()
    if value and not (value.isdecimal() and int(value)):
        raise Problem(f"{name} must be a whole number of seconds, from 1.")
    return int(value) if value else default
