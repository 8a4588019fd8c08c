"""Each distribution against the enumeration of every mask."""

from collections import Counter
from itertools import product

import pytest
import torch

from rl_compress.policies.distributions.chain import Chain
from rl_compress.policies.distributions.places import Places
from rl_compress.policies.networks.gaps import _cut_arcs
from rl_compress.policies.registry import new_policy
from rl_compress.training.device import CPU

from support import sentence_of

SHORT = sentence_of("cats/NNS/nsubj/1 see/VBP/ROOT/-1 owls/NNS/dobj/1")
LONG = sentence_of("old/JJ/amod/1 cats/NNS/nsubj/2 see/VBP/ROOT/-1 red/JJ/amod/4 owls/NNS/dobj/2")


def every_mask():
    """For both sentences, with a flag for those that fit the sentence."""
    masks = torch.tensor(list(product([False, True], repeat=len(LONG)))).expand(2, -1, -1)
    return masks, torch.stack([~masks[0, :, len(SHORT) :].any(1), torch.ones(masks.shape[1], dtype=torch.bool)])


def random_policy(name, corpus, seed):
    torch.manual_seed(seed)
    policy = new_policy(name, {"hidden_size": 8, "layers": 1}, corpus).policy.eval().requires_grad_(False)
    for parameter in policy.parameters():
        parameter.normal_(0, 0.4)
    return policy


@pytest.mark.parametrize("name", ["birnn", "lstm", "birnn-chain"])
def test_likelihood_entropy_kl_and_samples_agree_with_enumeration(toy_corpus, name):
    first, second = (
        random_policy(name, toy_corpus, seed).distribution([SHORT, LONG], torch.zeros(2)) for seed in (0, 1)
    )
    masks, possible = every_mask()
    if name == "birnn-chain":
        possible &= masks.any(2)
    chances = first.log_prob(masks).exp() * possible
    assert chances.sum(1).tolist() == pytest.approx([1, 1], abs=1e-4)

    def mean(values):
        return pytest.approx((chances * values).sum(1).tolist(), abs=1e-4)

    # Averaged over the masks, so that the sequential estimates become exact too.
    assert (chances * first.entropy(masks)).sum(1).tolist() == mean(-first.log_prob(masks))
    assert (chances * first.kl(second, masks)).sum(1).tolist() == mean(first.log_prob(masks) - second.log_prob(masks))
    for row, samples in enumerate(first.sample(4000).tolist()):
        counts = Counter(map(tuple, samples))
        shares = [counts[tuple(mask)] / len(samples) for mask in masks[row].tolist()]
        assert shares == pytest.approx(chances[row].tolist(), abs=0.03)


def test_a_chain_weighs_a_mask_by_the_sum_of_its_steps():
    torch.manual_seed(0)
    scores, masks = torch.randn(1, 7, 7), every_mask()[0][:1, 1:]
    chain = Chain(scores, Places([LONG], CPU))
    paths = [[0, *(mask.nonzero()[:, 0] + 1).tolist(), 6] for mask in masks[0]]
    expected = torch.stack([scores[0, path[:-1], path[1:]].sum() for path in paths]).log_softmax(0)
    assert torch.allclose(chain.log_prob(masks)[0], expected, atol=1e-5)
    assert torch.allclose(chain.keep_chances()[0], expected.exp() @ masks[0].float(), atol=1e-5)
    assert chain.mode()[0, 0].tolist() == masks[0, expected.argmax()].tolist()


def test_a_sampled_mask_has_its_punctuation(parse):
    sentence = parse("Sadly, owls left.")
    samples = Chain(torch.zeros(1, 5, 5), Places([sentence], CPU)).sample(200)[0].tolist()
    assert all(mask[-1] and mask[1] <= mask[0] for mask in samples)


def test_a_gap_pays_for_each_arc_that_it_cuts():
    torch.manual_seed(0)
    heads, costs = [0, 2, 3, 3, 5, 3, 6], torch.randn(7, 2)
    found = _cut_arcs(costs[None], torch.tensor([heads]))[0]
    for start, end in product(range(7), repeat=2):
        gap = range(start + 1, end)
        cut = [costs[word, int(head in gap)] for word, head in enumerate(heads) if (word in gap) != (head in gap)]
        assert not gap or found[start, end].item() == pytest.approx(float(sum(cut)), abs=1e-5)
