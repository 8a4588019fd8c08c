"""Finding a spaCy model on this machine, and installing one into the cache where there is none."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from rl_compress.console import notice
from rl_compress.errors import RlcError
from rl_compress.files import cache_dir, file_digest

DEFAULT_PARSER = "en_core_web_sm"
INSTALL_TIMEOUT_SECONDS = 180

_CHECKSUMS, _SAID_CHARS = "SHA256SUMS", 300
_MODEL_NAME = re.compile(r"[a-z]{2,3}_[a-z]+_[a-z]+_[a-z]+")


def find_parser(name_or_path: str | None = None) -> Path:
    """The folder of a spaCy model: a path, an installed package, the cache, conda-forge, or spaCy's own release."""
    name_or_path = name_or_path or DEFAULT_PARSER
    if found := _model_folder(Path(name_or_path)):
        return found
    if not name_or_path.isidentifier():
        raise RlcError(f"no spaCy model at {name_or_path}")
    package = importlib.util.find_spec(name_or_path)
    if package and package.origin and (found := _model_folder(Path(package.origin).parent)):
        return found
    if not _MODEL_NAME.fullmatch(name_or_path):
        raise RlcError(f"{name_or_path} is neither a folder nor the name of a spaCy model, such as {DEFAULT_PARSER}")
    cached = cache_dir() / "parsers" / name_or_path
    if not _model_folder(cached):
        cached.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(cached.with_suffix(".lock")):
            if not _model_folder(cached):
                _install(name_or_path, cached)
    return cached


def _model_folder(folder: Path) -> Path | None:
    """A model's package keeps the model one level down."""
    candidates = [folder, *sorted(folder.glob(f"{folder.name}-*"))] if folder.name else [folder]
    return next(
        (path for path in candidates if (path / "config.cfg").is_file() and (path / "meta.json").is_file()), None
    )


def is_intact(folder: Path) -> bool:
    """As far as can be told: only a model that was fetched into the cache has checksums."""
    path = folder / _CHECKSUMS
    return not path.exists() or path.read_text(encoding="utf-8", errors="replace") == _checksums(folder)


def _checksums(folder: Path) -> str:
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != _CHECKSUMS)
    return "".join(f"{file_digest(path)}  {path.relative_to(folder).as_posix()}\n" for path in paths)


def _install_commands(name: str, scratch: Path) -> Iterator[tuple[str, list[str]]]:
    """Each leaves the model somewhere under `scratch`. The package is only unpacked, so it needs no Python."""
    if conda := next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None):
        options = ["--override-channels", "-c", "conda-forge", "--no-deps", "--download-only"]
        yield "conda-forge", [conda, "create", "-y", "-p", str(scratch / "env"), *options, f"spacy-model-{name}"]
    target = ["--no-deps", "--target", str(scratch / "pip")]
    yield "spaCy's release", [sys.executable, "-m", "spacy", "download", name, *target]


def _install(name: str, target: Path) -> None:
    failures = []
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        scratch = Path(folder)
        environment = os.environ | {"CONDA_PKGS_DIRS": str(scratch / "packages")}
        for source, command in _install_commands(name, scratch):
            notice(f"Fetching the parser {name} from {source}")
            try:
                done = subprocess.run(command, capture_output=True, timeout=INSTALL_TIMEOUT_SECONDS, env=environment)
            except (subprocess.TimeoutExpired, OSError) as error:
                failures.append(f"{source} timed out" if isinstance(error, subprocess.TimeoutExpired) else str(error))
                continue
            if not done.returncode and (config := next(scratch.rglob(f"{name}-*/config.cfg"), None)):
                (config.parent / _CHECKSUMS).write_text(_checksums(config.parent), encoding="utf-8")
                shutil.rmtree(target, ignore_errors=True)
                config.parent.rename(target)
                return
            said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())[-_SAID_CHARS:]
            failures.append(f"{source} failed: {said}" if done.returncode else f"{source} held no model")
    raise RlcError(
        f"cannot get the parser {name} ({'; '.join(failures)}). Install it with `python -m spacy download {name}` "
        f"or `conda install -c conda-forge spacy-model-{name}`, or pass a model's folder with --parser"
    )
