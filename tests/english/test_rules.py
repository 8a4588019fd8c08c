import pytest

from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.gather import needs_of
from rl_compress.english.word_lists import word_lists


@pytest.mark.parametrize("rule", Rule, ids=lambda rule: rule.name)
def test_a_rule_fires_on_its_example_and_spares_the_other(parse, rule):
    def fires(text):
        return any(need.rule is rule for need in needs_of(parse(text), word_lists()))

    assert fires(rule.fires_on)
    assert not fires(rule.spares)


def test_no_rule_names_the_head_of_a_root(parse):
    sentence = parse("Also more often than not you end up with a cold meal!")
    assert min(min(need.word, need.needed) for need in needs_of(sentence, word_lists())) >= 0
