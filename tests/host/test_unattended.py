import http.server
import threading

from hq_admin.up import systemd
from hq_core.base.settings import Settings
from hq_core.records.jobs.hosts import register_host
from tests.host.processes import until
from workers.processes.monitor import Monitor


def test_the_unit_names_the_home_as_text_and_holds_no_secret(tmp_path, monkeypatch):
    monkeypatch.setattr(systemd, "SYSTEM_UNITS", tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("HQ_MODEL_KEY", "key-canary")
    said = systemd.install_unit(Settings(home='/srv/my "hq" 100%'))
    (unit,) = tmp_path.rglob("hq.service")
    assert r'"HQ_HOME=/srv/my \"hq\" 100%%"' in unit.read_text()
    assert "key-canary" not in unit.read_text()
    assert "\nDelegate=cpu memory pids\n" in unit.read_text()
    assert "enable --now hq" in said


def test_the_monitor_is_pinged_once_a_minute_and_only_with_a_worker(db):
    pings = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            pings.append(self.path)
            self.send_response(204)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        Monitor(db, f"{address}/no-worker").after_sweep()
        with db.write_unlocked() as tx:
            register_host(tx, "here", 1)
        monitor = Monitor(db, f"{address}/alive")
        monitor.after_sweep(), monitor.after_sweep()
        until(lambda: pings)
        server.shutdown()
    assert pings == ["/alive"]
