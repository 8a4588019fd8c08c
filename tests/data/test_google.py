"""The official files, as written to their description, and fetching them from a server on the loopback address."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from rl_compress.data import google_fetch
from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions

from support import refusal, rlc


def official(subject):
    def words(*pairs):
        return {"word": [{"id": number, "form": form, "tag": "X"} for number, form in pairs]}

    text = f"{subject} left the town."
    nodes = [words((-1, "ROOT")), words((10, "town"), (9, "the")), words((7, subject)), words((8, "left"), (11, "."))]
    return {
        "graph": {"sentence": text},
        "compression": {"text": f"{subject} left."},
        "source_tree": {"sentence": text, "node": nodes},
        "compression_untransformed": {"edge": [{"parent_id": -1, "child_id": 8}, {"parent_id": 8, "child_id": 7}]},
    }


def official_file(*subjects):
    return gzip.compress("\n\n".join(json.dumps(official(subject), indent=2) for subject in subjects).encode())


def test_tokens_are_ordered_by_id_and_the_stop_is_kept():
    Path("train.json.gz").write_bytes(official_file("Ann", "Bob"))
    _, second = read_records(Path("train.json.gz"), ReadOptions())
    assert (second.text, second.tokens) == ("Bob left the town.", ["Bob", "left", "the", "town", "."])
    assert second.labels == [[True, True, False, False, True]]


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    files = {
        google_fetch.EVALUATION_FILE: official_file("Ann", "Bob", "Cy"),
        "sent-comp.train01.json.gz": official_file("Di"),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.setattr(
        google_fetch, "GIT_BLOB_IDS", {name: google_fetch.git_blob_id(tmp_path / name) for name in files}
    )
    monkeypatch.setattr(google_fetch, "TEST_RECORDS", 1)
    monkeypatch.setenv("RLC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            server.starts.append(start)
            body = files[self.path[1:]][start:]
            self.send_response(206)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: server.cut_at])

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.starts, server.cut_at, server.url = files, [], None, f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_an_interrupted_download_resumes(mirror):
    mirror.cut_at = 50
    assert "run the command again to resume" in refusal("fetch", "google", "--mirror", mirror.url)
    assert google_fetch.fetched_google() is None
    mirror.cut_at = None
    rlc("fetch", "google", "--mirror", mirror.url)
    assert mirror.starts == [0, 50, 0]
    _, dev = google_fetch.fetched_google()
    assert [record.tokens[0] for record in read_records(dev, ReadOptions())] == ["Bob", "Cy"]


def test_a_wrong_file_is_discarded(mirror):
    mirror.files[google_fetch.EVALUATION_FILE] = b"something else"
    assert "checksum" in refusal("fetch", "google", "--mirror", mirror.url)
    assert not list(google_fetch.google_dir().iterdir())


def test_the_blob_id_is_gits():
    Path("empty").touch()
    assert google_fetch.git_blob_id(Path("empty")) == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
