"""Whatever words a policy deletes, a document keeps its structure. Each format is read back by another parser."""

import random
import re
from html.parser import HTMLParser

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rl_compress.documents import plain
from rl_compress.documents.layout import Layout

from cutting import randomly_cut

WORDS = "the council said that it would close the old bridge, but not today. The mayor agreed".split()
# Harmless where they stand, and markup if a cut brings them to the start of a line, or together.
HAZARDS = ["-", "1.", "#", ">", "*", "+", "===", "<", "!", "&", ";", "[x]", "(y)", "_", "--", "|", "Tom:"]
MARKDOWN = ["*very old*", "**not now**", "`a  *b*`", "[a link](http://example.com/a_b)", "![i](i.png)", "&amp;", "\\*"]
HTML = ["<em>very old</em>", '<a href="/a?b=1">a link</a>', "<code>a  b</code>", "<span>it was</span>", "&lt;", "<img>"]
IN_RECORDS = ["{name}", "{{ user.name }}", "<b>bold words</b>", "\x1b[1mloud\x1b[0m", '{"a": [1, 2]}', "%(count)d"]
seeds, endings = st.integers(0, 2**32), st.sampled_from(["\n", "\r\n"])


def line_of(rng, extras, hazards=HAZARDS):
    pools = rng.choices([WORDS, hazards or WORDS, extras], [8, 1, 1], k=rng.randint(4, 13))
    return " ".join(["The", "people", *map(rng.choice, pools), "have"])


def is_subsequence(few, many):
    rest = iter(many)
    return all(item in rest for item in few)


def markdown_of(rng):
    def lines(first, rest):
        return first + f"\n{rest}".join(line_of(rng, MARKDOWN) for _ in range(rng.randint(1, 3))) + "."

    kinds = [
        lambda: lines("", ""),
        lambda: lines("- ", "  ") + "\n" + lines("- [ ] ", "  "),
        lambda: lines("1. ", "   ") + "\n" + lines("   * ", "     "),
        lambda: lines("> ", "> "),
        lambda: "## " + line_of(rng, MARKDOWN),
        lambda: f"```text\n{lines('', '')}\n```",
        lambda: f"| a | b |\n|---|---|\n| {line_of(rng, MARKDOWN, [])} | {line_of(rng, MARKDOWN, [])} |",
    ]
    return f"---\ntitle: {' '.join(WORDS)}\n---\n\n" + "\n\n".join(rng.choice(kinds)() for _ in range(4)) + "\n"


def markdown_structure(text):
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    blocks = [(each.type, each.markup, each.content * (each.type != "inline")) for each in tokens]
    inner = (child for each in tokens for child in each.children or ())
    return blocks, [(each.type, each.content, each.attrs) for each in inner if each.type not in ("text", "softbreak")]


@given(seeds, endings)
def test_markdown(seed, ending):
    rng = random.Random(seed)
    source = markdown_of(rng).replace("\n", ending)
    output = randomly_cut(source, rng, input_format="markdown")
    (blocks, inline), (new_blocks, new_inline) = map(markdown_structure, (source, output))
    assert new_blocks == blocks
    assert is_subsequence(new_inline, inline)
    assert output.count("![i](i.png)") == source.count("![i](i.png)")
    assert set(re.findall(r"\r?\n", output)) == {ending}
    assert output.startswith(source[: source.index("---", 3)])


def html_tags(text):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda *tag: tags.append(tag)
    parser.handle_endtag = parser.handle_comment = lambda name: tags.append((name, None))
    parser.feed(text)
    parser.close()
    return tags


@given(seeds, endings)
def test_html(seed, ending):
    rng = random.Random(seed)
    names = rng.choices(["p", "li", "td", "pre", "script", "div"], k=4)
    source = "".join(f"<{name}>{line_of(rng, HTML)}{ending}  {line_of(rng, HTML)}.</{name}>{ending}" for name in names)
    output = randomly_cut(source, rng, input_format="html")
    lasting = [[tag for tag in html_tags(text) if tag[0] not in ("em", "a", "code")] for text in (source, output)]
    assert lasting[0] == lasting[1]
    assert is_subsequence(*(re.findall(r"<(?:em|a|code)\b.*?</\w+>", text) for text in (output, source)))
    assert all(each[0] in output for each in re.finditer(r"<(pre|script)>.*?</\1>", source, re.DOTALL))


@given(seeds, endings, st.sampled_from(["srt", "vtt"]))
def test_subtitles(seed, ending, kind):
    rng, cues = random.Random(seed), []
    for number in range(1, 7):
        first, second = (line_of(rng, ["<i>so far</i>"], ["-", ">", "--", "12"]) for _ in range(2))
        text = rng.choice([first, f"{first}\n{second}.", f"- {first}.\n- {second}", f"ANNA: {first}.", "[door slams]"])
        timing = f"00:00:{number:02},000 --> 00:00:{number:02},900".replace(",", "." if kind == "vtt" else ",")
        cues.append(f"{number}\n{timing}\n{text}\n\n")
    source = ("WEBVTT\n\n" * (kind == "vtt") + "".join(cues)).replace("\n", ending)
    output = randomly_cut(source, rng, input_format=kind)
    before, after = (pysubs2.SSAFile.from_string(text.replace(ending, "\n"), kind) for text in (source, output))
    assert [(cue.start, cue.end) for cue in after] == [(cue.start, cue.end) for cue in before]
    for old, new in zip(before, after, strict=True):
        old_words, new_words = (re.findall(r"\w+", cue.plaintext.lower()) for cue in (old, new))
        assert new_words and is_subsequence(new_words, old_words)
        assert re.findall(r"(?m)^(?:- |ANNA: )", new.plaintext) == re.findall(r"(?m)^(?:- |ANNA: )", old.plaintext)
    assert re.findall("</?i>", output) == re.findall("</?i>", source)


@given(seeds, endings)
def test_records(seed, ending):
    rng = random.Random(seed)
    fixed = [
        "```",
        " ".join(WORDS),
        "```",
        "<rules>",
        "2024-01-02 10:11:12 the job that it ran has failed",
        '{"a":',
        "1}",
    ]
    prose = [f"{rng.choice(['', '- ', '2) ', 'User: '])}{line_of(rng, IN_RECORDS)} mark{n}." for n in range(3)]
    source = ending.join([prose[0], *fixed, *prose[1:]])
    output = randomly_cut(source, rng, protect=r"mark\d")
    lines = output.split(ending)
    assert lines[1:-2] == fixed
    for old, new in zip(prose, [lines[0], *lines[-2:]], strict=True):
        for pattern in (r"mark\d|\{+[^{}]*\}+|</?b>|\x1b\[\dm|%\(count\)d", r"^(?:- |2\) |User: )"):
            assert re.findall(pattern, new) == re.findall(pattern, old)


@pytest.mark.parametrize("kind", ["markdown", "html", "prose", None])
def test_those_cuts_do_shorten(kind):
    rng = random.Random(0)
    sources = [markdown_of(rng) for _ in range(10)]
    assert sum(len(randomly_cut(each, rng, input_format=kind)) for each in sources) < 0.95 * sum(map(len, sources))


@given(st.from_regex(plain._PLAIN_SENTENCE, fullmatch=True, alphabet="AUser aeft,.;'\"“()?!&/-_1"))
def test_the_shortcut_for_a_plain_sentence_changes_nothing(text):
    in_full = Layout(text)
    plain.add_loose_text(in_full, 0, len(text))
    assert plain.read_record(text) == in_full
