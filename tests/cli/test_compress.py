import csv
import io
import json
import os
import subprocess
from pathlib import Path

import pytest

from rl_compress.cli import compress_job, compress_records
from rl_compress.decoding.system import System

from support import RLC, json_lines, refusal, rlc

LONG = (
    "The city council, which met on Tuesday, voted to close the old river bridge for repairs despite loud objections."
)
GERMAN = "Die Regierung hat am Montag ein neues Gesetz beschlossen."


def test_one_line_out_for_each_line_in():
    result = rlc("compress", input=f"{LONG}\n\n{GERMAN}\nx = f(y);\n")
    first, *rest = result.stdout.split("\n")
    assert "council" in first
    assert len(first) < 0.8 * len(LONG)
    assert rest == ["", GERMAN, "x = f(y);", ""]
    assert result.stderr == "4 records: 1 ok, 1 unchanged, 2 unsupported\n"


def test_json_lines_keep_the_records_own_fields():
    Path("in.jsonl").write_text(json.dumps({"id": 7, "text": LONG, "compression": "mine", "status": "draft"}))
    [row] = json_lines(rlc("compress", "--input", "in.jsonl").stdout)
    assert (row["id"], row["input_compression"], row["input_status"], row["status"]) == (7, "mine", "draft", "ok")
    assert "".join(LONG[start:end] for start, end in row["spans"]).replace(" ", "") == row["compression"].replace(
        " ", ""
    )


def test_a_csv_comes_back_whole():
    rows = [["Status", "Text", "n", "n"], ["new", LONG, "007", "a;b"], ["", "", "2", 'two\n"lines"']]
    with Path("in.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    rlc("compress", "--input", "in.csv", "--output", "out.csv")
    written = list(csv.reader(io.StringIO(Path("out.csv").read_bytes().decode(), newline=""), delimiter=";"))
    assert [row[:4] for row in written] == rows
    assert written[0][4:] == ["compression", "ratio", "rlc_status", "confidence"]
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.csv"]
    assert "also an input" in refusal("compress", "--input", "in.csv", "--output", "./in.csv")


def test_the_diff_shows_the_whole_source():
    shown = rlc("compress", "--format", "diff", LONG).stdout
    assert "[-" in shown
    assert shown.replace("[-", "").replace("-]", "") == LONG + "\n"


def test_keep_outranks_length_and_strict_says_so():
    Path("terms.txt").write_text("objections\n\nnot in the text\n")
    keep = "--keep", "Tuesday", "--keep-file", "terms.txt"
    arguments = ["compress", "--max-words", 4, *keep, "--format", "jsonl", LONG]
    [row] = json_lines(rlc(*arguments).stdout)
    assert row["status"] == "cannot_fit"
    assert "on Tuesday" in row["compression"]
    assert "despite objections" in row["compression"]
    rlc(*arguments, "--strict", code=1)


def test_the_threshold_decoder_refuses_what_it_cannot_honour():
    assert "tree decoder" in refusal("compress", "--decoder", "threshold", "--max-words", 5, LONG)


def test_one_bad_record_does_not_lose_the_others():
    good = json.dumps({"text": LONG})
    Path("in.jsonl").write_text("\n".join([good, "{broken", '{"text": 5}', good]))
    result = rlc("compress", "--input", "in.jsonl")
    assert [row["status"] for row in json_lines(result.stdout)] == ["ok", "error", "error", "ok"]
    assert "in.jsonl, line 2: not valid JSON" in result.stderr


def test_it_fails_if_no_record_could_be_read():
    Path("in.jsonl").write_text('{"body": "It rained."}\n')
    assert "no field named text" in rlc("compress", "--input", "in.jsonl", code=1).stderr


def test_a_bug_is_no_fault_of_a_record(monkeypatch):
    monkeypatch.setattr(System, "decode", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        rlc("compress", "--output", "out.txt", LONG)
    assert not Path("out.txt").exists()


def test_another_encoding_stops_it_until_it_is_named():
    Path("in.csv").write_bytes(f'text,place\n"{LONG}",café\n'.encode("cp1252"))
    assert "--encoding" in refusal("compress", "--input", "in.csv", "--output", "out.csv")
    assert "café" in rlc("compress", "--input", "in.csv", "--encoding", "cp1252").stdout


def test_records_bring_their_own_options():
    options = [{"max_words": 6}, {"max_words": "six"}, None, {"keep": ["Tuesday"], "max_words": None}, {"typo": 1}, []]
    lines = "".join(json.dumps({"text": LONG, "options": own}) + "\n" for own in options)
    rows = json_lines(rlc("compress", "--record-options", "--max-words", 50, input=lines).stdout)
    assert [row["status"] for row in rows] == ["ok", "error", "unchanged", "ok", "error", "error"]
    assert len(rows[0]["compression"].split()) <= 6
    assert "max_words must be a whole number" in rows[1]["error"]
    assert "Tuesday" in rows[3]["compression"]


def test_records_can_share_one_limit():
    output = rlc("compress", "--share-limit", "--max-words", 30, input=f"{LONG}\nIt rained.\n{LONG}\n").stdout
    assert len(output.splitlines()) == 3
    assert 25 <= len(output.split()) <= 30


def test_a_stray_quotation_mark_costs_one_row():
    Path("in.csv").write_text(f'id,text\n1,"Never closed\n2,It rained.\n3,"{LONG}"\n')
    result = rlc("compress", "--input", "in.csv", "--format", "jsonl")
    assert [(row["id"], row["status"]) for row in json_lines(result.stdout)] == [
        ("1", "error"),
        ("2", "unchanged"),
        ("3", "ok"),
    ]
    assert "in.csv, line 2: broken quoting" in result.stderr


def test_text_that_starts_like_a_formula_stays_text():
    [_, row] = csv.reader(io.StringIO(rlc("compress", "--format", "csv", "=SUM(A1:A9)").stdout))
    assert row[:2] == ["'=SUM(A1:A9)"] * 2


def test_a_killed_job_resumes_and_never_looks_complete(monkeypatch):
    Path("in.txt").write_text("".join(f"{LONG[:-1]} from {number} drivers.\n" for number in range(9)))
    rlc("compress", "--input", "in.txt", "--output", "whole.txt")
    monkeypatch.setattr(compress_records, "BATCH_RECORDS", 2)
    real, lines = compress_job.CompressJob.__call__, []

    def die_once_at_line_five(job, records):
        lines.extend(record.line for record in records)
        if records and lines == [1, 2, 3, 4, 5, 6]:
            raise KeyboardInterrupt
        return real(job, records)

    monkeypatch.setattr(compress_job.CompressJob, "__call__", die_once_at_line_five)
    rlc("compress", "--input", "in.txt", "--output", "out.txt", code=1)
    assert not Path("out.txt").exists()
    with Path("out.txt.partial").open("a") as partial:
        partial.write("half a li")
    assert "9 records: 9 ok" in rlc("compress", "--input", "in.txt", "--output", "out.txt").stderr
    assert lines == [1, 2, 3, 4, 5, 6, 5, 6, 7, 8, 9]
    assert Path("out.txt").read_text() == Path("whole.txt").read_text()


def test_workers_agree_with_one_process(monkeypatch):
    monkeypatch.setattr(compress_records, "BATCH_RECORDS", 3)
    Path("in.txt").write_text(
        "".join(f"{number} members of the board, which met today, have resigned.\n" for number in range(20))
    )
    assert rlc("compress", "--input", "in.txt", "--workers", 2).stdout == rlc("compress", "--input", "in.txt").stdout


def test_a_slow_pipe_is_answered_in_utf_8_and_a_closed_one_is_quiet():
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*RLC, "compress"], env=ascii_locale, bufsize=0, **pipes) as process:
        process.stdin.write("The café closed.\n".encode())
        assert process.stdout.readline().decode() == "The café closed.\n"
        process.stdout.close()
        process.stdin.write(b"The bar opened.\n")
        assert process.wait(60) == 0
        assert process.stderr.read() == b""


@pytest.mark.parametrize("text", [" ".join([LONG] * 60), "word after word " * 400, "(" * 5000 + " It is the end."])
def test_long_records(text):
    [row] = json_lines(rlc("compress", "--format", "jsonl", "--max-chars", 600, text).stdout)
    assert row["compression"]
    assert len(row["compression"]) <= 600 or row["status"] == "cannot_fit"
