import pytest
from hypothesis import given
from hypothesis import strategies as st

from rl_compress.text.punctuation import Punctuator
from rl_compress.text.rebuild import rebuild


def without(parse, marked):
    """Deletes the words between « and », and lets the punctuation follow."""
    sentence, deleted, position, inside = parse(marked.replace("«", "").replace("»", "")), set(), 0, False
    for char in marked:
        if char in "«»":
            inside = char == "«"
        else:
            deleted |= {position} if inside else set()
            position += 1
    return rebuild(sentence, Punctuator(sentence)([start not in deleted for start, _ in sentence.spans])).text


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("«On Monday», the mayor resigned.", "The mayor resigned."),
        ("On Monday, the «new» mayor resigned.", "On Monday, the mayor resigned."),
        ("If it rains «tomorrow», the match will move.", "If it rains, the match will move."),
        ("The mayor, «who is 60», resigned.", "The mayor resigned."),
        ("The mayor, who is «now» 60, resigned.", "The mayor, who is 60, resigned."),
        ("The mayor, who won «last year», resigned.", "The mayor, who won, resigned."),
        ("No, «sir», police are coming.", "No, police are coming."),
        ("In 2019, «reports say», 300 people left.", "In 2019, 300 people left."),
        ("«Sadly», Ahmed, Fred and Ted came.", "Ahmed, Fred and Ted came."),
        ("«The owner», Ahmed, was kind.", "Ahmed was kind."),
        ("They voted «on Tuesday, at last», to close it.", "They voted to close it."),
        ("It is on. If it rains, «Ann says», we stay.", "It is on. If it rains, we stay."),
        ("They met Ann Lee, «a lawyer», in Rome.", "They met Ann Lee in Rome."),
        ("They sell apples, «pears», and plums.", "They sell apples and plums."),
        ("They sell apples «in bags», pears and plums.", "They sell apples, pears and plums."),
        ('"We won the cup," «the coach said».', "We won the cup."),
        ('She called it "a «total» disaster" «on Monday».', "She called it a disaster."),
        ('She called it "a total disaster" «on Monday».', 'She called it "a total disaster".'),
        ("The agency («the old one») closed.", "The agency closed."),
        ("«Well» , we 've «really» won", "We 've won"),
        ("They «really» don't know.", "They don't know."),
        ("He joined Acme Inc. «in May».", "He joined Acme Inc."),
        ("He retired «from Acme Inc.»", "He retired."),
        ("«Sadly», iPhones broke.", "iPhones broke."),
        ("The mill closed «in 1974».[2] «Later», it burned.[a]", "The mill closed.[2] It burned.[a]"),
        ("They left Paris[3] «in May» for Rome.", "They left Paris[3] for Rome."),
        ("It is due **on Friday «at noon»**, «we think».", "It is due **on Friday**."),
        ("Ann (sales): «well», it is sold.", "Ann (sales): it is sold."),
        ("...whose «old» brother left.", "...whose brother left."),
        ("The players' union met «today».", "The players' union met."),
    ],
)
def test_punctuation_follows_the_words(parse, marked, expected):
    assert without(parse, marked) == expected


@given(
    st.text(
        st.sampled_from([*"ab AB.,'\"()-\n\t", "é", "\u0301", "\u200b", "\xa0", "😀", "\0", "\u2028"]), max_size=30
    ),
    st.randoms(),
)
def test_output_is_made_of_the_spans(parse, text, rng):
    sentence = parse(text)
    rebuilt = rebuild(sentence, [rng.random() < 0.6 for _ in sentence.spans])

    def letters(text):
        return "".join(text.lower().split()).replace(".", "")

    assert letters(rebuilt.text) == letters("".join(text[start:end] for start, end in rebuilt.spans))
    edges = [edge for span in rebuilt.spans for edge in span]
    assert edges == sorted(edges)
