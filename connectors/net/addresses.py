"""Keeping addresses that users type away from the host's own network.

The check is an audit hook on the socket's own `connect`. It sees the address that is really used, so a
redirect, an odd spelling or a name that resolves differently the second time gets no further, in any library.
"""

import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import psutil
from urllib3.exceptions import LocationParseError
from urllib3.util import parse_url

from photoplay.connectors.errors import GiveUp

NAT64 = ip_network("64:ff9b::/96")
LOOPBACK = ("127.0.0.1", "::1", "localhost")
PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Reach:
    """What may be reached beside the public internet."""

    everything: bool = False
    servers: frozenset[tuple[str, int]] = frozenset()  # hosts and ports that the owner has opened


@dataclass
class Watch:
    reach: Reach
    host: str
    unencrypted: bool
    refusal: str | None = None

    def objection(self, ip: str, port: int) -> str | None:
        if self.reach.everything and not self.unencrypted:
            return None
        if not is_local(ip):
            return f"{self.host} is on the internet, so its address must start with https." * self.unencrypted
        if self.reach.everything or ((self.host, port) in self.reach.servers and ip in _resolved(self.host)):
            return None
        return (
            f"{self.host} leads into Photoplay's own network. The owner can open a server there in Settings."
        )


_watch: ContextVar[Watch | None] = ContextVar("watch", default=None)


@contextmanager
def within(reach: Reach, host: str, unencrypted: bool = False) -> Iterator[None]:
    """Checks this thread's connections. What is private and `unencrypted` stays in the local network.

    If the block fails after a refusal, the refusal is the error.
    """
    token = _watch.set(watch := Watch(reach, host, unencrypted))
    try:
        yield
    except Exception as error:
        if watch.refusal:
            raise GiveUp(watch.refusal) from error
        raise
    finally:
        _watch.reset(token)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if (
        event == "socket.connect"
        and (watch := _watch.get())
        and (refusal := watch.objection(*arguments[1][:2]))
    ):
        watch.refusal = refusal
        raise PermissionError(refusal)


sys.addaudithook(_audit)


def check_address(url: str, reach: Reach) -> None:
    """To refuse at once what the guard would refuse later."""
    host, port = endpoint_of(url)
    watch = Watch(reach, host, unencrypted=url.startswith("http:"))
    if (objections := [watch.objection(ip, port) for ip in _resolved(host)]) and all(objections):
        raise GiveUp(str(objections[0]))


def is_local(ip: str) -> bool:
    """Not public, or public but on one of this machine's own networks, as every IPv6 neighbour is."""
    address = ip_address(ip.partition("%")[0])
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if not address.is_global or address.is_multicast or address.is_reserved:
        return True
    return any(
        address in ip_network((own.address.partition("%")[0], _prefix(own.netmask)), strict=False)
        for interface in psutil.net_if_addrs().values()
        for own in interface
        if own.family in (socket.AF_INET, socket.AF_INET6)
    )


def is_local_host(host: str) -> bool:
    return any(map(is_local, _resolved(host)))


def endpoint_of(url: str) -> tuple[str, int]:
    """The host and the port, as the library that connects reads them."""
    with suppress(LocationParseError):
        if (parts := parse_url(url)).scheme in PORTS and parts.host and not parts.auth:
            return parts.host.strip("[]"), parts.port or PORTS[parts.scheme]
    raise GiveUp("That is not a web address such as https://example.org, with no password in it.")


def origin_of(url: str) -> str:
    host, port = endpoint_of(url)
    return f"{parse_url(url).scheme}://{f'[{host}]' if ':' in host else host}:{port}"


def web_address(typed: str) -> str:
    """With the scheme that people leave out: http for a port in the local network, and otherwise https."""
    if "://" not in typed:
        host, port = endpoint_of(f"https://{typed}")
        typed = f"{'http' if port % 1000 != 443 and is_local_host(host) else 'https'}://{typed}"
    endpoint_of(typed)
    return parse_url(typed).url


def _prefix(netmask: str | None) -> int:
    return int(ip_address(netmask)).bit_count() if netmask else 64  # Windows gives none for IPv6


def _resolved(host: str) -> set[str]:
    with suppress(OSError, UnicodeError):
        return {str(entry[4][0]) for entry in socket.getaddrinfo(host, None)}
    return set()
