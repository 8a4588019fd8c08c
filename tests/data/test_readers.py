import csv
import gzip
import io
import json
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions
from rl_compress.errors import RlcError

PAIRS = [("The café closed, sadly.", "The café closed."), ("It rained all day.", "It rained.")]
OBJECTS = [{"text": text, "compression": compression} for text, compression in PAIRS]
JSONL = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in OBJECTS)
CSV = 'text,compression\n"The café closed, sadly.",The café closed.\nIt rained all day.,It rained.\n'
GZIPPED = gzip.compress(JSONL.encode(), mtime=0)


def read(name, content, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_records(Path(name), ReadOptions(**options)))


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.jsonl", JSONL, {}),
        ("a.jsonl.gz", GZIPPED, {}),
        ("gzip-by-content.jsonl", GZIPPED, {}),
        ("a.txt", JSONL, {}),
        ("bom.jsonl", "\ufeff" + JSONL.replace("\n", "\r\n\r\n").rstrip(), {}),
        ("array.json", json.dumps(OBJECTS, indent=2), {}),
        ("array.txt", json.dumps(OBJECTS), {}),
        ("table.txt", "Text\tSummary\n" + "\n".join(map("\t".join, PAIRS)), {}),
        ("names.jsonl", JSONL.replace('"text"', '"Sentence"').replace('"compression"', '"TARGET"'), {}),
        ("a.csv", CSV, {}),
        ("title.csv", "Exported pairs\n\n" + CSV, {}),
        ("semicolons.csv", "Source;Summary\n" + "\n".join(map(";".join, PAIRS)), {}),
        ("a.tsv", "original\tcompressed\n" + "\n".join(map("\t".join, PAIRS)), {}),
        (
            "own.csv",
            CSV.replace("text,compression", "long,short"),
            {"text_field": "long", "reference_fields": ("short",)},
        ),
        ("wide.csv", CSV.encode("utf-16"), {"encoding": "utf-16"}),
        ("notepad.csv", CSV.replace("\n", "\r\n").encode("utf-16"), {}),
        ("big-endian.csv", ("\ufeff" + CSV).encode("utf-16-be"), {}),
        ("old-mac.csv", CSV.replace("\n", "\r"), {}),
        ("two-line-header.csv", '"row\nnumber",' + CSV.replace("\n", "\n1,").removesuffix("1,"), {}),
        ("agency.csv", "Source,Reuters\n" + CSV, {"text_field": "text"}),
        ("sole.csv", CSV.replace("text,", "source,"), {}),
        ("windows.csv", CSV.encode("cp1252"), {"encoding": "cp1252"}),
    ],
)
def test_files_as_people_save_them(name, content, options):
    assert [(record.text, *record.references) for record in read(name, content, **options)] == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CSV.encode("cp1252"), "a.csv, line 2: not valid utf-8.*--encoding"),
        ("a.csv", "Source,Reuters\n" + CSV, "lines 1 and 2 could both be the header.*Source or text"),
        ("a.csv", "It rained all day.,short\nThe bar closed.,original\nRain,original\n", "no header"),
        ("a.xlsx", CSV, "not an .xlsx workbook"),
        ("a.parquet", CSV, "not a Parquet file"),
        ("a.pdf", b"%PDF-1.7", "a.pdf is a PDF"),
        ("a.txt", "Hello there".encode("utf-16-le"), "a.txt is not text.*--encoding utf-16-le"),
        ("a.jsonl", JSONL + "{broken\n", "a.jsonl, line 3: not valid JSON"),
        ("a.jsonl", '{"body": "x"}', "line 1: no field named text.*among body"),
        ("a.jsonl", '{"text": 5}', "`text` must be text"),
        ("a.jsonl", '{"tokens": ["a", "b"], "labels": [1]}', "1 labels for 2 tokens"),
        ("a.jsonl", '{"text": ' + "[" * 100_000, "nested too deeply"),
        ("a.jsonl", '{"text": "a", "b": ' + "[" * 100 + "]" * 100 + "}", "the limit is 100 levels"),
        ("a.json", '[\n{"text": "a"},\n\n{"text": 5}\n]', "a.json, line 4: `text` must be text"),
        ("a.json", '[\n{"text": "a"},\n{"text": "b', "line 3: not valid JSON.*rest of the array is not read"),
        ("a.json", '[{"text": "a"}]\n[{"text": "b"}]', "what follows it is not read"),
        ("a.txt", "x" * 1_000_001, "the limit is 1,000,000"),
        ("a.csv", "a,b\n1,2\n", "no header with a column named text"),
        ("a.csv", "text\nOne, two\n", "line 2: 2 cells under 1 column names"),
        ("a.csv", 'text\n"Never closed\nNext row\n', "line 2: broken quoting"),
        ("a.jsonl.gz", GZIPPED[:-12], "truncated gzip"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_faults_are_named(name, content, message):
    with pytest.raises(RlcError, match=message):
        read(name, content)


@pytest.mark.parametrize("first", ['"No," he said.', '"We will never close it'])
def test_a_tsv_cell_may_open_with_a_quotation(first):
    texts = [first, "It rained.", 'She said "yes" at last.']
    assert [record.text for record in read("a.tsv", "\n".join(["text", *texts]))] == texts


@pytest.mark.parametrize("line", ["Source, a trade paper, closed.", "[1] A footnote.", "{Laughter} It rained.", "text"])
def test_prose_is_not_taken_for_a_header_or_for_json(line):
    assert [record.text for record in read("a.txt", line)] == [line]


def test_quotation_marks_do_not_merge_the_rows_of_a_tsv():
    rows = ['"We will go, he said.\tWe will go.', "It rained hard.\tIt rained.", 'It is 5 by 6"\tIt is.', "A b c\tA"]
    records = read("a.tsv", "\n".join(["text\tcompression", *rows]))
    assert ["\t".join([record.text, *record.references]) for record in records] == rows


def test_several_references():
    assert read("a.jsonl", '{"text": "a b", "summaries": ["a", "b"]}')[0].references == ["a", "b"]


def test_a_label_file_for_each_annotator():
    Path("one").write_text("1 0 1\n0 1\n")
    Path("two").write_text("110\n11\n")
    records = read("tokens.txt", "a b c\nd e\n", label_files=(Path("one"), Path("two")))
    assert records[0].labels == [[True, False, True], [True, True, False]]
    Path("two").write_text("110\n")
    with pytest.raises(RlcError, match=r"two has 1 rows, but tokens\.txt has 2 sentences"):
        read("tokens.txt", "a b c\nd e\n", label_files=(Path("one"), Path("two")))


TEXTS = st.lists(st.text('ab ,;"\t\n\u2028\0é😀', min_size=1).map("word {}".format), min_size=1)


@given(TEXTS, st.sampled_from(",;\t"))
def test_any_text_survives_a_table(texts, delimiter):
    assume(delimiter != "\t" or not any("\n" in text and "\t" in text for text in texts))  # that reads as several rows
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows([("a long column name", "text"), *enumerate(texts)])
    assert [record.text for record in read("a.csv", buffer.getvalue())] == texts


@given(TEXTS)
def test_any_text_survives_json_lines(texts):
    content = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
    assert [record.text for record in read("a.jsonl", content)] == texts
