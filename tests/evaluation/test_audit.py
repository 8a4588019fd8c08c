import json
from pathlib import Path

from support import json_lines, rlc


def test_counts_and_the_cleaned_copy():
    rows = [
        {
            "text": "The council closed the old bridge today.",
            "compression": "The council closed the bridge.",
            "desk": "city",
        },
        {"text": "THE COUNCIL CLOSED THE OLD BRIDGE TODAY", "compression": "THE COUNCIL CLOSED THE BRIDGE"},
        {"text": "The mayor said she will resign in June.", "compression": "She will resign."},
        {"text": "Two firms have applied for a licence to drill.", "compression": "Two firms have applied for."},
        {"text": "Prices rose sharply in May.", "compression": "Higher prices."},
        {"text": "Snow closed the airport.", "compression": "Snow closed the airport."},
    ]
    Path("train.jsonl").write_text("\n".join(map(json.dumps, rows)))
    Path("test.txt").write_text("snow closed the airport .\n")
    found = json.loads(rlc("audit", "train.jsonl", "test.txt", "--clean", "clean.jsonl", "--format", "json").stdout)
    assert (found["sentences"], found["duplicates"], found["unalignable"], found["overlap"]) == (
        6,
        1,
        1,
        {"test.txt": 1},
    )
    assert found["filtered"] == {"any": 1, "ratio over 0.85": 1}
    assert (found["flawed_references"]["p-pron"], found["flawed_references"]["finish"]) == (1, 1)
    assert [found["distributions"]["sentence tokens"][end] for end in ("min", "max")] == [5, 10]
    assert json_lines(Path("clean.jsonl").read_text()) == rows[:1]
    assert "left after cleaning" in rlc("audit", "test.txt").stdout
