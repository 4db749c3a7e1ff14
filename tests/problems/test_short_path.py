from random import Random

import pytest

from problems.answers import Vector
from problems.parsing.evaluate import at_sight
from problems.parsing.trees import by_grammar

NUMBERS = ["0", "1", "-1", "-0", "007", "12", "2.50", "-0.3", "7/3", "-4/2", "0/5"]
STRAYS = ["", " ", ",", "-", "+", ".", "/", "0", "(", ")", "[", "]", "{", "}", "x", "y", "=", "<", "e", ";", "\n"]


def usual_answer(random):
    def some(make):
        return random.choice([",", ", "]).join(make() for _ in range(random.randint(1, 3)))

    def row():
        return random.choice(["(%s)", "[%s]", "{%s}"]) % some(lambda: random.choice(NUMBERS))

    def comparison():
        x, y = (random.choice(["", "0", "1", "25"]) + name for name in "xy")
        left = random.choice([[x], [y], [x, "+", y], [x, "-", y]])
        words = [random.choice(["", "-"]) + left[0], *left[1:], random.choice(["=", "<=", ">=", "<", ">"])]
        return random.choice(["", " "]).join([*words, random.choice(NUMBERS)])

    return random.choice([random.choice(NUMBERS), row(), f"[{some(row)}]", some(comparison)])


@pytest.mark.parametrize("python_lists", [False, True])
def test_what_is_read_at_sight_has_the_value_that_the_grammar_gives(python_lists):
    random, seen = Random(1), 0
    for _ in range(3000):
        text = usual_answer(random)
        at = random.randrange(len(text) + 1)
        for each in (text, text[:at] + random.choice(STRAYS) + text[at + random.randrange(2) :]):
            if (value := at_sight(each, python_lists)) is not None:
                assert value == by_grammar(each, python_lists, 0), each
                seen += 1
    assert seen > 3000


@pytest.mark.parametrize(
    ("shape", "text", "read_as"),
    [
        ((2, 2), "[(1/2,1/2),(9/2,2)]", "[(1/2, 1/2), (9/2, 2)]"),
        ((2,), "1,5", "(1, 5)"),
        ((2,), "1,5 2", "(1.5, 2)"),
        ((2,), "1,5;2", "(1.5, 2)"),
        ((2,), "1,5, 2", "(1.5, 2)"),
    ],
)
def test_a_comma_is_a_decimal_one_only_if_the_list_can_spare_it(shape, text, read_as):
    assert Vector(shape).read(text).read_as == read_as
