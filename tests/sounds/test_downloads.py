import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from organizer.engine import downloads

PUBLISHED = bytes(range(256)) * 4096
MODEL = downloads.Model(
    "toy", "the toy model", "someone/toy", "toy.onnx", len(PUBLISHED), hashlib.sha256(PUBLISHED).hexdigest()
)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.headers)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(PUBLISHED) * (self.server.status == 200)))
        self.send_header("ETag", f'"{MODEL.sha256}"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ORGANIZER_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def hub(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.status, server.body, server.requests = 200, PUBLISHED, []
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    yield server
    server.shutdown()
    server.server_close()


def files(cache):
    return sorted(path.name for path in cache.iterdir())


def test_a_model_is_fetched_once_with_progress_and_no_token(hub, cache, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "not-for-sending")
    reports = []
    assert downloads.fetch_missing([MODEL], progress=lambda *report: reports.append(report)) == []
    assert MODEL.path.read_bytes() == PUBLISHED
    assert files(cache) == ["toy.onnx"]
    assert len(reports) > 1
    assert reports[-1] == ("the toy model", MODEL.size, MODEL.size)
    assert not any("Authorization" in request for request in hub.requests)
    hub.requests.clear()
    assert downloads.fetch_missing([MODEL]) == []
    assert hub.requests == []


def test_a_refusal_is_told_once_and_not_asked_about_again_until_the_user_does(hub):
    hub.status = 403
    [notice] = downloads.fetch_missing([MODEL])
    assert "the toy model" in notice
    assert "403" in notice
    hub.requests.clear()
    assert downloads.fetch_missing([MODEL]) == []
    assert hub.requests == []
    assert downloads.fetch_missing([MODEL], retry=True) == [notice]
    hub.status = 200
    assert downloads.fetch_missing([MODEL], retry=True) == []
    assert MODEL.present


def test_a_refusal_is_forgotten_in_time(hub, monkeypatch):
    monkeypatch.setattr(downloads, "REST_AFTER_REFUSAL", 0)
    hub.status = 404
    downloads.fetch_missing([MODEL])
    hub.status = 200
    downloads.fetch_missing([MODEL])
    assert MODEL.present


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"", "connection broke"), (PUBLISHED[:300_000], "connection broke"), (PUBLISHED[::-1], "not the published one")],
    ids=["empty", "cut", "corrupt"],
)
def test_a_bad_download_leaves_no_model_and_can_be_repeated(hub, cache, body, cause):
    hub.body = body
    [notice] = downloads.fetch_missing([MODEL])
    assert cause in notice
    assert files(cache) == ["toy.failed"]
    hub.body = PUBLISHED
    assert downloads.fetch_missing([MODEL], retry=True) == []
    assert files(cache) == ["toy.onnx"]


def test_having_no_network_is_told_once(hub):
    hub.shutdown()
    hub.server_close()
    [notice] = downloads.fetch_missing([MODEL])
    assert "could not be reached" in notice
    assert downloads.fetch_missing([MODEL]) == []


def test_a_download_stopped_half_way_is_no_failure_and_leaves_nothing(hub, cache):
    def stop(title, done, size):
        if done > size / 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        downloads.fetch_missing([MODEL], progress=stop)
    assert files(cache) == []


def test_a_cache_that_cannot_be_written_is_named(hub, cache):
    cache.write_text("a file in the way")
    [notice] = downloads.fetch_missing([MODEL])
    assert f"{cache} cannot be written" in notice


def test_a_folder_gives_only_intact_models(tmp_path):
    folder = tmp_path / "stick"
    (folder / "inner").mkdir(parents=True)
    (folder / "toy.onnx").write_bytes(PUBLISHED[::-1])
    with pytest.raises(downloads.ModelError, match="no intact copy of toy"):
        downloads.install_from(folder, [MODEL])
    assert not MODEL.present
    (folder / "inner" / "renamed.onnx").write_bytes(PUBLISHED)
    assert downloads.install_from(folder, [MODEL]) == [MODEL]
    assert MODEL.path.read_bytes() == PUBLISHED
