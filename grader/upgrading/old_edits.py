"""Work out what an old release (format 2) took an instructor's edits of a quiz to mean.

An edit after students have answered may correct a question, so that their work is marked against the new key. Or it may
replace the question, so that they keep the old one. Format 2 did not record which, but inferred it from how alike the
two keys were. `as_format_2_marked` is the way in, and old_keys.py stores its result.

The inference is made once more here, by format 2's own rules, so that an upgrade changes no mark. These rules must
therefore never be improved. After the upgrade, staff are asked what an edit means.
"""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from msgspec.json import encode
from msgspec.structs import replace

from grader.grading.issued import with_marks_of
from grader.store.key import Questions, parts_of
from problems.questions.question import Part, Question

RENAMED = (
    "Questions seem to have changed places since this was issued, so its answers may count for other questions. "
    "Undo that. To drop a question, keep it in the quiz file with marks = 0. To move one, give each its old id."
)
NO_OPTION = "The key of {name} has been corrected, and none of the options that this student was given is right."
REWORDED = 0.8  # a statement that was less like the old one than this was another statement
_WORD = re.compile(r"\w+|[-+*/^<>=]")  # a word or a mathematical sign, but no punctuation


class Edition(NamedTuple):
    """The questions that one key had for a student."""

    decimals: int
    questions: Questions
    on_replaced_data: list[Questions]  # its own questions, worked out again on data that the student had before


class _NewestKey(NamedTuple):
    """A question under the newest key that format 2 applied to it."""

    question: Question
    is_displaced: bool  # another question has since been set on its data
    has_no_answer: bool  # none of the options that the student was given is right any more


def _without_statements(given: Any, statements: list[str]) -> Any:
    """Return data with only the places of the instructor's own statements, whose texts are added to `statements`."""
    if isinstance(given, dict) and "text" in given and "true" in given:
        statements.append(given["text"])
        return "own"
    if isinstance(given, dict):
        return {name: _without_statements(value, statements) for name, value in given.items()}
    return [_without_statements(value, statements) for value in given] if isinstance(given, list | tuple) else given


def _printed(question: Question) -> tuple[bytes, list[str]]:
    """Return what a question prints, as its data without the instructor's statements, and those statements.

    Two questions that differ only in the wording of those statements so have equal bytes.
    """
    statements: list[str] = []
    parts = [(name, part.ask, part.form, part.options) for name, part in question.parts.items()]
    return encode([question.kind, _without_statements(question.given, statements), parts]), statements


def _is_reworded(old: str, new: str) -> bool:
    """Return whether two texts are alike enough, and have the same digits, to be one statement."""
    same_digits = list(filter(str.isdigit, old)) == list(filter(str.isdigit, new))
    return same_digits and SequenceMatcher(None, old, new, False).ratio() >= REWORDED


def _same_data(old: Question, new: Question) -> bool:
    """Return whether two questions print the same data and options, but for rewording."""
    (old_data, old_texts), (new_data, new_texts) = _printed(old), _printed(new)
    # A statement that now stands in another place is a reordering, and no rewording.
    has_moved = any(text in new_texts and text != now for text, now in zip(old_texts, new_texts))
    return old_data == new_data and not has_moved and all(map(_is_reworded, old_texts, new_texts))


def _is_typo(old: str, new: str) -> bool:
    """Return whether two words are the same, or differ by one letter that is not a prefix."""
    if old == new:
        return True
    differs_by_a_prefix = old == new[1:] or new == old[1:]  # as in "symmetric" and "asymmetric"
    if differs_by_a_prefix or not (old + new).isalpha() or max(len(old), len(new)) < 3:
        return False
    kept = sum(block.size for block in SequenceMatcher(None, old, new, False).get_matching_blocks())
    return kept >= max(len(old), len(new)) - 1


def _own_words(question: Question) -> str:
    """Return the text of a question that the instructor wrote, as opposed to a built-in kind's."""
    if not question.own:
        _, statements = _printed(question)
        return " ".join(statements)
    from templates.wording import Wording

    wording = Wording(question, 0)
    blocks = [*wording.own_situation(), *(block for name in question.parts for block in wording.prompt(name))]
    return " ".join(block for block in blocks if isinstance(block, str))


def _same_question(old: Question, new: Question) -> bool:
    """Return whether format 2 took the new question for a correction of the old one."""
    if not _same_data(old, new):
        return False
    if old.kind == "written":
        return _own_words(old) in _own_words(new) or _is_reworded(_own_words(old), _own_words(new))
    old_key, new_key = (encode([part.answer for part in question.parts.values()]) for question in (old, new))
    # `own` is true of a question that is not of a built-in kind. With a changed key, it is the same question
    # only if its words differ by no more than typos.
    if bool(old.own) != bool(new.own) or old_key == new_key:
        return True
    old_words, new_words = (_WORD.findall(_own_words(question).casefold()) for question in (old, new))
    return len(old_words) == len(new_words) and all(map(_is_typo, old_words, new_words))


def _among_options(shown: Part, part: Part, decimals: int) -> Part | None:
    """Return a part with its corrected answer among the options that were given, or None if it is not there."""
    if not (shown.form == part.form == "choice") or shown.options == part.options:
        return part
    # `unposed` turns the new key's letter into its value, and `posed` finds that value's letter among the old options.
    if (letter := shown.posed(part.unposed(part.answer), decimals)) is None:
        return None
    return shown if letter == shown.answer else replace(shown, answer=letter, text=f'"{letter}"', mistakes=())


def _corrected(question: Question, later: Iterable[Question], decimals: int) -> _NewestKey:
    """Return a question under its newest key, given the later questions of the same name."""
    is_displaced = has_no_answer = False
    for candidate in later:
        is_alike = candidate.kind == question.kind and candidate.parts.keys() == question.parts.keys()
        if candidate.own and is_alike and candidate.given == question.given:
            parts = {
                name: _among_options(question.parts[name], part, decimals) for name, part in candidate.parts.items()
            }
            if has_no_answer := None in parts.values():
                continue
            candidate = replace(candidate, parts={name: part for name, part in parts.items() if part})
        if _same_question(question, candidate):
            question, is_displaced = candidate, False
        elif _same_data(question, candidate):
            is_displaced = True
    return _NewestKey(question, is_displaced, has_no_answer)


def _lacks_right_option(old: Question, now: Question) -> bool:
    """Return whether none of a choice question's old options is right by the present key."""
    if not old.kind == now.kind == "choice":
        return False
    truths = {option["text"]: option["true"] for option in now.given["options"]}
    return not any(truths.get(option["text"], option["true"]) for option in old.given["options"])


def _kinds_and_asks(questions: Questions) -> dict[str, tuple[str, str]]:
    """Return each part's kind and ask, by its name."""
    return {name: (question.kind, part.ask) for question in questions.values() for name, part in question.parts.items()}


def _is_renamed(then: Questions, now: Questions, replaced: Iterable[str]) -> bool:
    """Return whether a name may have passed to another question. `replaced` names those that were not just corrected.

    There are three signs: parts have swapped their marks, what one part asked is now asked by another, or questions
    changed in the same edit that added or removed one.
    """
    old, new = parts_of(then), parts_of(now)
    old_asks, new_asks = _kinds_and_asks(then), _kinds_and_asks(now)
    changed = [
        part
        for name in replaced
        for part in then[name].parts.keys() & now[name].parts.keys()
        if then[name].parts.keys() == now[name].parts.keys()
        or (old_asks[part], old[part].answer) != (new_asks[part], new[part].answer)
    ]
    old_marks, new_marks = [old[name].worth for name in changed], [new[name].worth for name in changed]
    are_marks_swapped = old_marks != new_marks and sorted(old_marks) == sorted(new_marks)
    has_ask_moved = any(
        old_asks[name] == new_asks[other] != new_asks[name] and old[name].worth != new[name].worth
        for name in changed
        for other in changed
    )
    is_added_or_removed = bool(old.keys() - new.keys() or now.keys() - then.keys())
    return are_marks_swapped or has_ask_moved or (bool(changed) and is_added_or_removed)


def as_format_2_marked(editions: list[Edition]) -> tuple[Questions, list[str], str]:
    """Return what work on the first edition was marked against. The editions are one student's, oldest first.

    The three results are the questions, the names of those whose data another question has taken over, and any doubt
    that a person had to settle.
    """
    then, now = editions[0], editions[-1].questions
    later = [questions for edition in editions[1:] for questions in (edition.questions, *edition.on_replaced_data)]
    questions, gone, replaced, doubt = dict(now), [], [], ""
    for name in (name for name in now if name in then.questions):
        versions = (quiz[name] for quiz in later if name in quiz)
        corrected, is_displaced, has_no_answer = _corrected(then.questions[name], versions, then.decimals)
        keeps_a_part = not corrected.parts.keys().isdisjoint(now[name].parts)
        if now[name].parts.keys() <= corrected.parts.keys() or (corrected.kind == now[name].kind and keeps_a_part):
            # The work keeps the question that it was shown, with the parts and marks that the quiz has now.
            questions[name] = with_marks_of(now[name], corrected)
        if not _same_question(corrected, now[name]):
            replaced.append(name)
            if is_displaced or corrected.kind == "written":
                gone.append(name)
        if now[name].worth and (has_no_answer or _lacks_right_option(corrected, now[name])):
            doubt = doubt or NO_OPTION.format(name=name)
    return questions, gone, RENAMED if _is_renamed(then.questions, now, replaced) else doubt
