"""Tables of text, rendered for a terminal, Markdown or LaTeX."""

import io
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass

_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


@dataclass(frozen=True)
class TextTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def render(self, format_name: str) -> str:
        return {"table": self._terminal, "markdown": self._markdown, "latex": self._latex}[format_name]()

    def _terminal(self) -> str:
        from rich import box
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for number, name in enumerate(self.header):
            table.add_column(Text(name), justify="right" if number else "left", overflow="fold")
        for row in self.rows:
            table.add_row(*map(Text, row))
        buffer = io.StringIO()
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 400
        Console(file=buffer, width=width).print(table)
        return "\n".join([self.title, *(line.rstrip() for line in buffer.getvalue().splitlines())]) + "\n"

    def _markdown(self) -> str:
        def line(cells: Sequence[str]) -> str:
            return "| " + " | ".join(re.sub(r"([\\|`*<])", r"\\\1", cell) for cell in cells) + " |"

        lines = [line(self.header), "|---" * len(self.header) + "|", *map(line, self.rows)]
        return (f"{self.title}\n\n" if self.title else "") + "\n".join(lines) + "\n"

    def _latex(self) -> str:
        def line(cells: Sequence[str]) -> str:
            return " & ".join(cell.translate(_LATEX) for cell in cells) + r" \\"

        start = rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}"
        body = [r"\hline", line(self.header), r"\hline", *map(line, self.rows), r"\hline"]
        return "\n".join([f"% {self.title}", start, *body, r"\end{tabular}"]) + "\n"
