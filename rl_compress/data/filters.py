"""The filter that Puzikov (2021) applied to training pairs."""

from rl_compress.data.corpus import Example

MAX_TOKENS, MAX_KEPT, MAX_TOKEN_CHARS, MAX_RATIO = 50, 17, 15, 0.85


def filter_reasons(example: Example) -> list[str]:
    """Why the filter would remove this example; empty if it stays."""
    length = len(example.sentence)
    kept = max((sum(reference.mask) for reference in example.references), default=0)
    checks = {
        f"over {MAX_TOKENS} tokens": length > MAX_TOKENS,
        f"over {MAX_KEPT} kept": kept > MAX_KEPT,
        f"a token over {MAX_TOKEN_CHARS} characters": any(len(t) > MAX_TOKEN_CHARS for t in example.sentence.tokens),
        f"ratio over {MAX_RATIO}": kept > MAX_RATIO * length,
    }
    return [reason for reason, applies in checks.items() if applies]
