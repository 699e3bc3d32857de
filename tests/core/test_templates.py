from hq_core.base.texts import templates


def fresh(monkeypatch, cache):
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    return templates.__wrapped__()


def test_a_later_start_compiles_no_template(tmp_path, monkeypatch):
    source = fresh(monkeypatch, tmp_path).get_template("circles.md").filename
    later = fresh(monkeypatch, tmp_path)
    later.compile = None
    assert later.get_template("circles.md").filename == source


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "hq").symlink_to(tmp_path / "nowhere" / "hq")
    assert fresh(monkeypatch, tmp_path).get_template("circles.md")
