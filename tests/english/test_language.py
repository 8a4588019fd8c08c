import pytest

from rl_compress.english.language import is_code, is_english


@pytest.mark.parametrize(
    "text",
    [
        "Die Regierung hat am Montag ein neues Gesetz beschlossen.",
        "Der Zug war heute wieder zu spät.",
        "Le maire a annoncé la fermeture du pont.",
        "El gobierno aprobó ayer una nueva ley.",
        "Het weer is morgen koud of nat.",
        "Правительство приняло новый закон.",
        "政府は月曜日に新しい法律を承認した。",
    ],
)
def test_other_languages(text):
    assert not is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "Bayern Munich sign Jürgen Müller",
        "Apple unveils new iPhone",
        "STORM CLOSES SCHOOLS IN OHIO",
        "Import duties rose again in March.",
        "Select committee hears from nurses",
        "For now, the plan is simple:",
        "Sales rose 4% (in euros); costs fell.",
    ],
)
def test_english_prose(text):
    assert is_english(text)
    assert not is_code(text)


@pytest.mark.parametrize(
    "text",
    [
        "def area(radius): return 3.14 * radius ** 2",
        "for (int i = 0; i < n; i++) { total += x[i]; }",
        "SELECT name, age FROM people WHERE age > 30",
        "total = price * count + shipping",
        "git commit -m 'fix the old parser'",
    ],
)
def test_code(text):
    assert is_code(text)
