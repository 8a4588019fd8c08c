from pathlib import Path

import click

from rl_compress.cli.options import FILE
from rl_compress.errors import RlcError


@click.command()
@click.option("--model", required=True, metavar="RUN", help="A run, or a bundled policy.")
@click.option("--output", type=FILE, help="A name that ends in .onnx.  [default: the model's name]")
def export(model: str, output: Path | None) -> None:
    """Write a policy as one ONNX file, which `compress --model` runs without torch."""
    output = output or Path(f"{Path(model).resolve().name.removesuffix('.safetensors').replace(':', '-')}.onnx")
    if output.suffix != ".onnx":
        raise RlcError(f"{output} must end in .onnx, which is how an export is known")
    if not output.parent.is_dir():
        raise RlcError(f"there is no folder {output.parent}")
    from rl_compress.policies.export import export_policy
    from rl_compress.policies.registry import load_policy

    export_policy(load_policy(model), output)
    click.echo(output)
