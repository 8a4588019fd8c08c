"""Loading a user's own reward term or policy, named as `module:Name` or `file.py:Name`."""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

from rl_compress.errors import RlcError
from rl_compress.files import file_digest


def is_plugin(name: str) -> bool:
    return ":" in name


def plugin_file(name: str) -> Path:
    source = name.rpartition(":")[0]
    if not source.endswith(".py"):
        _make_current_folder_importable()
        try:
            spec = importlib.util.find_spec(source)
        except (ImportError, ValueError):
            spec = None
        if not spec or not spec.origin:
            raise RlcError(f"cannot load {name}: there is no module {source}")
        source = spec.origin
    if not Path(source).is_file():
        raise RlcError(f"cannot load {name}: there is no file {source}")
    return Path(source)


def load_plugin(name: str) -> Any:
    source, _, attribute = name.rpartition(":")
    path = plugin_file(name)
    try:
        module = _import_file(path) if source.endswith(".py") else importlib.import_module(source)
    except Exception as error:
        raise RlcError(f"cannot load {name}: {type(error).__name__}: {error}") from error
    if not hasattr(module, attribute):
        raise RlcError(f"cannot load {name}: {source} defines no {attribute}")
    return getattr(module, attribute)


def _make_current_folder_importable() -> None:
    # Last, so that it shadows nothing. `python -m` would have added it; a console script does not.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


def _import_file(path: Path) -> Any:
    module_name = f"rl_compress_plugin_{file_digest(path)[:16]}"
    if module_name not in sys.modules:
        spec = importlib.util.spec_from_file_location(module_name, path)
        assert spec and spec.loader
        sys.modules[module_name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except Exception:
            del sys.modules[module_name]
            raise
    return sys.modules[module_name]
