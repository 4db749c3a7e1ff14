"""An answer in the prompt's own words and symbols is marked (weeks 7 to 12)."""

import pytest

from problems.drawing.variant import draw
from tests.topics.promises import recipe


@pytest.mark.parametrize(
    ("kind", "ask", "spelling"),
    [
        ("knn-fits", "order", "fit {}"),
        ("knn-fits", "bias", "Fit {}"),
        ("score-figure", "order", "x{}"),
        ("score-figure", "order", "x_{}"),
        ("tree-grow", "features", "f{}"),
        ("weight-angles", "arc", "{}°"),
        ("weight-angles", "arc", "{} degrees"),
        ("wrong-step", "step", "Step {}"),
    ],
)
def test_each_entry_may_be_written_as_the_prompt_writes_it(kind, ask, spelling):
    part = draw(recipe(kind, [ask]), 0).question.parts["q"]
    entries = part.answer if isinstance(part.answer, list) else [part.answer]
    assert part.asked.read(", ".join(map(spelling.format, entries))).value == part.asked.load(part.answer)


def test_an_activation_may_be_given_by_name():
    variant = draw(recipe("activations"), 0)
    part = variant.question.parts["q"]
    names = [variant.given.activations[number - 1].upper() for number in part.answer]
    assert part.asked.read(" and ".join(names)).value == part.asked.load(part.answer)
