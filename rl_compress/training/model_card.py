"""The README that makes a run's folder ready for a model hub."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from rl_compress.files import write_text_atomically
from rl_compress.training.config import TrainingConfig

CARD_FILE = "README.md"
_CARD = """---
{tags}---

# {what}

Made with rl-compress. Upload this folder as it is, and then:

```sh
{command}
```

```yaml
{described}```

`config.yaml` has every setting, and `metrics.jsonl` the curves. Before you share it, add the terms of its data.
"""
_USES = {
    "policy": ("A sentence compressor", 'rlc compress --model hf:OWNER/NAME "A sentence to shorten."'),
    "evaluator": ("A language model that rewards sentence compressors", "rlc train-policy --slm hf:OWNER/NAME"),
    "judge": ("A judge of sentence compressions", "rlc train-policy --reward slm+judge --reward-model hf:OWNER/NAME"),
}


def write_model_card(folder: Path, config: TrainingConfig, header: Mapping[str, Any], info: Mapping[str, Any]) -> None:
    """A card that is already there may have been edited, and is left. Files are named without their folders."""
    if (folder / CARD_FILE).exists():
        return
    what, command = _USES[header["role"]]
    facts = {
        "network": header.get("policy"),
        "styles": header["network"].get("styles"),
        "started from": config.init and Path(config.init).name,
        "data": [Path(path).name for path in config.data],
        "training sentences": info.get("training_sentences"),
        **{name: getattr(config, name, None) for name in ("algorithm", "reward", "target_ratio")},
        "held out": {name.removeprefix("eval/"): round(value, 4) for name, value in info.get("metrics", {}).items()},
        "warnings": list(info.get("warnings", {}).values()),
    }
    tags = {"library_name": "rl-compress", "language": "en", "tags": ["sentence-compression"]}
    described = yaml.safe_dump({name: value for name, value in facts.items() if value}, sort_keys=False)
    card = _CARD.format(tags=yaml.safe_dump(tags), what=what, command=command, described=described)
    write_text_atomically(folder / CARD_FILE, card)
