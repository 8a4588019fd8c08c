"""Finding a spaCy model on this machine, and installing one into the cache where there is none."""

import importlib.util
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
from rl_compress.files import cache_dir

DEFAULT_PARSER = "en_core_web_sm"
INSTALL_TIMEOUT_SECONDS = 180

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


def _install_commands(name: str, prefix: Path) -> Iterator[tuple[str, list[str]]]:
    if conda := next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None):
        channel = ["--override-channels", "-c", "conda-forge"]
        yield "conda-forge", [conda, "create", "-y", "-p", str(prefix), *channel, "--no-deps", f"spacy-model-{name}"]
    yield "spaCy's release", [sys.executable, "-m", "spacy", "download", name, "--no-deps", "--target", str(prefix)]


def _install(name: str, target: Path) -> None:
    failures = []
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        prefix = Path(scratch) / "prefix"
        for source, command in _install_commands(name, prefix):
            notice(f"Fetching the parser {name} from {source}")
            try:
                subprocess.run(command, capture_output=True, check=True, timeout=INSTALL_TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                failures.append(f"{source} timed out")
                continue
            except (subprocess.CalledProcessError, OSError):
                failures.append(f"{source} failed")
                continue
            if config := next(prefix.rglob(f"{name}-*/config.cfg"), None):
                shutil.rmtree(target, ignore_errors=True)
                config.parent.rename(target)
                return
            failures.append(f"{source} held no model")
    raise RlcError(
        f"cannot get the parser {name} ({', '.join(failures)}). Install it with `python -m spacy download {name}` "
        f"or `conda install -c conda-forge spacy-model-{name}`, or pass a model's folder with --parser"
    )
