"""Downloading the official Google sentence-compression files into the cache."""

import hashlib
import json
from http import HTTPStatus
from http.client import HTTPException
from itertools import islice
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from filelock import FileLock

from rl_compress.console import progress
from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions
from rl_compress.errors import RlcError
from rl_compress.files import atomic_path, cache_dir

OFFICIAL_URL = (
    "https://raw.githubusercontent.com/google-research-datasets/sentence-compression/"
    "f03882c806888835822ed9ac57c117b80d17e932/data"
)
EVALUATION_FILE = "comp-data.eval.json.gz"
GIT_BLOB_IDS = {
    EVALUATION_FILE: "6a79130ff719fff00742df93498ff0542aa96928",
    "sent-comp.train01.json.gz": "76e73aca6185e7e6ee4f7dedf8ef3d70bc88b2b7",
    "sent-comp.train02.json.gz": "393f326fa0d75f36ae35fcfab08058dc229d635f",
    "sent-comp.train03.json.gz": "4fe64379873f2cd99025804400b781458dfe4bed",
    "sent-comp.train04.json.gz": "7fec7911138988b73e3da575e539d0def5b2b629",
    "sent-comp.train05.json.gz": "62c8a51d46a89530031a6bcc46d95255e13afb12",
    "sent-comp.train06.json.gz": "f1471e84b6676f11fa567cecf27a972de22f5aa4",
    "sent-comp.train07.json.gz": "c9c781500999cf97d8d3f453f9b01afc01a451ff",
    "sent-comp.train08.json.gz": "0eb1118fef108258462c61f2e6ef6be5ca741cc3",
    "sent-comp.train09.json.gz": "24d70efc9e8f4b020beab982cbb8554a9a17aa89",
    "sent-comp.train10.json.gz": "b671be3963cb472a05c7c2888dd6f66f61e9117a",
}
TEST_RECORDS = 1000
TIMEOUT_SECONDS = 60


def google_dir() -> Path:
    return cache_dir() / "google"


def fetched_google() -> tuple[list[Path], Path] | None:
    """The training files and the dev file, if a download has finished."""
    dev = google_dir() / "dev.jsonl"
    training = [google_dir() / name for name in GIT_BLOB_IDS if name != EVALUATION_FILE]
    return (training, dev) if all(path.exists() for path in [dev, *training]) else None


def fetch_google(base_url: str = OFFICIAL_URL) -> Path:
    folder = google_dir()
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        for name, blob_id in GIT_BLOB_IDS.items():
            if not (folder / name).exists() or git_blob_id(folder / name) != blob_id:
                _download(f"{base_url.rstrip('/')}/{name}", folder / name, blob_id)
        _split_evaluation_file(folder)
    return folder


def git_blob_id(path: Path) -> str:
    header = b"blob %d\0" % path.stat().st_size
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha1(header)).hexdigest()


def _download(url: str, target: Path, blob_id: str) -> None:
    partial = target.with_name(f"{target.name}.partial")
    partial.touch()
    try:
        if git_blob_id(partial) != blob_id:
            _append_rest(url, partial)
    except (OSError, HTTPException, ValueError) as error:
        raise RlcError(f"cannot download {url} ({error}); run the command again to resume, or try --mirror") from error
    if git_blob_id(partial) != blob_id:
        partial.unlink()
        raise RlcError(f"{url} does not have the official file's checksum; the download was discarded")
    partial.replace(target)


def _append_rest(url: str, partial: Path) -> None:
    request = Request(url, headers={"Range": f"bytes={partial.stat().st_size}-"})
    try:
        response = urlopen(request, timeout=TIMEOUT_SECONDS)
    except HTTPError as error:
        if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # nothing is missing, so the checksum decides
        raise
    with response, partial.open("ab" if response.status == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
        size = file.tell() + int(response.headers.get("Content-Length", 0))
        with progress(partial.stem, size or None) as report:
            while block := response.read(1 << 16):
                file.write(block)
                report(file.tell())
        if file.tell() < size:
            raise ConnectionError(f"the connection closed after {file.tell():,} of {size:,} bytes")


def _split_evaluation_file(folder: Path) -> None:
    records = read_records(folder / EVALUATION_FILE, ReadOptions())
    for name, part in (("test.jsonl", islice(records, TEST_RECORDS)), ("dev.jsonl", records)):
        with atomic_path(folder / name) as partial, partial.open("w", encoding="utf-8") as file:
            for record in part:
                labels = [int(keep) for keep in record.labels[0]]
                file.write(json.dumps({"text": record.text, "tokens": record.tokens, "labels": labels}) + "\n")
