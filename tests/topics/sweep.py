"""Hold many variants of every ask and difficulty to the promises: python -m tests.topics.sweep [-n 1000] [KIND...]"""

import argparse
import sys
from time import process_time

from problems.drawing.variant import draw
from problems.topics import KINDS, kind_named
from tests.topics.promises import LEVELS, check_key, check_words, copying, followed_blindly, followings, recipe
from tests.topics.shortcuts import all_option_outcomes, overpaid


def sweep(name, count):
    for ask in kind_named(name).asks:
        for level in LEVELS:
            made, start = recipe(name, [ask], difficulty=level), process_time()
            questions = [draw(made, seed).question for seed in range(count)]
            each = (process_time() - start) / count
            for question in questions:
                check_key(question)
            for question in questions[: count // 50]:
                check_words(question)
            rate, allowed = copying([question.parts["q"] for question in questions])
            yield rate <= allowed, f"{name} {ask} {level}: copying {rate:.1%} of {allowed:.1%}, {each * 1000:.1f} ms"
    for pair in followings(name):
        paid = max(followed_blindly(recipe(name, pair, difficulty=level), count) for level in LEVELS[:2])
        yield paid <= 0.02, f"{name} {' then '.join(pair)}: blind follow-through {paid:.1%} of 2%"
    for level in LEVELS:
        found = overpaid(name, level, count) + overpaid(name, level, count, all_option_outcomes)
        for ask, shortcut, paid, allowed in found:
            yield False, f"{name} {ask} {level}: to {shortcut} pays {paid:.1%} of {allowed:.1%}"
        if not found:
            yield True, f"{name} {level}: no shortcut pays much more than chance"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(KINDS))
    parser.add_argument("-n", type=int, default=1000)
    arguments, failed = parser.parse_args(), 0
    for kept, line in (outcome for name in arguments.kinds for outcome in sweep(name, arguments.n)):
        print("ok  " if kept else "FAIL", line, flush=True)
        failed += not kept
    sys.exit(bool(failed))
