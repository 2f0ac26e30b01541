import errno
import hashlib
import logging
import os
import re
import shutil
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import numpy as np
import onnx
import pytest
import trustme
from huggingface_hub import constants
from onnx import helper, numpy_helper

from organizer.engine import downloads, hub, model_cache
from organizer.engine.downloads import File, Model
from organizer.engine.errors import ModelError
from organizer.engine.runtime import Network
from tests.servers import Hub, LockedTunnel, Socks, Tunnel, serving


def network(operator="MatMul", domain=""):
    """It gives what it is given."""
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [512]) for name in "xy")
    node = helper.make_node(operator, ["x", "w"], ["y"], domain=domain)
    graph = helper.make_graph([node], "toy", [x], [y], [numpy_helper.from_array(np.eye(512, dtype="f"), "w")])
    opsets = [helper.make_opsetid(domain, 13)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def described(content):
    return len(content), hashlib.sha256(content).hexdigest()


PUBLISHED, WORDS, ONES = network(), b"one\ntwo\n", np.ones(512, "f")
MODEL = Model(
    "toy", "the toy", "someone/toy", "toy.onnx", *described(PUBLISHED), revision="a" * 40, without="play is less fun"
)
SEVERAL = replace(MODEL, name="toy-0.6b", companions=(File("text/words.txt", *described(WORDS)),))
ADDRESS = f"/someone/toy/resolve/{MODEL.revision}"
CUT = partial(Hub.send_file, until=300_000)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ORGANIZER_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def start(monkeypatch):
    """Starts a server."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "elsewhere.invalid")  # so that the system's settings are not asked
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(hub, "PAUSE", 0.01)
    with ExitStack() as servers:
        yield lambda *arguments: servers.enter_context(serving(*arguments))


@pytest.fixture
def server(start, monkeypatch):
    server = start(Hub)
    server.files, server.script = {f"{ADDRESS}/toy.onnx": PUBLISHED, f"{ADDRESS}/text/words.txt": WORDS}, []
    monkeypatch.setenv("HF_ENDPOINT", f"http://{server.place}/")
    return server


@pytest.fixture
def secure(server, monkeypatch, tmp_path):
    """The hub speaks TLS, with a certificate that is trusted."""
    authority, server.tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(server.tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("HF_ENDPOINT", f"https://{server.place}")


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(hub, "PATIENCE", 0)


@pytest.fixture
def nobody():
    """A place that refuses connections."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"


def status(code, **headers):
    return lambda request: request.answer(code, **headers)


def ranges(server):
    return [headers["Range"] for _, headers in server.requests]


def failure():
    """The notice of a download that fails, which `missing` must then bear out."""
    [notice] = downloads.fetch_missing([MODEL], retry=True)
    [cause] = re.findall(r"the toy: (.*)\. Carrying on", notice)
    [line] = downloads.missing([MODEL])
    assert cause in line
    return line


def fetched(model=MODEL):
    return downloads.fetch_missing([model], retry=True) == [] and model.present


def test_every_model_is_pinned_to_a_revision():
    assert all(re.fullmatch("[0-9a-f]{40}", model.revision) for model in downloads.MODELS)


def test_a_model_is_fetched_once_with_progress_and_no_token(server, cache, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "not-for-sending")
    reports = []
    assert downloads.fetch_missing([MODEL], progress=lambda *report: reports.append(report)) == []
    assert MODEL.path.read_bytes() == PUBLISHED
    assert not list(cache.glob("partial-*"))
    assert len(reports) > 1
    assert reports[-1] == ("the toy", MODEL.size, MODEL.size)
    assert downloads.fetch_missing([MODEL]) == downloads.missing([MODEL]) == []
    [(_, headers)] = server.requests
    assert "Authorization" not in headers


def test_several_files_become_a_folder(server):
    def convert(published, target):
        target.mkdir()
        shutil.copy(published / "toy.onnx", target / "network.onnx")
        (target / "words").write_bytes((published / "text/words.txt").read_bytes().upper())

    model, reports = replace(SEVERAL, convert=convert), []
    assert downloads.fetch_missing([model], progress=lambda title, *report: reports.append(report)) == []
    assert reports == sorted(reports) and reports[-1] == (len(PUBLISHED + WORDS),) * 2
    assert (model.path / "words").read_bytes() == b"ONE\nTWO\n"
    assert Network(model.path / "network.onnx")(ONES)[0] == pytest.approx(ONES)
    (model.path / "words").unlink()
    assert not model.present
    assert fetched(model)


def test_two_downloads_at_once_fetch_it_once(server):
    waiting = threading.Barrier(3)

    def fetch():
        first = [waiting.wait]
        return downloads.fetch_missing([MODEL], progress=lambda *_: first and first.pop()(60))

    server.script = [lambda request: (waiting.wait(60), request.send_file())]
    with ThreadPoolExecutor() as pool:
        assert [job.result() for job in [pool.submit(fetch), pool.submit(fetch)]] == [[], []]
    assert MODEL.path.read_bytes() == PUBLISHED
    assert len(server.requests) == 1


def test_a_refusal_is_told_once_and_not_asked_about_again_until_the_user_does(server):
    server.script = [status(403)] * 2
    [notice] = downloads.fetch_missing([MODEL])
    assert "the toy" in notice and "403" in notice
    assert downloads.fetch_missing([MODEL]) == []
    assert len(server.requests) == 1
    assert downloads.fetch_missing([MODEL], retry=True) == [notice]
    assert fetched()


def test_a_log_that_cannot_be_written_hides_no_failure(server, cache, monkeypatch):
    monkeypatch.setattr(downloads.log, "handlers", [logging.FileHandler(cache / "no folder" / "log", delay=True)])
    server.script = [status(403)]
    assert "403" in failure()
    assert not list(cache.glob("partial-*"))


def test_a_refusal_is_forgotten_in_time(server, monkeypatch):
    monkeypatch.setattr(downloads, "REST_AFTER_REFUSAL", 0)
    server.script = [status(404)]
    downloads.fetch_missing([MODEL])
    downloads.fetch_missing([MODEL])
    assert MODEL.present


def test_a_missing_model_has_a_line_with_the_loss_the_cause_and_the_remedy(server):
    [line] = downloads.missing([MODEL], offline=True)
    assert line.startswith("Without the toy, play is less fun: it is not downloaded. Run ")
    assert "without --offline" in line
    server.script = [status(403)]
    downloads.fetch_missing([MODEL])
    downloads._failures.clear()  # as in a later run
    [line] = downloads.missing([MODEL])
    assert "403 Forbidden. Name a mirror in HF_ENDPOINT, then run `organizer models --fetch`" in line


def test_having_no_network_is_told_once_and_logged(server, nobody, monkeypatch, caplog):
    monkeypatch.setattr(hub, "PATIENCE", float("inf"))  # it is not waited out
    monkeypatch.setattr(downloads, "REST_AFTER_SLOW_FAILURE", 0)
    monkeypatch.setenv("HF_ENDPOINT", f"http://{nobody}")
    [notice] = downloads.fetch_missing([MODEL])
    assert "127.0.0.1 could not be reached" in notice and "refused" in notice
    assert downloads.fetch_missing([MODEL]) == []
    assert len(caplog.records) == 1 and "ConnectError" in caplog.text


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([CUT], "connection to 127.0.0.1 broke"),
        ([lambda request: None], "connection to 127.0.0.1 broke"),
        ([status(200, body=PUBLISHED[::-1])], "not the published one"),
        ([status(200, body=PUBLISHED[:99])], "not the published one"),
        ([status(206, body=PUBLISHED * 2)], "not the published one"),
        ([status(200, body=b"<p>Welcome", Content_Type="text/html")], "Sign in to the network"),
        ([status(503)], "503 Service Unavailable"),
        ([status(429, Retry_After=86_400)], "429 Too Many Requests"),
        ([status(400)], "400 Bad Request"),
        ([status(302, Location="/round")] * 10, "redirects"),
    ],
    ids=["cut", "unanswered", "corrupt", "short", "long", "portal", "down", "busy", "bad", "round"],
)
def test_a_bad_answer_is_named_and_the_download_can_be_repeated(server, impatient, answers, cause):
    server.script = list(answers)
    assert cause in failure()
    assert fetched()
    assert MODEL.path.read_bytes() == PUBLISHED


def test_a_name_that_cannot_be_looked_up_is_named(server, monkeypatch):
    def fail(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    assert "could not be looked up (DNS). Check the network" in failure()


def test_silence_is_a_timeout(server, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.05)
    server.script = [Hub.stall]
    assert "timed out" in failure()


def test_faults_of_tls_are_told_apart(server, secure, monkeypatch, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "authority.pem")
    assert "the certificate of 127.0.0.1 is not trusted" in failure()
    server.tls = None
    assert "no secure connection" in failure()
    (tmp_path / "authority.pem").unlink()
    assert "certificates could not be read" in failure()


@pytest.mark.parametrize("endpoint", ["127.0.0.1", "ftp://127.0.0.1", "http://127.0.0.1:port"])
def test_a_mistyped_mirror_is_named(server, monkeypatch, endpoint):
    monkeypatch.setenv("HF_ENDPOINT", endpoint)
    assert "HF_ENDPOINT is not" in failure()


def test_the_hubs_own_offline_setting_is_obeyed(server, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in failure()
    assert server.requests == []


@pytest.mark.parametrize(
    ("kind", "variable", "scheme"),
    [
        (Socks, "ALL_PROXY", "socks5://"),
        (Socks, "https_proxy", "socks5h://"),
        (Socks, "all_proxy", "socks://"),
        (Tunnel, "HTTPS_PROXY", "http://"),
        (Tunnel, "https_proxy", ""),
    ],
)
def test_a_proxy_is_used(start, server, secure, monkeypatch, kind, variable, scheme):
    proxy = start(kind)
    proxy.hub = server
    monkeypatch.setenv(variable, scheme + proxy.place)
    monkeypatch.setenv("no_proxy", "fd00::/8")
    assert fetched()
    assert proxy.requests == [server.place]


def test_a_proxy_that_fails_is_named_without_its_password(start, server, secure, nobody, monkeypatch, caplog):
    locked = start(LockedTunnel).place
    for setting, cause in [
        (f"http://me:hush@{nobody}", f"the proxy {nobody} could not be reached"),
        (f"socks5://me:hush@{nobody}", f"the proxy {nobody} could not be reached"),
        (f"http://me:hush@{locked}", "407 Proxy Authentication Required"),
        (f"socks4://me:hush@{nobody}", "HTTP or SOCKS5"),
    ]:
        monkeypatch.setenv("https_proxy", setting)
        line = failure()
        assert cause in line and "Check the proxy settings" in line
        assert "hush" not in line + caplog.text
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert fetched()


def test_an_outage_is_waited_out_and_nothing_is_fetched_twice(server, monkeypatch):
    monkeypatch.setattr(hub, "PATIENCE", float("inf"))
    moved = status(302, Location=f"{ADDRESS}/toy.onnx")
    server.script = [status(429), CUT, *[lambda request: None] * 6, status(503), moved]
    assert fetched()
    assert ranges(server) == [None] * 2 + ["bytes=300000-"] * 9


def test_a_mirror_that_cannot_resume_still_gives_the_file(server):
    server.script = [CUT, partial(Hub.send_file, ranges=False)]
    assert fetched()
    assert len(server.requests) == 2


@pytest.mark.parametrize("spoilt", [False, True])
def test_a_later_run_goes_on_from_what_arrived(server, cache, impatient, spoilt):
    server.script = [CUT]
    failure()
    if spoilt:
        next(cache.glob("partial-*/*/toy.onnx")).write_bytes(bytes(300_000))
    assert fetched()
    assert ranges(server) == [None, "bytes=300000-", *[None] * spoilt]


@pytest.mark.parametrize(
    "answers",
    [
        [Hub.stall],
        [status(429, Retry_After=86_400)],
        [lambda request: (CUT(request), request.stall())],
        [CUT, Hub.stall],
    ],
    ids=["unanswered", "busy", "stalled", "resuming"],
)
def test_any_wait_can_be_stopped_and_that_is_no_failure(server, monkeypatch, answers):
    """None of these waits would ever end."""
    monkeypatch.setattr(hub, "PATIENCE", float("inf"))
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", None)
    server.script, reports = list(answers), []

    def stop(title, done, size):
        reports.append((done, len(server.requests)))
        if reports[-3:] == [(done, len(answers))] * 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        downloads.fetch_missing([MODEL], progress=stop)
    assert "it is not downloaded" in downloads.missing([MODEL])[0]
    assert downloads.fetch_missing([MODEL]) == [] and MODEL.present
    assert ranges(server)[-1] == (f"bytes={reports[-1][0]}-" if reports[-1][0] else None)


def test_a_cache_that_cannot_be_written_is_named(server, cache):
    cache.write_text("a file in the way")
    assert f"{cache} cannot be written" in failure()


def test_a_full_disk_is_named_and_not_filled(server, cache, monkeypatch):
    def fill(published, target):
        raise OSError(errno.ENOSPC, "No space left on device")

    [notice] = downloads.fetch_missing([replace(MODEL, convert=fill)])
    assert "No space left" in notice
    assert not list(cache.glob("partial-*"))
    usage = shutil.disk_usage(cache)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    assert "Make room for its 1 MB" in failure()
    assert len(server.requests) == 1


def flipped(content):
    return content[:500_000] + bytes([content[500_000] ^ 64]) + content[500_001:]


@pytest.mark.parametrize(
    "content", [b"", PUBLISHED[:300_000], bytes(len(PUBLISHED)), flipped(PUBLISHED)], ids=["empty", "cut", "0s", "bit"]
)
def test_a_damaged_model_is_not_present_and_is_fetched_again(server, content):
    assert fetched()
    MODEL.path.write_bytes(content)
    os.utime(MODEL.path, (1, 1))
    assert "damaged" in downloads.missing([MODEL])[0]
    assert downloads.fetch_missing([MODEL]) == []
    assert MODEL.path.read_bytes() == PUBLISHED


def test_a_model_is_read_only_once_after_its_date_changes(server, monkeypatch):
    assert fetched()
    os.utime(MODEL.path, (1, 1))
    assert MODEL.present
    model_cache._seal_once.cache_clear()  # as in a later run
    monkeypatch.delattr(model_cache, "sha256")
    assert MODEL.present


@pytest.mark.parametrize(("length", "whole"), [(None, True), (300_000, False), (0, False)])
def test_a_model_that_an_earlier_release_stored_is_kept_if_it_is_whole(cache, length, whole):
    cache.mkdir()
    MODEL.path.write_bytes(PUBLISHED[:length])
    assert MODEL.present == whole


@pytest.mark.parametrize("model", [MODEL, SEVERAL], ids=["file", "folder"])
def test_damage_that_leaves_no_trace_is_found_on_loading(server, model):
    assert fetched(model)
    file = model.path / "toy.onnx" if model.companions else model.path
    before, toy = file.stat(), Network(file)
    file.write_bytes(flipped(PUBLISHED))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(ModelError, match="downloads it again"):
        toy(ONES)
    assert "damaged" in downloads.missing([model])[0]
    with pytest.raises(ModelError, match="cannot be read"):
        toy(ONES)
    assert downloads.fetch_missing([model]) == []
    assert toy(ONES)[0] == pytest.approx(ONES)


def test_a_model_that_cannot_be_loaded_is_discarded_only_if_it_is_the_caches(cache):
    (cache / "mine").mkdir(parents=True)
    for path in (MODEL.path, cache / "mine" / "toy.onnx", cache.parent / "toy.onnx"):
        path.write_bytes(network("Unheard", "elsewhere"))
        with pytest.raises(ModelError, match="damaged"):
            Network(path)(ONES)
        assert path.exists() == (path != MODEL.path)


def test_a_folder_gives_only_intact_models(tmp_path):
    folder = tmp_path / "stick"
    (folder / "inner").mkdir(parents=True)
    (folder / "toy.onnx").write_bytes(PUBLISHED[::-1])
    with pytest.raises(ModelError, match="no intact copy of toy"):
        downloads.install_from(folder, [MODEL])
    assert not MODEL.present
    (folder / "inner" / "renamed.onnx").write_bytes(PUBLISHED)
    assert downloads.install_from(folder, [MODEL, SEVERAL]) == [MODEL]
    assert MODEL.path.read_bytes() == PUBLISHED
    (folder / "vocabulary.txt").write_bytes(WORDS)
    assert downloads.install_from(folder, [SEVERAL]) == [SEVERAL]
    assert (SEVERAL.path / "text/words.txt").read_bytes() == WORDS
    assert (folder / "inner" / "renamed.onnx").exists()
