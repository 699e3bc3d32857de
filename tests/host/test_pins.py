"""The built package asks for the versions that the tests ran on."""

from importlib.metadata import requires, version


def test_the_package_pins_what_it_needs_at_any_depth_and_nothing_else():
    pins = dict(
        each.split("==") for each in requires("hq-agents") if "extra" not in each and "==" in each
    )
    assert {"aiogram", "aiofiles", "pydantic-core", "anthropic"} <= set(pins)
    assert not {"pytest", "mypy", "faster-whisper"} & set(pins)
    assert pins == {name: version(name) for name in pins}
