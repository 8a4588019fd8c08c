"""The default model on model-written sentences of 27 kinds that are easy to falsify."""

import pytest
from hard_kinds import CASES, passes


@pytest.mark.parametrize("kind", sorted({case["kind"] for case in CASES}))
def test_it_is_not_falsified(compressor, kind):
    cases = [case for case in CASES if case["kind"] == kind]
    outputs = [compressor.compress(case["text"], **case.get("options", {})).text for case in cases]
    assert [output for case, output in zip(cases, outputs, strict=True) if not passes(case, output)] == []
