"""What --force owes to work that is out already: its code, and a corrected key for data that have been replaced."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import msgspec

from grader.issuing.quiz_file import Quiz
from grader.store.key import Questions, Sheet, Student, as_stored, questions_of
from grader.store.variants import lacks_right_option, same_data, same_question, with_truths_of
from problems.errors import InputError, Undefined


def still_fits(old: Questions, new: Questions, before: Sheet, sheet: Sheet) -> bool:
    """Does a notebook that is out already ask what the new one does?"""
    if old.keys() != new.keys() or sheet.decimals > before.decimals:
        return False
    return all(same_question(was, new[name]) for name, was in before.whole(old).items())


def one_of_each(records: Iterable[Student]) -> tuple[tuple[str, bytes], ...]:
    """Each variant's code and questions."""
    return tuple({record.variant: bytes(record.questions) for record in records}.items())


def on_replaced_data(quiz: Quiz, sheet: Sheet, now: Questions, formers: Sequence[bytes]) -> Iterator[bytes]:
    """The questions whose key is the instructor's own, as they now stand, on each set of data that they had before."""
    earlier = list(map(questions_of, formers))
    for entry in (entry for entry in quiz.entries if entry.recipe.form != "code"):
        question = now[name := entry.recipe.id]
        if not (question.own or b'"true"' in msgspec.json.encode(question.given)):
            continue
        done = [question]
        for was in (each[name] for each in earlier if name in each and each[name].kind == question.kind):
            if any(same_data(was, each) for each in done):
                continue
            done.append(was)
            # Where it does not fit those data it is another question, and the old key stands.
            with suppress(InputError, Undefined):
                if not lacks_right_option(was, question):
                    yield as_stored({name: entry.on_data(with_truths_of(question, was), sheet.phrases[name]).question})
