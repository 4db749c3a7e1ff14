"""The words of one question, the same for every channel."""

import tomllib
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import msgspec
from jinja2 import Environment

from problems.answers.rounding import tex
from problems.answers.vector import point_tex
from problems.maths.points import squared_norm
from problems.questions.given import read_given
from problems.questions.question import Part, Question
from problems.topics import kind_named
from problems.topics.kmeans.maths.seeding import greatest
from problems.topics.kmeans.mistakes import first_misscore, first_slip
from templates import notation
from templates.environment import ROOT, new_environment
from templates.figures.builders import FIGURES
from templates.passage import Passage, passage, placing, table, without_figures

MACROS = ("situation", "ask", "hint", "solution", "mistake")
FORMS = "shared/forms.md.j2"


@cache
def statements() -> dict[str, dict[str, str]]:
    return tomllib.loads((ROOT / "topics/kmeans" / "concept.toml").read_text("utf-8"))


@cache
def _environment(*own_folders: Path) -> Environment:
    """What a kind's template may use."""
    made = new_environment(*own_folders)
    filters: list[Any] = [
        tex, squared_norm, greatest, first_slip, first_misscore, notation.datum, notation.about,
        notation.added, notation.listed, notation.members, notation.named, notation.centroids, notation.squares,
        notation.line,
    ]  # fmt: skip
    tables: list[Any] = [table, notation.data_table, notation.pass_table, notation.score_table]
    made.filters.update({function.__name__: function for function in filters}, point=point_tex)
    made.globals.update({build.__name__: placing(build) for build in tables}, statements=statements)
    made.globals.update({name: placing(build, is_figure=True) for name, build in FIGURES.items()})
    return made


class Wording:
    """`solved` is the given data and the working, for a caller that has them already."""

    def __init__(
        self,
        question: Question,
        decimals: int,
        solved: tuple[Any, Any] | None = None,
        folder: Path | None = None,
    ) -> None:
        self.question, self.decimals, self._known, self._folder = question, decimals, solved, folder

    @cached_property
    def _solved(self) -> tuple[Any, Any]:
        if self._known:
            return self._known
        kind = kind_named(self.question.kind)
        given = read_given(kind.given, self.question.given)
        return given, kind.work(given)

    def _words(self, macro: str, *names: str, figures: bool = True) -> Passage:
        stored = self.question.words.get(" ".join((macro, *names)))
        if stored is not None:
            words: Passage = msgspec.convert(stored, Passage)
            return words if figures else without_figures(words)
        kind = self.question.kind
        module = own_template(self._folder, kind) if self._folder else _ours(f"topics/kmeans/{kind}.md.j2")
        asks = [[part.ask for part in self.question.parts.values()]] if macro == "solution" else []
        return passage(getattr(module, macro), *self._solved, *names, *asks, figures=figures)

    def stored(self) -> dict[str, Any]:
        """Every passage of the kind's own template, as the key holds them for an instructor's kind."""
        calls: list[tuple[str, ...]] = [("situation",), ("hint",), ("solution",)]
        for part in self.question.parts.values():
            calls += [("ask", part.ask), *(("mistake", name, part.ask) for name, _ in part.mistakes)]
        return {" ".join(call): msgspec.to_builtins(self._words(*call)) for call in calls}

    def situation(self, figure: bool = True) -> Passage:
        intro: Passage = [self.question.intro] if self.question.intro else []
        return intro + self._words("situation", figures=figure and self.question.figure)

    def prompt(self, name: str) -> Passage:
        return self._words("ask", self.question.parts[name].ask) + form_words(self.question.parts[name])

    def rounding(self, fractions: bool = True) -> Passage:
        rounds = any(part.asked.rounds for part in self.question.parts.values())
        return passage(_ours(FORMS).rounding, self.decimals, fractions) if rounds else []

    def hint(self) -> Passage:
        return self._words("hint")

    def solution(self) -> Passage:
        return self._words("solution")

    def answer(self, name: str) -> Passage:
        return passage(_ours(FORMS).answer, self.question.parts[name])

    def mistakes(self, name: str, mistakes: tuple[str, ...]) -> Passage:
        """Why an answer is wrong. Of two mistakes that give the same answer, neither is claimed."""
        ask = self.question.parts[name].ask
        sentences = [" ".join(map(str, self._words("mistake", mistake, ask))) for mistake in mistakes]
        return passage(_ours(FORMS).mistakes, list(zip(mistakes, sentences)))


@cache
def _ours(template: str) -> Any:
    return _environment().get_template(template).module


def own_template(folder: Path, kind: str) -> Any:
    return _environment(folder).get_template(f"{kind}.md.j2").module


def form_words(part: Part) -> Passage:
    """A part's options, or how to make its one number."""
    return passage(_ours(FORMS).form, part)
