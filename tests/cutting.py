"""Cutting a text as a policy might, but at random."""

from rl_compress.decoding.review import Decoded
from rl_compress.shortening.draft import Draft
from rl_compress.shortening.options import Options
from rl_compress.text.splitter import Splitter

SPLITTER = Splitter()


def randomly_cut(source, rng, **options):
    draft = Draft(source, Options.of(options))
    for prose in draft.prose:
        [prose.sentence] = SPLITTER.parse([prose.text])
        forced = prose.holds.forced(prose.sentence)
        mask = [rng.random() < 0.6 or index in forced for index in range(len(prose.sentence))]
        mask[rng.choice([index for index, word in enumerate(prose.sentence.words) if word.isalpha()])] = True
        draft.decide(prose, Decoded(mask))
    return draft.text()
