"""The records of the official Google sentence-compression files (Filippova and Altun, 2013)."""

from typing import Any

from rl_compress.data.records import BadRecord

_ROOT_ID = -1


def is_official_record(fields: dict[str, Any]) -> bool:
    return isinstance(fields.get("graph"), dict) or isinstance(fields.get("source_tree"), dict)


def official_fields(record: dict[str, Any]) -> dict[str, Any]:
    """The dataset's own tokens and labels, or the two texts where an export left the trees out."""
    try:
        text = (record.get("graph") or record["source_tree"])["sentence"]
        if "source_tree" not in record or "compression_untransformed" not in record:
            return {"text": text, "compression": record["compression"]["text"]}
        forms = {
            word["id"]: word["form"] for node in _rows(record["source_tree"]["node"]) for word in _rows(node["word"])
        }
        kept = {edge["child_id"] for edge in _rows(record["compression_untransformed"]["edge"])}
        ids = sorted(forms.keys() - {_ROOT_ID})
    except (KeyError, TypeError, AttributeError) as error:
        raise BadRecord(f"not a complete record of the Google dataset (at {error})") from error
    labels = [int(word_id in kept) for word_id in ids]
    if ids and forms[ids[-1]] == ".":  # the training files' edges leave out the closing stop
        labels[-1] = 1
    return {"text": text, "tokens": [forms[word_id] for word_id in ids], "labels": labels}


def _rows(value: Any) -> list[dict[str, Any]]:
    """Hugging Face exports may store a list of objects as one object of lists."""
    if isinstance(value, dict):
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    return list(value)
