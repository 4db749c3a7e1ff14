"""One question of a quiz file, read and ready to draw: from a seed it gives a variant with its finished words.

question_entries.py makes a `QuizQuestion`, and variants.py asks it for each student's variant with `all_worded`. That
draws the data (problems/drawing), and then writes every passage of the question, such as its situation, hints and
solution, into a `Wording`. `phrases` is text that the class's variants have in common, against which each is compressed
to keep the records small.

The situation is the passage that comes before a question's parts, and an ask is one part's request. `blamed_on` reports
an exception in an own kind's code as that kind's fault.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict

from grader.issuing.authoring import Authored
from grader.kinds import blamed_on
from problems.drawing.hidden import in_code_form
from problems.drawing.variant import NoData, Order, Recipe, Variant, draw, draw_all, with_class_precision
from problems.errors import InputError
from problems.questions.code import Tested
from problems.questions.given import read_given
from problems.questions.question import Part, Question
from templates.authored import reworded
from templates.passage import Passage, without_figures
from templates.wording import Wording, all_finished


class VariantOrder(NamedTuple):
    """What one student's variant of a question is drawn from."""

    seed: int
    issued: Question | None = None  # what this seed gave before an edit. Its data are kept where they can be
    others: Sequence[Mapping[str, Any]] = ()  # the givens of the student's other questions of the same kind


@dataclass(frozen=True)
class QuizQuestion:
    """A question as the quiz file states it: the recipe for its variants, and where their words come from.

    The words are a built-in kind's template, an own kind's `script`, or `authored`. An own kind is one that the
    instructor wrote in Python. `authored` is set for the kinds formula, choice and written, whose words and answers are
    all in the quiz file. For any other kind, `text` may replace the prompt alone.
    """

    recipe: Recipe
    script: Any = None  # an own kind's template
    text: str = ""  # the instructor's own words, in place of the kind's prompt
    authored: Authored | None = None
    stated: Mapping[str, Any] = field(default_factory=dict)  # the kind's own settings
    tested: Tested | None = None  # for a code question, its starter and tests
    practice: bool = False  # Practice may offer it too
    _coded: dict[int, Wording] = field(default_factory=dict)  # a cache for `coded`, by seed

    @cached_property
    def _class_recipe(self) -> Recipe:
        """Return the recipe in which each part asks the whole class for the same number of decimal places.

        That takes a sample of variants, so it is done once. `recipe.decimals` stays the quiz's own setting.
        """
        return self.authored.vetted(self.recipe) if self.authored else with_class_precision(self.recipe)

    def _with_code(self, seed: int) -> tuple[Variant, dict[str, Part]]:
        """Return an ordinary variant, and the parts that ask for a function in place of its typed answers.

        With `tested`, the instructor's own tests mark the function. Otherwise it is a built-in kind with form = "code":
        the variant is printed as an example of a call, and the function is marked on hidden data.
        """
        if not self.tested:
            return in_code_form(self.recipe, seed, self.stated)
        variant = draw(self.recipe, seed)
        ((name, part),) = variant.question.parts.items()
        return variant, {name: Part(part.ask, part.marks, part.type, "code", code=self.tested)}

    def coded(self, seed: int) -> Wording:
        """Return a question whose answer is code. The class shares one seed for it, so it is drawn only once."""
        if seed not in self._coded:
            with blamed_on(self.recipe.kind.name, self.script):
                example, parts = self._with_code(seed)
                question = msgspec.structs.replace(self._words([example])[0].question, parts=parts)
            self._coded[seed] = Wording(question, self.recipe.decimals)
        return self._coded[seed]

    def _words(self, variants: Sequence[Variant], phrases: bytes = b"") -> list[Wording]:
        """Return the variants with all their passages written and stored, compressed against `phrases`."""
        wordings = []
        for variant in variants:
            wording = Wording(variant.question, self.recipe.decimals, (variant.given, variant.working), self.script)
            wording.use(self.authored.words(variant) if self.authored else self._reworded(variant, wording))
            wordings.append(wording)
        return all_finished(wordings, phrases)

    def _order(self, order: VariantOrder) -> Order:
        """Return the order with the recipe for this student, which avoids the data of their other questions."""
        recipe = self._class_recipe
        # A kind has `beside` if it can adapt its settings to those data. Data that the file fixes are not drawn.
        if order.others and recipe.kind.beside and recipe.given is None:
            recipe = replace(recipe, settings=recipe.kind.beside(recipe.settings, order.others))
        return Order(recipe, order.seed, order.issued.given if order.issued else None)

    def all_worded(self, orders: Iterable[VariantOrder], phrases: bytes) -> list[Wording]:
        """Return the variant for each order, with its words."""
        with blamed_on(self.recipe.kind.name, self.script):
            with_recipes = list(map(self._order, orders))
            # An own kind may seed a generator that all its searches share, so each must end before the next starts.
            groups = [[order] for order in with_recipes] if self.script else [with_recipes]
            try:
                variants = [variant for group in groups for variant in draw_all(group)]
            except NoData:
                if self.authored and self.authored.why_none:
                    raise InputError(self.authored.why_none(self._class_recipe)) from None
                raise
            return self._words(variants, phrases)

    def worded(self, seed: int) -> Wording:
        """Return the variant of this seed, with its words."""
        return self.all_worded([VariantOrder(seed)], b"")[0]

    def on_data(self, given: Mapping[str, Any], phrases: bytes) -> Wording:
        """Return the question worked out and worded on these data, as when an edit corrects earlier work."""
        with blamed_on(self.recipe.kind.name, self.script):
            recipe = replace(self._class_recipe, given=read_given(self.recipe.kind.given, given))
            return self._words([draw(recipe, 0)], phrases)[0]

    def _reworded(self, variant: Variant, usual: Wording) -> dict[str, Passage]:
        """Return the author's words for a kind. With one part they are the whole prompt, and otherwise its opening."""
        if not self.text:
            return {}
        # `own_situation` is the kind's usual one. A kind is `tabular` if its givens may be printed as a plain list.
        situation = usual.own_situation() if variant.question.figure else without_figures(usual.own_situation())
        blocks = reworded(self.text, asdict(variant.given), situation, self.recipe.kind.tabular)
        first, *others = self.recipe.settings.asks
        if others:
            return {"situation": blocks}
        # The last paragraph is the ask, unless it is a table, a figure or a list. Then a space stands for the
        # ask, so that the kind's usual one is not printed.
        ends_in_prose = blocks and isinstance(blocks[-1], str) and blocks[-1][0] != "-"
        asking: Passage = [blocks.pop()] if ends_in_prose else [" "]
        return {"situation": blocks, f"ask {first}": asking}
