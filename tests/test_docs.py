"""Runs the manual's commands and snippets, page by page, with training cut to two steps."""

import csv
import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

from rl_compress.cli import rlc as commands
from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions
from rl_compress.lm import hub
from rl_compress.training import config as configs
from rl_compress.training.datasets import sample_file

from support import REPOSITORY, rlc, write_rows

RECIPES = [REPOSITORY / "docs/results.md", *sorted(REPOSITORY.glob("rl_compress/models/bundled/*.md"))]
PAGES = [page for page in [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))] if page not in RECIPES]
# These install, serve, download or launch processes, and have tests of their own.
NOT_RUN = re.compile(r"make |tensorboard |torchrun |rlc fetch |\. \.venv")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def lines_of(block):
    return block.replace("\\\n", " ").splitlines()


@pytest.fixture
def users_files():
    pairs = [(record.text, record.references[0]) for record in read_records(sample_file(), ReadOptions())][:24]
    texts = [text for text, _ in pairs]
    for name, rows in ("pairs.csv", pairs[:16]), ("held-out.csv", pairs[16:]):
        with Path(name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("text", "compression", "short", "mild"), *((t, c, c, t) for t, c in rows)])
    shutil.copy("held-out.csv", "captions.csv")
    for name in ("news.txt", "more-news.txt", "held-out.txt", "letter.txt"):
        Path(name).write_text("\n".join(texts[:12]) + "\n", encoding="utf-8")
    for name in ("guide.md", "prompt.md"):
        Path(name).write_text(f"# Title\n\n{texts[0]}\n\n- {texts[1]}\n", encoding="utf-8")
    Path("talk.srt").write_text(f"1\n00:00:01,000 --> 00:00:05,000\n{texts[0]}\n", encoding="utf-8")
    write_rows("passages.jsonl", [{"text": text} for text in texts[:6]])
    shutil.copytree(REPOSITORY / "examples", "examples")


@pytest.fixture
def two_steps(monkeypatch):
    validate = configs.validate

    def shortened(kind, values, where):
        return validate(kind, {**values, "max_steps": 2} if issubclass(kind, configs.TrainingConfig) else values, where)

    for module in ("training.config", "policies.algorithms.train_policy"):
        monkeypatch.setattr(f"rl_compress.{module}.validate", shortened)


def fill_in(sheet):
    """As two raters would."""
    with Path(sheet).open(newline="", encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    marks = ["0", "1"] if "faithful" in "".join(header) else ["2", "5"]
    rows = [[cell or marks[number % 2] for cell in row] for number, row in enumerate(rows)]
    for name in (sheet, "first-rater.csv", "second-rater.csv"):
        with Path(name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])


def run_line(line, variables):
    """Returns what it printed."""
    words = [re.sub(r"^\$(\w+)$", lambda name: variables[name[1]], word) for word in shlex.split(line, comments=True)]
    if NOT_RUN.match(line) or not words:
        return ""
    if "=" in words[0]:
        variables.update([words[0].split("=", 1)])
        return ""
    if words[0] == "echo" and words[2] == ">":
        Path(words[3]).write_text(words[1] + "\n")
        return ""
    given, words = (words[1] + "\n", words[3:]) if words[0] == "echo" else (None, words)
    assert words[0] == "rlc", line
    printed = rlc(*words[1:], input=given).stdout
    if words[1:3] == ["ratings", "export"]:
        fill_in(words[words.index("--out") + 1])
    return printed


def fetch_or_skip(page):
    from transformers import AutoTokenizer

    for sign, name in ("train-judge", "cross-encoder/nli-deberta-v3-xsmall"), ("gpt2", "openai-community/gpt2"):
        if any(sign in block for _, block in blocks(page)):
            try:
                hub.from_pretrained(AutoTokenizer, name)
            except hub.ModelUnavailable as error:
                pytest.skip(str(error))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem)
def test_the_manual_runs(page, users_files, two_steps, toy_policy, styled_policy, monkeypatch):
    fetch_or_skip(page)
    exported = REPOSITORY / "rl_compress/models/bundled/student.onnx"  # exporting is slow, and has tests of its own
    monkeypatch.setattr("rl_compress.policies.export.export_policy", lambda _, target: shutil.copy(exported, target))
    if page.stem == "evaluation":
        shutil.copytree(toy_policy, "runs/start")
        shutil.copytree(styled_policy, "runs/tuned")
    variables = {}
    for language, block in blocks(page):
        if language == "python":
            exec(compile(block, str(page), "exec"), {})
        elif language == "yaml":
            Path(block.partition("\n")[0].removeprefix("# ")).write_text(block)
        elif language == "console":
            for line, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M):
                assert run_line(line, variables) == shown
        else:
            for line in lines_of(block):
                run_line(line, variables)


@pytest.mark.parametrize("page", RECIPES, ids=lambda page: page.stem)
def test_the_long_recipes_name_real_options_and_configs(page):
    lines = [line for _, block in blocks(page) for line in lines_of(block) if line.startswith("rlc ")]
    assert lines
    for _, name, *arguments in (shlex.split(line, comments=True) for line in lines):
        command = commands.commands[name]
        options, _, _ = command.make_parser(click.Context(command)).parse_args(arguments)
        assert not isinstance(options.get("config_name"), str) or configs.read_config(options["config_name"])


def test_links_lead_somewhere():
    for page in [*PAGES, *RECIPES]:
        for target, _, anchor in re.findall(r"\]\(([^)#]*)(#([^)]*))?\)", page.read_text(encoding="utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M) if anchor else []
            slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert not anchor or anchor in slugs, (page.name, target, anchor)
