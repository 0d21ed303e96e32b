"""`rei data fetch`, against a server on 127.0.0.1."""

import hashlib
import io
import os
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import fake_checkout
from harness import rei
from rei_core import InfrastructureError, InputError
from rei_data import download, load_dataset
from rei_data.sources.fetch import Source, fetch

py7zr = pytest.importorskip("py7zr", reason="needs the fetch extra")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, data = self.server, self.server.files.get(self.path)
        if data is None:
            self.send_error(404)
            return
        tag = f'"{hashlib.sha256(data).hexdigest()}"'
        start = int(self.headers["Range"][6:-1]) if self.headers["If-Range"] == tag else 0
        server.starts.append(start)
        self.send_response(206 if start else 200)
        self.send_header("ETag", tag)
        self.send_header("Content-Length", len(data) - start)
        self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
        self.end_headers()
        self.wfile.write(data[start : server.breaks_at.get(self.path)])

    def log_message(self, *_):
        pass


def tar_of(root, *extra):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as tar:
        for name in (fake_checkout.SPLIT, "alfred"):
            tar.add(root / name, f"top/{name}")
        for member in (tarfile.TarInfo("top/evaluate.py"), *extra):
            tar.addfile(member)
    return data.getvalue()


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "time", type("Clock", (), {"sleep": id}))
    started = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    started.root = root = fake_checkout.make(tmp_path / "theirs", "split")
    (root / fake_checkout.ALFRED / "padding").write_bytes(os.urandom(200_000))
    with py7zr.SevenZipFile(data := io.BytesIO(), "w") as archive:
        archive.writeall(root / fake_checkout.ALFRED, "json_2.1.0")
    started.files = {"/repository": tar_of(root), "/alfred": data.getvalue()}
    started.breaks_at, started.starts = {}, []
    started.urls = [f"http://127.0.0.1:{started.server_port}{path}" for path in started.files]
    threading.Thread(target=started.serve_forever, args=(0.02,), daemon=True).start()
    yield started
    started.shutdown()
    started.server_close()


def get(server, folder, sha256=""):
    return fetch(folder, Source(server.urls[0]), Source(server.urls[1], sha256), print)


def test_the_command_gives_a_checkout_and_says_whose_it_is(server, tmp_path):
    urls = ("--repository-url", server.urls[0], "--alfred-url", server.urls[1])
    result = rei("data", "fetch", tmp_path / "data", *urls)
    assert all(words in result.stdout for words in ("Jiang", "no licence", "MIT", "1 tasks")), (
        result.stderr
    )
    assert load_dataset(tmp_path / "data") == load_dataset(server.root)
    assert sorted(path.name for path in (tmp_path / "data").iterdir()) == [
        "SOURCES.txt",
        "alfred",
        "data",
    ]
    assert "exists already" in rei("data", "fetch", tmp_path / "data", *urls).stderr


@pytest.mark.parametrize("changed", [False, True])
def test_a_download_that_breaks_off_leaves_no_data_set_and_goes_on(server, tmp_path, changed):
    whole = server.files["/alfred"]
    server.files["/alfred"], server.breaks_at = (
        whole[::-1] if changed else whole,
        {"/alfred": 100_000},
    )
    with pytest.raises(InfrastructureError, match="the same command goes on from byte"):
        get(server, tmp_path / "data")
    assert not (tmp_path / "data").exists()
    server.files["/alfred"], server.breaks_at, server.starts = whole, {}, []
    assert len(get(server, tmp_path / "data", hashlib.sha256(whole).hexdigest()).tasks) == 1
    assert [start > 50_000 for start in server.starts] == [not changed]
    assert not (tmp_path / "data.download").exists()


def link(name):
    member = tarfile.TarInfo(name)
    member.type, member.linkname = tarfile.SYMTYPE, "../../.."
    return member


@pytest.mark.parametrize(
    ("path", "spoil", "words"),
    [
        (
            "/repository",
            lambda s: tar_of(s.root, tarfile.TarInfo("top/../../../out")),
            "outside the folder",
        ),
        ("/repository", lambda s: tar_of(s.root, link("top/alfred/gen/layouts/up")), "is a link"),
        ("/repository", lambda s: s.files["/repository"][:-8] + bytes(8), "CRC"),
        ("/alfred", lambda s: b"<html>Access denied</html>", "cannot be used"),
        (
            "/alfred",
            lambda s: s.files["/alfred"][:9000] + b"x" + s.files["/alfred"][9001:],
            "cannot be used",
        ),
        ("/alfred", lambda s: None, "answered 404"),
    ],
)
def test_a_bad_download_is_refused(server, tmp_path, path, spoil, words):
    server.files[path] = spoil(server)
    with pytest.raises(InputError, match=words):
        get(server, tmp_path / "data")
    assert {path.name for path in tmp_path.iterdir()} == {"theirs", "data.download"}
    assert not (tmp_path / "data.download/unpacked").exists()


def test_a_7z_with_a_link_or_another_hash_is_refused(server, tmp_path):
    with pytest.raises(InputError, match="its SHA-256 is"):
        get(server, tmp_path / "data", "00")
    (server.root / "up").symlink_to("alfred")
    with py7zr.SevenZipFile(data := io.BytesIO(), "w") as archive:
        archive.write(server.root / "up", "json_2.1.0/up")
    server.files["/alfred"] = data.getvalue()
    with pytest.raises(InputError, match="is a link"):
        get(server, tmp_path / "data")
