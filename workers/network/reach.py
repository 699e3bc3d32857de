"""Which hosts a sandbox may reach, as a rule over names and the addresses they resolve to."""

import socket
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import psutil

from hq_core.base.errors import Refused
from hq_core.base.host_names import label

Resolver = Callable[[str], list[str]]

# IPv6 ranges whose last 32 bits are the IPv4 address that is really meant.
CARRY_IPV4 = tuple(map(ip_network, ("::ffff:0:0/96", "64:ff9b::/96")))
# "This network", which Linux treats as loopback, and the clouds' metadata servers that lie
# outside the link-local range.
ALSO_LOCAL = tuple(
    map(ip_network, ("0.0.0.0/8", "100.100.100.200", "168.63.129.16", "fd00:ec2::/32"))
)


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def own_addresses() -> set[str]:
    return {each.address for interface in psutil.net_if_addrs().values() for each in interface}


def is_loopback(address: str) -> bool:
    return _unwrapped_address(address).is_loopback


def is_listed(hosts: frozenset[str], host: str, port: int) -> bool:
    name = label(host, 443)
    names = {name, *(f"*{name[at:]}" for at, letter in enumerate(name) if letter == ".")}
    return not hosts.isdisjoint({*names, *(f"{name}:{port}" for name in names)})


@dataclass(frozen=True)
class Reach:
    hosts: frozenset[str] = frozenset()  # `name`, `name:port` or `*.name`; may be private
    public: bool = False  # any globally routable address but this machine's own
    anywhere: bool = False  # any address but a loopback or link-local one
    sites: frozenset[str] = frozenset()  # written like `hosts`, but only at public addresses

    def addresses(self, host: str, port: int, resolver: Resolver = resolve) -> list[str]:
        """Where to connect. Connect to these, as the name could resolve elsewhere next time."""
        named = is_listed(self.hosts, host, port)
        # A refused name is not even resolved: a look-up would carry it to a stranger's server.
        if self.names(host, port) or self.public or self.anywhere:
            allowed = [
                a for a in resolver(host) if self._allows(_unwrapped_address(a), host, named)
            ]
            if allowed:
                return allowed
        raise Refused(
            f"This sandbox may not reach {label(host, port)}: "
            "only the owner can allow a host, for a surface or a role."
        )

    def names(self, host: str, port: int) -> bool:
        return is_listed(self.hosts | self.sites, host, port)

    def _allows(self, address: IPv4Address | IPv6Address, host: str, named: bool) -> bool:
        if address.is_loopback:
            # Loopback must be named outright, since whoever holds a domain name can point it here.
            return named and host in ("localhost", str(address))
        local = address.is_link_local or any(address in network for network in ALSO_LOCAL)
        if local or address.is_unspecified or address.is_multicast:
            return False
        site_local = isinstance(address, IPv6Address) and address.is_site_local
        routable = address.is_global and not address.is_reserved and not site_local
        # A server reaches its own public address over loopback, and so past its firewall.
        return named or self.anywhere or (routable and str(address) not in own_addresses())


def _unwrapped_address(text: str) -> IPv4Address | IPv6Address:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if any(address in network for network in CARRY_IPV4):
            return IPv4Address(address.packed[-4:])
        return address.sixtofour or address
    return address
