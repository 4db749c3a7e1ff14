"""A run of the perceptron."""

from collections.abc import Iterator
from typing import get_args

from numpy.random import Generator

from problems.answers import Classes, Number, Vector
from problems.drawing.twists import with_twist
from problems.errors import Undefined
from problems.kind import Ask, Kind
from problems.maths.points import Points
from problems.maths.separators import classes_of
from problems.topics.perceptron import models
from problems.topics.perceptron.runs import Perceptron, Recovery, Rule, Run, mistaken_run, run
from problems.topics.perceptron.telling_runs import Running, stopping_or_not, telling_runs


def converges(g: Perceptron, made: Run) -> int:
    """Return 1 if the run ends with every point right, and otherwise 0."""
    if made.converges is None:
        raise Undefined(made.endless)
    return int(made.converges)


def trace(g: Perceptron, made: Run) -> Points:
    """Return the weights after each update."""
    if not made.trace:
        raise Undefined("the run makes no update")
    if len(made.trace) != len(run(g).trace):  # a mistaken run, which the answer's shape already rules out
        raise Undefined("it has another number of updates")
    return made.trace


def settle(settings: Running) -> Running:
    s = settings.unless_stated(n=settings.level(3, 4, 5))
    s.require("converges" not in s.asks or len(s.asks) == 1, "ask", 'the others would give "converges" away')
    if "mistakes" in s.asks:
        s.require("trace" not in s.asks, "ask", 'the length of "trace" gives "mistakes" away')
        s.require(not s.updates, "updates", 'it gives "mistakes" away')
    if "converges" in s.asks:
        return with_twist(s, not s.updates, "a run with no limit on its updates")
    s = with_twist(s, s.updates not in (1, 2), "3 updates or more")
    return s.unless_stated(updates=4 if s.twist else s.level(2, 3, 4)) if "trace" in s.asks else s


def propose(rng: Generator, s: Running) -> Iterator[Perceptron]:
    return stopping_or_not(rng, s) if "converges" in s.asks else telling_runs(rng, s)


def suits(g: Perceptron, made: Run, s: Running) -> bool:
    """Return whether the answer to `converges` rests on the data, and not on the luck of the order of visits.

    Without the twist it does not rest on the rule for a score of 0 either.
    """
    if "converges" not in s.asks or s.updates:
        return True
    others = [run(g, restarting=True)]
    if not s.twist and not made.converges:
        others += [mistaken_run(g, made, rule) for rule in get_args(Rule) if rule != g.zero]
    return all(other.converges is made.converges for other in others)


def one_pass(g: Perceptron, made: Run) -> Run:
    """Return the run of a student who stops after visiting each point once."""
    return Run(made.start, made.visits[: len(g.y)])


def under(rule: Rule, g: Perceptron, made: Run) -> Run | None:
    """Return the run under another rule for a score of 0, or None if this is the question's own rule."""
    return None if g.zero == rule else mistaken_run(g, made, rule)


def misrecovered(recovery: Recovery, g: Perceptron, made: Run) -> Run | None:
    """Return the run of a student who gets the withheld point wrong, or None if no point is withheld."""
    return mistaken_run(g, made, g.zero, recovery=recovery) if g.withheld else None


CATCHES = ("update-on-zero", "zero-as-positive")
KIND: Kind[Perceptron, Run] = Kind(
    name="perceptron",
    about="Run the perceptron until it makes no more mistakes, or for a number of updates.",
    given=Perceptron,
    work=run,
    asks={
        "weights": Ask(
            about="the weights at the end",
            type=lambda g: Vector((len(g.start),), noun="weight vector"),
            answer=lambda g, made: made.weights,
            catches=CATCHES,
            code=models.perceptron,
        ),
        "trace": Ask(
            about="the weights after each update",
            type=lambda g: Vector((len(run(g).trace), len(g.start)), noun="weight vector"),
            answer=trace,
            catches=CATCHES,
        ),
        "mistakes": Ask(
            about="how many updates it makes",
            type=lambda g: Number(whole=True),
            answer=lambda g, made: len(made.trace),
        ),
        "label": Ask(
            about="the label that the final weights give to `point`",
            type=lambda g: Classes(labels=classes_of(g.y)),
            answer=lambda g, made: g.label(made.weights),
        ),
        "converges": Ask(
            about="1 if it ends with every point right, and 0 if it cycles or if `updates` are too few",
            type=lambda g: Classes(labels=(0, 1)),
            answer=converges,
        ),
    },
    mistakes=[
        ("update-on-zero", lambda g, made: under("mistake", g, made)),
        ("zero-as-positive", lambda g, made: under("positive", g, made)),
        ("zero-as-negative", lambda g, made: under("negative", g, made)),
        ("restarted", lambda g, made: mistaken_run(g, made, g.zero, restarting=True)),
        ("one-pass", one_pass),
        ("weights-for-point", lambda g, made: misrecovered("weights", g, made)),
        ("lost-point-skipped", lambda g, made: misrecovered("nothing", g, made)),
    ],
    settings=Running,
    settle=settle,
    propose=propose,
    suits=suits,
)
