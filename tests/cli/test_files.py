"""Tables that are not text, and files that are damaged or at risk."""

import datetime
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rl_compress.text import parser_install

from support import RLC, json_lines, refusal, rlc, run_info

LONG = "The city council, which met on Tuesday, voted to close the old river bridge for repairs despite objections."
DAY = datetime.datetime(2024, 5, 1)


def test_a_workbook_comes_back_with_all_that_it_held():
    book = openpyxl.Workbook()
    for row in (["Captions"], ["day", "text", "total"], [DAY, LONG, "=1+1"], [], [None, "=SUM(A1:A9)", 3]):
        book.active.append(row)
    book.active["B5"].data_type = "s"
    book.create_sheet("other")["A1"] = "untouched"
    book.save("in.xlsx")
    assert "the header is on line 2" in rlc("compress", "--input", "in.xlsx", "--output", "out.xlsx").stderr
    written = openpyxl.load_workbook("out.xlsx")
    _, header, first, _, last = written.active.iter_rows(values_only=True)
    assert header == ("day", "text", "total", "compression", "ratio", "status", "confidence")
    assert first[:3] == (DAY, LONG, "=1+1")
    assert len(first[3]) < len(LONG)
    assert (last[3], written.active["D5"].data_type) == ("=SUM(A1:A9)", "s")
    assert written["other"]["A1"].value == "untouched"
    assert ",'=SUM(A1:A9),3," in rlc("compress", "--input", "in.xlsx").stdout


def test_parquet_keeps_its_columns_and_their_types():
    table = pa.table({"n": pa.array([7, None], pa.int8()), "text": [LONG, None], "when": [DAY, DAY], "list": [[1], []]})
    pq.write_table(table, "in.parquet")
    rlc("compress", "--input", "in.parquet", "--output", "out.parquet")
    written = pq.read_table("out.parquet")
    assert written.select(table.column_names) == pq.read_table("in.parquet")
    assert written["status"].to_pylist() == ["ok", "error"]
    assert json_lines(rlc("compress", "--input", "in.parquet", "--format", "jsonl").stdout)[0]["n"] == 7


@pytest.mark.parametrize("name", ["out.xlsx", "out.parquet"])
def test_any_records_can_become_either_and_be_read_again(name):
    rlc("compress", "--output", name, LONG, "It is \x1b[1mloud.")
    rows = json_lines(rlc("compress", "--input", name, "--format", "jsonl").stdout)
    assert [row["text"] for row in rows] == [LONG, "It is \x1b[1mloud."]
    assert "this output is text" in refusal("score", "--output", name, LONG)


def test_it_says_which_column_it_chose_and_doubts_a_wrong_one():
    Path("in.csv").write_text(f'id,source,headline\n1,Reuters,"{LONG}"\n')
    said = rlc("compress", "--input", "in.csv").stderr
    assert "the header is on line 1; the text is in `source`" in said
    assert "`source` holds no sentences; did you mean --text-field headline?" in said
    assert "Warning" not in rlc("compress", "--input", "in.csv", "--text-field", "headline").stderr
    assert "the references in no column" in rlc("prepare", "in.csv", "--out", "corpus").stderr


def test_an_output_keeps_its_permissions_and_a_failed_write_is_named():
    Path("out.txt").touch(0o600)
    rlc("compress", "--output", "out.txt", LONG)
    assert Path("out.txt").stat().st_mode & 0o777 == 0o600
    if Path("/dev/full").exists():
        assert "/dev/full: No space" in refusal("compress", "--output", "/dev/full", LONG)


def overwrite_some_bytes(path):
    stored = path.read_bytes()
    path.write_bytes(stored[:-900] + bytes(byte ^ 1 for byte in stored[-900:-800]) + stored[-800:])


def test_a_model_is_neither_overwritten_nor_used_when_damaged(toy_policy):
    model = shutil.copytree(toy_policy, Path("run")) / "model.safetensors"
    assert "cannot write" in refusal("compress", "--model", "run", "--output", model, LONG)
    assert "also an input" in refusal("compress", "--model", "run", "--output", "run/config.yaml", LONG)
    overwrite_some_bytes(model)
    assert "checksum" in refusal("compress", "--model", "run", LONG)


def test_a_damaged_shard_is_refused(toy):
    overwrite_some_bytes(shutil.copytree(toy, Path("corpus")) / "shard-00000.arrow")
    assert "checksum" in refusal("pretrain-slm", "--config", "demo", "--data", "corpus")


def test_a_damaged_parser_is_refused():
    folder = shutil.copytree(parser_install.find_parser(), Path("copy"))
    (folder / "SHA256SUMS").write_text(parser_install._checksums(folder))
    rlc("fetch", "parser", folder)
    overwrite_some_bytes(folder / "parser" / "model")
    assert "checksum" in refusal("fetch", "parser", folder)


def test_training_goes_on_when_nobody_reads_its_notices(toy):
    command = [*RLC, "pretrain-slm", "--config", "demo", "--data", toy, "--set", "max_steps=3", "--out", "run"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        process.stdout.close()
    assert process.returncode == 0
    assert run_info(Path("run"))["finished"]
