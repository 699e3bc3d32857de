import pytest

from hq_core.base.errors import Refused
from hq_core.records.delivery.recipe import SERVICE_NAMES, TOOLCHAIN_NAMES, Recipe
from workers.sandbox.services import SERVICES
from workers.sandbox.toolchain_kinds import KINDS


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"checks": [" "]}, "would always pass"),
        ({"setup": "a\0b"}, "not plain text"),
        ({"setup": "a" * 200_000}, "put it in a file"),
        ({"shares": ["data"]}, "not a full path"),
        ({"env": {"A=B": ""}}, "cannot name a variable"),
        ({"files": {"a": "x" * 6_000_000}}, "over 5 MiB"),
        *(({"files": {p: ""}}, "test-only file") for p in ("/a", "a/../../b", ".git/x", "", "a/")),
        *(({"hosts": [h]}, "not a host") for h in ("https://a.test", "a.test:0", "*", "a b")),
        ({"files": {"a": "", "a/b": ""}}, "both a test-only file and a folder"),
        ({"services": ["mysql"]}, "choose postgres or redis"),
        *(({"toolchains": [t]}, "not a toolchain") for t in ("cobol", "node ../x", "node >=2", "")),
        ({"toolchains": ["node 20", "nodejs@22"]}, "named twice"),
    ],
)
def test_a_wrong_value_is_refused_with_its_cause(fields, cause):
    with pytest.raises(Refused, match=cause):
        Recipe(**fields)


def test_values_as_people_type_them_equal_clean_ones():
    typed = Recipe(setup="a\r\nb\r\n", hosts=[" A.Test. "], files={"./a": ""}, shares=["/a/"])
    assert typed == Recipe(setup="a\nb", hosts=["a.test"], files={"a": ""}, shares=["/a"])
    typed = Recipe(toolchains=[" NodeJS@v22.3 ", "python3.12", "go=1.22", "make"])
    assert typed.toolchains == ("node 22.3", "python 3.12", "go 1.22", "make")


def test_every_service_and_toolchain_that_can_be_named_exists():
    assert set(SERVICES) == set(SERVICE_NAMES)
    assert set(KINDS) == set(TOOLCHAIN_NAMES)
