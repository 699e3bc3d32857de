"""Address rules, on a stub resolver: nothing here opens a connection."""

from types import SimpleNamespace

import pytest

from hq_core.base.errors import Refused
from workers.network.reach import Reach

NAMED, PUBLIC, ANYWHERE = Reach(frozenset({"a.test"})), Reach(public=True), Reach(anywhere=True)
LOCAL = (
    "127.0.0.1", "127.8.8.8", "::1", "0.0.0.0", "0.1.2.3", "::", "169.254.169.254", "fe80::1",
    "::ffff:127.0.0.1", "64:ff9b::a9fe:a9fe", "2002:7f00:1::", "fd00:ec2::254", "224.0.0.1",
)  # fmt: skip
PRIVATE = ("10.0.0.1", "192.168.1.1", "100.64.0.1", "fd12::1", "fec0::1", "::ffff:10.0.0.1")
ROUTABLE = ("93.184.216.34", "2606:4700::1", "64:ff9b::5db8:d822")


def allows(reach, address, host="a.test", port=443):
    try:
        return reach.addresses(host, port, lambda _: [address]) == [address]
    except Refused:
        return False


@pytest.mark.parametrize("address", [*LOCAL, *PRIVATE, *ROUTABLE])
def test_each_reach_allows_its_own_addresses(address):
    assert not allows(Reach(), address)
    assert allows(PUBLIC, address) == (address in ROUTABLE)
    assert allows(NAMED, address) == allows(ANYWHERE, address) == (address not in LOCAL)


@pytest.mark.parametrize(
    ("named", "host", "port", "allowed"),
    [
        ("a.test", "a.test", 8443, True),
        ("a.test", "b.a.test", 443, False),
        ("a.test:8443", "a.test", 8443, True),
        ("a.test:8443", "a.test", 443, False),
        ("a.test:443", "a.test", 443, True),
        ("*.a.test", "c.b.a.test", 443, True),
        ("*.a.test", "ba.test", 443, False),
        ("[fd12::1]:81", "fd12::1", 81, True),
    ],
)
def test_how_names_match(named, host, port, allowed):
    assert allows(Reach(frozenset({named})), "10.0.0.1", host, port) == allowed


def test_loopback_must_be_spelt_out_by_the_owner():
    assert allows(Reach(frozenset({"127.0.0.2:81"})), "127.0.0.2", "127.0.0.2", 81)
    assert not allows(ANYWHERE, "127.0.0.2", "127.0.0.2", 81)


@pytest.mark.parametrize("address", ROUTABLE)
def test_the_open_web_leaves_out_this_machines_own_public_address(address, monkeypatch):
    own = [SimpleNamespace(address=each) for each in ROUTABLE[:2]]
    monkeypatch.setattr("psutil.net_if_addrs", lambda: {"eth0": own})
    assert not allows(PUBLIC, address)
    assert allows(NAMED, address)


def test_only_the_allowed_addresses_of_a_name_are_used():
    answer = ["127.0.0.1", "93.184.216.34", "10.0.0.1"]
    assert PUBLIC.addresses("a.test", 80, lambda _: answer) == ["93.184.216.34"]


def test_a_refused_name_is_not_looked_up():
    with pytest.raises(Refused, match=r"may not reach leak\.test"):
        NAMED.addresses("leak.test", 443, lambda _: pytest.fail("It was looked up."))
