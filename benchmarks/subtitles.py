"""How many cues `--max-cps 17` brings under the limit.

subtitles.py OUT FILE...   also writes each changed sentence to OUT/sources.txt and OUT/outputs.txt, to be judged
"""

import sys
from collections import Counter
from pathlib import Path

import rl_compress
from rl_compress.shortening.draft import Draft
from rl_compress.shortening.options import Options
from rl_compress.text.rebuild import rebuild

OPTIONS = Options.of({"input_format": "srt", "max_cps": 17})


def main(out, *paths):
    shortener, counts, pairs = rl_compress.load()._shortener, Counter(), []
    for path in paths:
        draft = Draft(Path(path).read_text(encoding="utf-8-sig"), OPTIONS)
        [result] = shortener.finished([draft], OPTIONS)
        counts.update(part.status for part in result.parts)
        for prose in draft.prose:
            for tokens, sentence in zip(prose.sentence.tree_ranges(), prose.sentence.parts(), strict=True):
                if not all(mask := prose.decoded.mask[tokens.start : tokens.stop]):
                    pairs.append([rebuild(sentence, each).text for each in ([True] * len(mask), mask)])
    out.mkdir(parents=True, exist_ok=True)
    for name, texts in zip(("sources", "outputs"), zip(*pairs, strict=True), strict=True):
        (out / f"{name}.txt").write_text("".join(text + "\n" for text in texts), encoding="utf-8")
    fast = counts["ok"] + counts["cannot_fit"]
    print(f"{counts.total()} cues, {fast} too fast, {counts['ok']} ({counts['ok'] / fast:.0%}) now under the limit")
    print(f"{len(pairs)} sentences changed")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
