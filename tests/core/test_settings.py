from hq_core.base.settings import load_settings


def test_the_environment_wins_over_the_file_unless_it_is_empty(tmp_path, monkeypatch):
    saved = "\ufeffHQ_WORKERS=3\r\nhq_owner_id=7\r\nHQ_ROLE_MODEL=saved\r\nHQ_HOME=/elsewhere\r\n"
    (tmp_path / "hq.env").write_text(f"{saved}HQ_BACKUPS_KEPT=\nHQ_SECRET_X=1\nWORKERS=9\n")
    for name, value in {"HOME": str(tmp_path), "WORKERS": "", "ROLE_MODEL": "given"}.items():
        monkeypatch.setenv(f"HQ_{name}", value)
    settings = load_settings()
    assert (settings.workers, settings.owner_id, settings.backups_kept) == (3, 7, 7)
    assert (settings.role_model, settings.home) == ("given", tmp_path)


def test_a_value_in_the_file_is_taken_as_it_is_written(tmp_path, monkeypatch):
    command = 'cp "${1}" "${HOME}/off"'
    (tmp_path / "hq.env").write_text(f"HQ_BACKUP_COMMAND='{command}'\n")
    monkeypatch.setenv("HQ_HOME", str(tmp_path))
    assert load_settings().backup_command.get_secret_value() == command
