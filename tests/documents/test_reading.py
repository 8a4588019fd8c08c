"""What each reader takes for prose."""

import random

import pytest

from rl_compress.documents.formats import read_layout

from cutting import randomly_cut

P = "The council closed the very old bridge today."
WIDE = "The tool falls back on its own build whenever it cannot find any compiler"
CUE = "1\n00:00:01,000 --> 00:00:03,000\n"


@pytest.mark.parametrize(
    ("kind", "source", "passages"),
    [
        ("markdown", f"---\n---\n\n{P}\n\n```yaml\n---\n{P}\n```", [P]),
        ("markdown", f'<h1 align="center">{P}</h1>\n\n<table><tr><td><pre>\n{P}\n</pre>', []),
        ("markdown", f"<details>\n<p>{P}</p>\n\n<task>\n- {P}\n</task>", [P, P]),
        ("markdown", f"| a |\n|---|\n| {P}<br>{P} |", [P, P]),
        (
            "markdown",
            f"{WIDE}\nfor any of the platforms in this list:",
            [f"{WIDE} for any of the platforms in this list:"],
        ),
        ("markdown", f"{P[:-1]}[^1].\n\n[^1]: {P}\n\n:::note\n{P}\n:::", [P, P, P]),
        ("html", f"<p>{P}\n<img src=a.png></p><p>A &# sign. {P}</p>", [P + " ", f"A &# sign. {P}"]),
        (
            "html",
            "<p>The council would not<br>close the old bridge.</p>",
            ["The council would not close the old bridge."],
        ),
        ("srt", f"{CUE}MAN (on phone): {P}\nWOMAN #2: {P}", [P, P]),
        ("srt", f"{CUE}JOHN: \n(door opens) {P}", ["", P]),
        ("srt", f"{CUE}<i>We closed it\n</i>", ["We closed it "]),
        ("vtt", "WEBVTT\n\n00:00.000 --> 00:02.000\n \nwe<00:00:00.500><c> closed</c>\n", ["we closed"]),
        ("prose", f"Usage\n~~~~~\n\n{WIDE} in\nLondon: nobody knows why.", [f"{WIDE} in London: nobody knows why."]),
        (None, f'[{{"a": "{P}"}}, "{P}"] \n{P}', [P]),
        (None, f'def f(x):\n    """\n    {P}\n    """\n// {P}\n10:11:12 {P}\nweb_1  | {P}\nError: {P}', []),
        (None, f"<code> tags are what you should use here.\n{P}", [" tags are what you should use here.", P]),
        (None, f"    {P}\n    Tom: {P}\n1. {P}", [P, P, P]),
    ],
)
def test_what_is_prose(kind, source, passages):
    layout = read_layout(source, kind)
    assert [passage.text for passage in layout.passages] == passages
    assert not layout.faults
    assert len(randomly_cut(source, random.Random(0), input_format=kind)) <= len(source)


def test_html_within_markdown_is_not_cut_into():
    elements = "<code>git push origin main</code>", '<a href="x">the full guide</a>'
    for seed in range(10):
        output = randomly_cut(
            "Please run {} and read {} today.".format(*elements), random.Random(seed), input_format="markdown"
        )
        assert all(element in output for element in elements)


@pytest.mark.parametrize(
    ("kind", "source", "left"),
    [
        ("markdown", f"# A\n\n{P}\n\n    make all\n", "# A\n\n    make all\n"),
        (None, f"# A\n{P}\n\n# B", "# A\n\n# B"),
        ("markdown", f"[^1]: {P}\n\n# B", None),
        ("markdown", f"- one\n\n{P}\n\n- two", None),
        ("markdown", f"**Note**  \n{P}\n\nNext.", None),
    ],
)
def test_a_paragraph_goes_only_where_the_rest_can_stand(kind, source, left):
    layout = read_layout(source, kind)
    assert (layout.assembled([""]) if layout.passages[0].may_go else None) == left


def test_unclosed_markup_in_a_record_is_reported(compressor):
    [fault] = compressor.compress(f"{P}\n```\n{P}").parts
    assert (fault.line, fault.status) == (2, "error")
