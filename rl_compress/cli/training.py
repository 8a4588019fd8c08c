"""What the training commands share: their options, and turning those into a config."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import click

from rl_compress.cli.options import FILE, hardware_options, parser_option, reading_options, stacked, trust_option
from rl_compress.console import notice
from rl_compress.data.records import ReadOptions
from rl_compress.errors import RlcError

if TYPE_CHECKING:
    from rl_compress.training.config import TrainingConfig
    from rl_compress.training.run import RunOptions

Config = TypeVar("Config", bound="TrainingConfig")

training_options = stacked(
    click.option("--data", multiple=True, metavar="FILE", help="Raw file or prepared corpus; repeat it for several."),
    click.option("--dev", multiple=True, metavar="FILE", help="Held-out data.  [default: split from the data]"),
    click.option("--config", "config_name", metavar="NAME|FILE", help="demo, cpu, paper, or YAML.  [default: cpu]"),
    click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change one setting."),
    click.option("--out", type=FILE, metavar="RUN", help="The run's folder.  [default: a new one under runs/]"),
    click.option("--init", metavar="RUN", help="Start from this run's weights, `bundled` or hf:OWNER/NAME."),
    click.option("--seed", type=click.IntRange(0)),
    click.option("--filter", is_flag=True, default=None, help="Apply Puzikov's filter to the training pairs."),
    click.option("--resume", is_flag=True, help="Go on with --out, or with the newest unfinished run."),
    click.option("--max-minutes", type=click.FloatRange(0), help="Save and stop after this long."),
    hardware_options,
    parser_option,
    trust_option,
    reading_options(),
)


@dataclass(frozen=True)
class Training(Generic[Config]):
    config: Config
    options: "RunOptions"
    sections: dict[str, Any]  # the whole config file


@contextmanager
def training(
    kind: type[Config],
    prefix: str,
    *,
    config_name: str | None,
    assignments: tuple[str, ...],
    out: Path | None,
    resume: bool,
    max_minutes: float | None,
    device: str,
    trust_code: bool,
    read: ReadOptions,
    **flags: Any,
) -> Iterator[Training[Config]]:
    """Resolve the config (file, then --set, then flags), and report how the run ended."""
    from rl_compress.training import config as configs
    from rl_compress.training import run as runs
    from rl_compress.training.device import Processes
    from rl_compress.training.stopping import Stopped

    changes = configs.parse_overrides(assignments)
    changes = configs.merged(changes, {name: value for name, value in flags.items() if value not in (None, ())})
    if given := {name: value for name, value in asdict(read).items() if value != getattr(ReadOptions(), name)}:
        changes = configs.merged(changes, {"read": given})
    if resume:
        unfinished = (run for run in runs.runs_newest_first(kind.section) if not runs.read_info(run)["finished"])
        out = out or next(unfinished, None)
        if out is None or (out.exists() and runs.read_info(out).get("trainer", kind.section) != kind.section):
            raise RlcError(f"no unfinished run of this command to resume in {out or runs.RUNS}")
    processes = Processes(device)
    out = out or processes.from_writer(runs.new_run_folder(prefix))  # the name holds the time
    stored = out / runs.CONFIG_FILE
    resume = resume and stored.exists()
    sections = configs.read_config(config_name or (stored if resume else configs.DEFAULT_CONFIG))
    section = configs.changed_section(sections.get(kind.section, {}), changes)
    config = configs.validate(kind, section, kind.section)
    if resume:
        sections, began_with = configs.read_config(stored), runs.stored_config(kind, out)
        if not kind.always_stored.keys() <= sections[kind.section].keys():  # an earlier release, with other configs
            section, config = changes, configs.validate(kind, configs.merged(sections[kind.section], changes), "stored")
        config = runs.resumed_config(config.model_dump(include=set(section), exclude_unset=True), began_with, out)
        unasked = [name for name in config.plugins() if not trust_code and name not in str(changes)]
        if unasked and not config_name:
            raise RlcError(f"{out} needs the code in {', '.join(unasked)}; pass --trust-code if you trust it")
        if runs.read_info(out).get("finished"):
            notice(f"{out} has already finished")
            click.echo(out)
            raise click.exceptions.Exit

    deadline = None if max_minutes is None else time.monotonic() + 60 * max_minutes
    options = runs.RunOptions(out, resume, device, deadline, trust_code)
    runs.refuse_to_overwrite(options)
    processes.wait_for_all()  # nobody writes until all have looked
    try:
        yield Training(config, options, sections)
    except Stopped as stop:
        cause = "Interrupted" if stop.signal_number else "Out of time"
        notice(f"{cause}; saved. Go on with: {click.get_current_context().command_path} --resume --out {out}")
        if stop.signal_number:
            raise click.exceptions.Exit(128 + stop.signal_number) from None
    if processes.is_writer:
        click.echo(out)
