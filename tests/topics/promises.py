"""What every kind promises. The tests hold a few variants to it, and `python -m tests.topics.sweep` a thousand.

Each topic's folder has an oracle.py that shares no code with the product. Its `agrees(kind, ask, given, answer)` takes
the data and the key as JSON holds them.
"""

import json
import re
from collections import Counter
from functools import cache
from importlib import import_module
from math import sqrt

from problems.answers import Labels, Set, to_sympy
from problems.drawing.contract import breaches
from problems.drawing.variant import Recipe, draw
from problems.errors import Undefined
from problems.questions.marking import mark_question
from problems.questions.stated import settings_of
from problems.topics import KINDS, kind_named
from templates.media.html import html
from templates.media.terminal import terminal
from templates.wording import Wording

LEVELS = ("easy", "medium", "hard")


def recipe(name, asks=(), form="typed", **settings):
    kind = kind_named(name)
    return Recipe("q", kind, settings_of(kind, list(asks), settings), form=form)


def stored(value):
    return json.loads(json.dumps(value))


def check_key(question):
    if KINDS[question.kind]:
        oracle = import_module(f"tests.topics.{KINDS[question.kind]}.oracle")
        for part in question.parts.values():
            given = stored(question.given)
            assert oracle.agrees(question.kind, part.ask, given, stored(part.answer)), (part.ask, given, part.answer)


def check_words(question):
    """Worded from the key's own data, in every medium, with a sentence for each mistake and no TeX left over."""
    wording = Wording(Wording(question, 2).finished().question, 2)
    passage = wording.situation() + wording.solution()
    for name, part in question.parts.items():
        assert wording.hint(name) and wording.prompt(name)
        passage += wording.prompt(name) + wording.hint(name) + wording.answer(name)
        for mistake, _ in part.mistakes:
            [sentence] = wording.mistakes(name, (mistake,))
            assert len(sentence.partition(".**")[2]) > 20, mistake
            passage.append(sentence)
    shown = terminal(passage) + re.sub('alttext="[^"]*"', "", html(passage))  # which keeps each formula's TeX
    assert not {"\\", "$"} & set(shown), terminal(passage)


def check_variant(made, seed):
    assert breaches(made, seed) == []
    question = draw(made, seed).question
    if made.form == "typed":
        check_key(question)
    check_words(question)


def copying(parts):
    """How often another student's right answer is accepted, and the most that is allowed."""
    counts, size = Counter(part.text for part in parts), len(parts)
    asked = parts[0].asked
    pairs = [(parts[at], parts[at - step]) for step in (1, 2, 3) for at in range(size)]
    accepted = sum(
        a.asked == b.asked and a.asked.confuses(*(p.asked.load(p.answer) for p in (a, b)), 2) for a, b in pairs
    )
    rate = max(accepted / len(pairs), sum(count * (count - 1) for count in counts.values()) / (size * (size - 1)))
    if asked.rounds or rate < 0.1:
        return rate, 0.1 + 2 / sqrt(size) * (size < 1000) * 0.3
    # A label, a count or a choice has few answers: then the commonest may be no better than a guess.
    is_count = not isinstance(asked, Labels | Set) and getattr(asked, "whole", False) and not asked.most
    guess = 1 / max(len(counts), 3 if is_count else 2)
    return max(counts.values()) / size, guess + 3.5 * sqrt(guess * (1 - guess) / size)


def followed_blindly(made, count):
    """The greatest share of a class that one pair of answers pays by follow-through.

    The pairs are the first students' own: their keys, and each of their mistakes with what follows from it.
    """
    variants = [draw(made, seed) for seed in range(count)]
    pairs = set()
    for variant in variants[:4]:
        earlier, later = variant.question.parts.values()
        for answer in (earlier.answer, *(wrong for _, wrong in earlier.mistakes)):
            value = earlier.type.load(answer)
            try:
                follows = made.kind.asks[later.ask].follows[earlier.ask](variant.given, to_sympy(value))
            except (Undefined, ZeroDivisionError):
                continue
            if follows is None:
                continue
            pairs.add((earlier.type.typed(value), later.type.typed(later.type.load(later.type.dump(follows)))))

    @cache
    def read(answer_type, text):
        return answer_type.read(text)

    def is_followed(question, texts):
        readings = {name: read(part.asked, text) for (name, part), text in zip(question.parts.items(), texts)}
        return "your own answer" in mark_question(question, readings, 2, lambda _: made.kind)["qb"].note

    paid = [sum(is_followed(other.question, texts) for other in variants[4:]) for texts in pairs]
    return max(paid, default=0) / (count - 4)


def followings(name):
    return [
        (earlier, ask)
        for ask, asked in kind_named(name).asks.items()
        for earlier in asked.follows
        if isinstance(earlier, str)
    ]
