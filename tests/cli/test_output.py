import gzip
import os
import sys
from pathlib import Path

import pytest

from rl_compress.cli.output import check_output, open_output
from rl_compress.errors import RlcError


def write(name, *batches, job=None):
    with open_output(Path(name), job) as output:
        for batch in batches:
            output.write(batch, ["ok"])


def test_a_gzipped_output_resumes():
    with pytest.raises(AttributeError):
        write("out.txt.gz", "one\n", None, job="same")
    assert not Path("out.txt.gz").exists()
    write("out.txt.gz", "two\n", job="same")
    assert gzip.decompress(Path("out.txt.gz").read_bytes()) == b"one\ntwo\n"


@pytest.mark.parametrize("job", ["another", None])
def test_another_job_starts_afresh(job):
    with pytest.raises(AttributeError):
        write("out.txt", "one\n", None, job="first")
    write("out.txt", "two\n", job=job)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.txt", "two\n")]


def test_a_pipe_and_a_link_are_written_through():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    write("pipe", "one\n")
    assert os.read(reader, 99) == b"one\n"
    os.close(reader)
    Path("link").symlink_to("real")
    write("link", "two\n")
    assert Path("real").read_text() == "two\n"


def test_an_input_is_known_behind_a_redirection(monkeypatch):
    source = Path("in.txt")
    with source.open("a+") as file:
        monkeypatch.setattr(sys, "stdin", file)
        with pytest.raises(RlcError, match="also an input"):
            check_output(source, ["-"])
        monkeypatch.setattr(sys, "stdout", file)
        with pytest.raises(RlcError, match="standard output is also an input"):
            check_output(None, [source])


@pytest.mark.parametrize(("name", "cause"), [(".", "it is a folder"), ("missing/out.txt", "there is no folder")])
def test_an_impossible_output_is_refused_before_any_work(name, cause):
    with pytest.raises(RlcError, match=cause):
        check_output(Path(name), [])
