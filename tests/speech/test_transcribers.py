import pytest

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from workers.speech.transcribers import by_local_model, by_service


def test_a_badly_pasted_key_is_named_and_not_tried(tmp_path):
    service = {"transcription_api": "http://127.0.0.1:1", "transcription_key": "“dummy”"}
    with pytest.raises(Refused, match="HQ_TRANSCRIPTION_KEY"):
        by_service(Settings(home=tmp_path, **service), tmp_path / "voice.ogg")


def test_whisper_imports_nothing_from_the_folder_in_which_hq_was_started(tmp_path, monkeypatch):
    (tmp_path / "workers.py").write_text("open('imported', 'w')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(Refused, match="Whisper"):
        by_local_model(Settings(home=tmp_path, transcription_model=str(tmp_path)), tmp_path)
    assert not (tmp_path / "imported").exists()
