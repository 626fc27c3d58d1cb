"""Downloads, and their faults, against a server of our own on loopback."""

import hashlib
import io
import signal
import subprocess
import sys
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from sslgen.training.downloads import Source, data_folder, fetch

CONTENT = np.random.default_rng(0).bytes(400_000)


def archive_of(name, content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


class Publisher(ThreadingHTTPServer):
    """Serves ``files``. While ``flowing`` is clear, a download stalls half-way."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = {"set.tar.gz": archive_of("set/batch.bin", CONTENT), "labels.gz": b"labels"}
        checksums = {n: f"sha256:{hashlib.sha256(c).hexdigest()}" for n, c in self.files.items()}
        self.source = Source("set", f"http://127.0.0.1:{self.server_port}/", checksums)
        self.requests = []
        self.hangs_up = False
        self.half_sent, self.flowing = threading.Event(), threading.Event()
        self.flowing.set()

    def handle_error(self, request, client_address):
        """A client that is killed breaks its connection."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path[1:])
        if content is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2])
        self.server.half_sent.set()
        self.server.flowing.wait()
        if not self.server.hangs_up:
            self.wfile.write(content[len(content) // 2 :])

    def log_message(self, *_):
        pass


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    monkeypatch.setenv("SSLGEN_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Publisher() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.flowing.set()
        server.shutdown()


def start_fetch(source, prelude=""):
    program = (
        "import resource, signal\nfrom sslgen.training.downloads import Source, fetch\n"
        f"signal.signal(signal.SIGINT, signal.default_int_handler)\n{prelude}\nfetch({source!r})"
    )
    return subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE, text=True)


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


COMPLETE = {"set/batch.bin": CONTENT, "set/labels.gz": b"labels"}


def test_a_download_is_unpacked_and_then_used_offline(publisher, tmp_path, capsys):
    assert fetch(publisher.source) == fetch(publisher.source) == tmp_path / "set"
    assert files_in(tmp_path) == COMPLETE
    assert publisher.requests == ["/set.tar.gz", "/labels.gz"]
    assert "100%" in capsys.readouterr().err


def test_files_put_there_by_hand_need_no_network_and_are_kept(publisher, tmp_path):
    for name, content in publisher.files.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "set").mkdir()
    fetch(publisher.source)
    assert files_in(tmp_path) == COMPLETE | publisher.files
    assert publisher.requests == []


def test_a_damaged_file_put_there_by_hand_is_named_and_kept(publisher, tmp_path):
    (tmp_path / "set.tar.gz").write_bytes(b"half")
    with pytest.raises(OSError, match=r"set\.tar\.gz does not have the publisher's checksum"):
        fetch(publisher.source)
    assert files_in(tmp_path) == {"set.tar.gz": b"half"}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda server: server.files.update({"labels.gz": b"altered"}), "does not match"),
        (lambda server: server.files.pop("labels.gz"), "404"),
        (lambda server: setattr(server, "hangs_up", True), "Connection broken"),
    ],
)
def test_a_failed_download_leaves_nothing_and_gives_the_remedy(publisher, tmp_path, fault, cause):
    fault(publisher)
    with pytest.raises(OSError, match=f"(?s){cause}.*SSLGEN_DATA"):
        fetch(publisher.source)
    assert files_in(tmp_path) == {}


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_download_is_completed_next_time(publisher, tmp_path, interruption):
    publisher.flowing.clear()
    process = start_fetch(publisher.source)
    assert publisher.half_sent.wait(120)
    process.send_signal(interruption)
    process.communicate(timeout=120)
    assert process.returncode == -interruption
    assert not (tmp_path / "set").exists()
    publisher.flowing.set()
    fetch(publisher.source)
    assert files_in(tmp_path) == COMPLETE


def test_a_full_disk_is_reported_and_the_space_is_given_back(publisher, tmp_path):
    process = start_fetch(
        publisher.source, "resource.setrlimit(resource.RLIMIT_FSIZE, (9999,) * 2)"
    )
    message = process.communicate(timeout=120)[1]
    assert "Could not fetch" in message
    assert "File too large\nRun again" in message
    assert files_in(tmp_path) == {}


def test_two_callers_share_one_download(publisher, tmp_path):
    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(fetch, [publisher.source] * 2)) == {tmp_path / "set"}
    assert len(publisher.requests) == 2
    assert files_in(tmp_path) == COMPLETE


def test_the_default_folder_is_the_users_cache(monkeypatch, tmp_path):
    monkeypatch.delenv("SSLGEN_DATA", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    assert data_folder().is_relative_to(tmp_path)
    assert data_folder().name == "sslgen"
