import re
import textwrap
from pathlib import Path

import pytest

import rl_compress

from support import json_lines, refusal, rlc

LONG = (
    "The city council, which met on Tuesday, voted to close the old river bridge for repairs despite loud objections."
)
MAYOR = "As a matter of fact, the mayor, who was elected last year, will visit the new school in the spring."
DOCUMENTS = {
    "a.md": f"# {LONG}\n\n{textwrap.fill(f'{LONG} {MAYOR}', 60)}\n\n```\n{LONG}\n```\n",
    "a.html": f"<h1>{LONG}</h1>\n<p>{MAYOR}</p>\n<pre>{LONG}</pre>",
    "a.srt": f"1\n00:00:01,000 --> 00:00:09,000\n{MAYOR[:57]}\n\n2\n00:00:09,000 --> 00:00:19,000\n{MAYOR[58:]}\n",
    "a.vtt": f"WEBVTT\n\nNOTE {LONG}\n\n00:01.000 --> 00:09.000 line:0\n<v Anna>{MAYOR}\n",
}


def srt(*cues):
    """From pairs of seconds and text."""
    starts = [sum(seconds for seconds, _ in cues[:number]) for number in range(len(cues) + 1)]
    times = [f"00:00:{at:06.3f}".replace(".", ",") for at in starts]
    return "".join(f"{n + 1}\n{times[n]} --> {times[n + 1]}\n{text}\n\n" for n, (_, text) in enumerate(cues))


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_comes_back_as_it_was_saved(name, encoding):
    saved = DOCUMENTS[name].replace("\n", "\r\n").encode(encoding)
    Path(name).write_bytes(saved)
    assert rlc("compress", "--input", name, "--ratio", 1).stdout_bytes == saved
    rlc("compress", "--input", name, "--output", f"short-{name}")
    short = Path(f"short-{name}").read_bytes()
    assert short[:2] == saved[:2]
    assert len(short) < len(saved)
    assert short.decode(encoding).count(LONG) == DOCUMENTS[name].count(LONG)
    assert not re.search("(?<!\r)\n", short.decode(encoding))


def test_other_formats_for_a_document():
    Path("a.md").write_text(DOCUMENTS["a.md"])
    [row] = json_lines(rlc("compress", "--input", "a.md", "--format", "jsonl").stdout)
    assert (row["line"], row["status"]) == (3, "ok")
    assert row["compression"] in rlc("compress", "--input", "a.md").stdout
    assert (
        re.sub(r"\[-|-\]", "", rlc("compress", "--input", "a.md", "--format", "diff").stdout).strip()
        == DOCUMENTS["a.md"].strip()
    )
    as_lines = rlc("compress", "--input", "a.md", "--input-format", "text")
    assert f"{len(DOCUMENTS['a.md'].splitlines())} records" in as_lines.stderr
    assert "its own format" in refusal("compress", "--input", "a.md", "--output", "a.html")


def test_wrapped_prose_is_compressed_by_sentence_and_wrapped_again(compressor):
    output = compressor.compress(textwrap.fill(f"{LONG} {MAYOR}", 60), input_format="prose").text
    assert output.split() == compressor.compress(f"{LONG} {MAYOR}").text.split()
    assert all(45 < len(line) <= 60 for line in output.splitlines()[:-1])


@pytest.mark.parametrize("model", ["bundled", "bundled-1"])
def test_emphasis_is_whole_or_gone_at_any_length(model):
    compressor, source = rl_compress.load(model), LONG.replace("the old river bridge", "*the old river bridge*")
    for ratio in (0.3, 0.5, 0.7):
        output = compressor.compress(source, input_format="markdown", ratio=ratio).text
        assert "*the old river bridge*" in output or not re.search(r"\*|old|river|bridge", output)


@pytest.mark.parametrize(
    ("kind", "broken", "message"),
    [
        ("markdown", "```python\nx = 1", "never closed"),
        ("html", "<!-- a note", "never closed"),
        ("html", "<pre>x = 1", "never closed"),
        ("srt", f"2\n00:00:09 -> 00:00:10\n{LONG}", "no timing"),
        ("srt", f"00:00:09,000 --> 00:00:08,000\n{LONG}", "does not end after"),
    ],
)
def test_what_is_broken_is_reported_and_kept(kind, broken, message):
    opening = srt((9, MAYOR)) if kind == "srt" else f"{MAYOR}\n\n\n\n"
    result = rlc("compress", "--input-format", kind, input=opening + broken)
    assert re.search(f"line 5: .*{message}", result.stderr)
    assert result.stdout.endswith(broken)
    assert len(result.stdout) < len(opening + broken)


def test_only_cues_that_are_too_fast_change(compressor):
    slow, fast = "Well, you know, I really think that", "we should actually close the very old bridge today."
    source = srt((4, slow), (2.7, fast), (0.5, "Nobody called."))
    result = compressor.compress(source, input_format="srt", max_cps=17)
    assert [part.status for part in result.parts] == ["unchanged", "ok", "cannot_fit"]
    assert 30 < len(result.parts[1].text) <= 17 * 2.7
    assert result.text == source.replace(fast, result.parts[1].text)
    listed = rlc("compress", "--input-format", "srt", "--max-cps", 17, "--strict", input=source, code=1).stderr
    assert "line 11: cannot fit: Nobody called." in listed


def test_a_changed_cue_has_two_short_lines_at_most(compressor):
    [cue] = compressor.compress(srt((4.6, MAYOR)), input_format="srt", max_cps=17).parts
    assert cue.status == "ok"
    assert [len(line) <= 42 for line in cue.text.splitlines()] in ([True], [True, True])


def test_lines_of_a_programs_output_are_left_alone(compressor):
    output = "build of the whole project succeeded\ntests of the new module failed\n"
    result = compressor.compress(f"{LONG}\n{output}")
    assert result.status == "ok"
    assert result.text.endswith(f".\n{output}")


def test_a_limit_counts_the_markup_and_spares_instructions(compressor):
    prompt = f"<task>\n{LONG} Answer in French. {MAYOR}\n</task>\n```\nx = 1\n```"
    for limit in (35, 20):
        result = compressor.compress(prompt, max_words=limit)
        assert result.status == "ok"
        assert len(result.text.split()) <= limit
        assert "in French." in result.text
    assert compressor.compress(prompt, max_words=7).status == "cannot_fit"


def test_the_diff_spells_out_terminal_escapes():
    shown = rlc("compress", "--format", "diff", LONG.replace("council", "\x1b]0;title\x07\x1b[2Jcouncil")).stdout
    assert "\\x1b]0;title\\x07\\x1b[2Jcouncil" in shown


@pytest.mark.parametrize("opening", ["Write", "Could you please write", "I need you to write"])
def test_a_request_keeps_its_bounds(compressor, opening):
    assert "under 50 words" in compressor.compress(f"{opening} a friendly reply to {{name}}, in under 50 words.").text
