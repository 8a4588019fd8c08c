"""The ratings here are made up by the tests. No person gave them."""

import csv
import json
from pathlib import Path

import pytest

from rl_compress.evaluation.rating_analysis import krippendorff_alpha

from support import refusal, rlc


def export(*arguments):
    texts = [f"The council closed {number} old roads today." for number in range(11)] + ["=1+1 was typed in the cell."]
    Path("data.txt").write_text("\n".join(texts))
    Path("sound.txt").write_text("\n".join(text.replace(" old", "") for text in texts))
    Path("broken.txt").write_text("\n".join(text.replace(" roads today.", " .") for text in texts))
    rlc("ratings", "export", "--data", "data.txt", "sound.txt", "broken.txt", "--out", "sheet.csv", *arguments)
    with Path("sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def save_as_a_spreadsheet_might(name, header, rows):
    with Path(name).open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([[*header, "remarks"], *sorted(rows), [""] * len(header)])


def test_a_sheet_is_blind_and_holds_no_formula():
    _, *rows = export()
    assert len(rows) == 23  # the two systems agree on one sentence
    assert not any(cell.startswith("=") or "sound" in cell or " ." in cell for row in rows for cell in row)
    assert [row[1] for row in rows] != sorted(row[1] for row in rows)
    assert "already exists" in refusal("ratings", "export", "--data", "data.txt", "sound.txt", "--out", "sheet.csv")


def test_scales_round_trip():
    header, *rows = export()
    for name, good in (("one.csv", "5"), ("two.csv", "4,0")):
        save_as_a_spreadsheet_might(
            name, header, [[*row[:3], "1" if row[2].endswith("old.") else good, ""] for row in rows]
        )
    arguments = ["ratings", "import", "one.csv", "two.csv", "--key", "sheet.key.json"]
    [result] = json.loads(rlc(*arguments, "--format", "json").stdout)["results"].values()
    assert [result["means"][name]["mean"] for name in ("sound", "broken")] == pytest.approx([4.5, (11 + 4.5) / 12])
    assert result["differences"]["sound minus broken"]["p_value"] < 0.01
    assert 0.8 < result["agreement"] < 1
    assert result["spearman"]["grammar"] > 0.5
    assert "Krippendorff" in rlc(*arguments).stdout
    save_as_a_spreadsheet_might("two.csv", header, [[*rows[0][:3], "7", ""]])
    assert "two.csv, line 2: a rating is a whole number" in refusal(*arguments)


def test_error_classes_round_trip():
    header, *rows = export("--kind", "errors")
    assert "no ratings yet" in refusal("ratings", "import", "sheet.csv", "--key", "sheet.key.json")
    save_as_a_spreadsheet_might(
        "one.csv", header, [[*row[:3], "Finish, info_miss" if row[2].endswith("old.") else "none"] for row in rows]
    )
    results = json.loads(rlc("ratings", "import", "one.csv", "--key", "sheet.key.json", "--format", "json").stdout)[
        "results"
    ]
    assert [results[name]["means"]["broken"]["mean"] for name in ("finish", "stitch")] == pytest.approx([11 / 12, 0])


def test_alpha_by_hand():
    # Within units the mean squared difference is 1/3; over all ordered pairs of the six values it is 18/30.
    assert krippendorff_alpha([[0, 0], [1, 1], [0, 1], [1]]) == pytest.approx(1 - (1 / 3) / (18 / 30))
