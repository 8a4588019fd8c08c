import pytest
from hypothesis import given
from hypothesis import strategies as st

from rl_compress.text.align import align
from rl_compress.text.rebuild import rebuild

from support import sentence_of


def flat(words):
    return sentence_of(" ".join(f"{word}/NN/dep/{0 if index else -1}" for index, word in enumerate(words)))


def kept(sentence, mask):
    return [token for token, keep in zip(sentence.tokens, mask, strict=True) if keep]


@pytest.mark.parametrize(
    ("text", "compression", "expected"),
    [
        ("Today the teams drew 1-1 at home.", "The teams drew 1 1.", "the teams drew 1-1 ."),
        ("Why do they stay so late?", "they stay.", "they stay ?"),
        ("They really don't know.", "They do n't know .", "They do n't know ."),
        ("She called it ``a sham'' again", "She called it “a sham”.", "She called it `` a sham ''"),
    ],
)
def test_case_tokenisation_and_the_stop_do_not_matter(parse, text, compression, expected):
    aligned = align(parse(text), compression)
    assert aligned.is_deletion
    assert " ".join(kept(parse(text), aligned.mask)) == expected


def test_a_repeated_word_is_placed_with_the_fewest_gaps():
    assert align(flat("the man saw the dog".split()), "the dog").mask == [False, False, False, True, True]


def test_added_and_moved_words_are_counted():
    assert align(flat("a b c".split()), "c a z").extra_words == 2


def test_many_repeats_of_one_word():
    assert sum(align(flat(["la"] * 2000), "la " * 1000).mask) == 1000


@given(
    st.lists(st.tuples(st.sampled_from(["a", "b", "cat", "12", "x-y", ","]), st.booleans()), min_size=1, max_size=12)
)
def test_any_deletion_aligns_to_the_same_text(pairs):
    sentence, mask = flat([word for word, _ in pairs]), [keep for _, keep in pairs]
    aligned = align(sentence, rebuild(sentence, mask).text)
    assert aligned.is_deletion
    assert kept(sentence, aligned.mask) == kept(sentence, mask)
