"""Work out what an edit changes in one question, and how work on the earlier question is marked after it.

A student's work is always marked on the data that they were shown. So when a quiz is edited, the new question is worked
out again on those old data (`Correction.applied_to`), and the outcome is compared with what was shown
(`Correction.changes`). Every comparison is exact. Where that leaves two meanings, revising.py asks the instructor.

There are four outcomes. Mending a typo changes WORDS; correcting which option is right changes the KEY (the right
answer); other ranges for the numbers change the DATA; and another kind of question under the same name is ANOTHER.

A question's `given` is its data. A part's `ask` names what it asks for, and its `form` says how it is answered: typed,
as one number, as a choice among options, or as code.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import replace as replace_fields
from typing import Any, NamedTuple

from msgspec.json import encode
from msgspec.structs import replace

from grader.issuing.quiz_question import QuizQuestion
from problems.answers.choice import Choice
from problems.errors import InputError
from problems.questions.code import Function
from problems.questions.question import Part, Question
from templates.wording import Wording

# What an edit can change. A question is ANOTHER if its new key cannot be applied to what the student was asked.
WORDS, KEY, DATA, ANOTHER = "words", "key", "data", "another"


class Corrected(NamedTuple):
    """The question that a student was shown, with the key and the words of the new revision."""

    question: Question
    has_no_answer: bool = False  # none of the options that the student was given is right any more


def _is_statement(row: Any) -> bool:
    """Return whether an entry of a question's data is an option or a statement in the instructor's own words."""
    return isinstance(row, dict) and "text" in row and "true" in row


def _statements(question: Question) -> list[dict[str, Any]]:
    """Return the options or statements in a question's data that are in the instructor's own words."""
    lists = (rows for rows in question.given.values() if isinstance(rows, list | tuple))
    return [row for rows in lists for row in rows if _is_statement(row)]


def reworded_statements(old: Question, new: Question) -> dict[str, str]:
    """Return each reworded statement's new text by its old one, for two draws from one seed.

    Statements are matched by their places, so nothing is returned if any was added, removed or moved.
    """
    old_texts = [row["text"] for row in _statements(old)]
    new_texts = [row["text"] for row in _statements(new)]
    changed = {before: after for before, after in zip(old_texts, new_texts) if before != after}
    has_moved = any(before in new_texts or after in old_texts for before, after in changed.items())
    return {} if len(old_texts) != len(new_texts) or has_moved else changed


def _is_code(question: Question) -> bool:
    return any(part.code for part in question.parts.values())


def _key_of(part: Part) -> bytes:
    """Return what decides whether an answer to this part is right, as bytes that can be compared.

    That leaves out its marks, its precision and its named mistakes. Its type is replaced by an arbitrary one.
    """
    plain = replace(part, marks="", text="", mistakes=(), follows=(), decimals=None, tolerance="", type=Choice(2))
    return encode(plain)


def _prompts(question: Question, parts: list[str]) -> bytes:
    """Return all that a student reads before answering these parts, as bytes that can be compared."""
    wording = Wording(question, 0)
    return encode([wording.situation(), *map(wording.prompt, parts)])


def _parts_have_moved(shown: Question, corrected: Question, count_now: int) -> bool:
    """Return whether a formula's parts have changed places. They are lettered by place, so their asks do not tell.

    A part with a new key may be another part if their number has changed, or if its new words, or all the new keys,
    were there before in another order.
    """
    names = list(corrected.parts)
    old_keys, new_keys = (
        [_key_of(replace(question.parts[name], ask="")) for name in names] for question in (shown, corrected)
    )
    if shown.kind != "formula" or old_keys == new_keys:
        return False
    if count_now != len(shown.parts):
        return True
    old_words, new_words = (list(map(Wording(question, 0).prompt, names)) for question in (shown, corrected))
    reworded = [new for old, new in zip(old_words, new_words) if old != new]
    return bool(reworded) and (sorted(old_keys) == sorted(new_keys) or any(new in old_words for new in reworded))


def _among_options(shown: Part, part: Part) -> Part | None:
    """Return a part with its corrected answer among the options that the student was given, if it is there."""
    if shown.form != "choice" or encode(shown.options) == encode(part.options):
        return part
    # Turn the new right letter into the value that it stands for, and find that value's letter among the old options.
    letter = shown.posed(part.unposed(part.answer), part.precision(0))
    if letter is None:
        return None
    if letter == shown.answer:
        return shown
    return replace(shown, answer=letter, text=f'"{letter}"', mistakes=())


@dataclass(frozen=True)
class Correction:
    """One question of the edited quiz, as it applies to one student."""

    entry: QuizQuestion  # the question in the edited quiz file
    new: Question  # what that student draws from it
    reworded: Mapping[str, str]  # its statements' new texts, by their old ones
    phrases: bytes  # what its words are compressed against

    def _data_now(self, shown: Question) -> dict[str, Any]:
        """Return the data that were shown, with each statement as it now stands. One that has gone stays as it was."""
        now = {row["text"]: row for row in _statements(self.new)}
        successors = {row["text"]: now.get(self.reworded.get(row["text"], row["text"])) for row in _statements(shown)}
        one_is_right = all(isinstance(part.type, Choice) for part in self.new.parts.values())
        # Only one option can be right, so an option that has gone is wrong once one of the others is right.
        has_right_successor = any(row and row["true"] for row in successors.values())
        if_gone = {"true": False} if one_is_right and has_right_successor else {}

        def updated(row: Any) -> Any:
            if not _is_statement(row):
                return row
            return successors[row["text"]] or row | if_gone

        return {
            name: [updated(row) for row in value] if isinstance(value, list | tuple) else value
            for name, value in shown.given.items()
        }

    def _on_data(self, shown: Question, data: dict[str, Any]) -> Question | None:
        """Return the edited question worked out on these data, in the form that was shown, or None if it cannot be."""
        form = next(iter(shown.parts.values())).form
        if encode(data) == encode(self.new.given) and form == self.entry.recipe.form:
            return self.new
        if not (shown.own or _statements(shown)):  # a built-in kind with none of the instructor's words keeps its key
            return shown
        entry = self.entry
        if form != entry.recipe.form:
            entry = replace_fields(entry, recipe=replace_fields(entry.recipe, form=form))
        try:
            return entry.on_data(data, self.phrases).question
        except InputError:
            return None

    def applied_to(self, shown: Question, decimals: int) -> Corrected | None:
        """Return a question that was shown, under the new key and words. Return None if this is another question."""
        new = self.new
        names = [name for name in shown.parts if name in new.parts]
        is_alike = (shown.kind, shown.own, _is_code(shown)) == (new.kind, new.own, _is_code(new))
        if not (is_alike and names and all(shown.parts[name].ask == new.parts[name].ask for name in names)):
            return None
        data = new.given if _is_code(new) else self._data_now(shown)  # a student's function fits any data
        if shown.kind == "choice" and not any(row["true"] for row in _statements(replace(shown, given=data))):
            return Corrected(shown, has_no_answer=True)
        if (question := self._on_data(shown, data)) is None:
            return None
        parts = {name: _among_options(shown.parts[name], question.parts[name]) for name in names}
        kept = {name: part for name, part in parts.items() if part}
        if len(kept) < len(parts):
            return Corrected(shown, has_no_answer=True)
        # The student rounded as they were told to, so `held_to` keeps that rule unless the new one is more lenient.
        return Corrected(replace(question, parts=kept).held_to(shown, decimals))

    def changes(self, shown: Question, corrected: Corrected | None) -> set[str]:
        """Return what the edit changes for a student who was shown this question."""
        if corrected is None or _parts_have_moved(shown, corrected.question, len(self.new.parts)):
            return {ANOTHER}
        question, changed = corrected.question, set()
        names = [name for name in shown.parts if name in self.new.parts]
        if encode(self._data_now(shown)) != encode(self.new.given):
            changed.add(DATA)
        if _prompts(question, names) != _prompts(shown, names):
            changed.add(WORDS)
        if changed == {DATA, WORDS} and any(isinstance(part.code, Function) for part in shown.parts.values()):
            return {DATA}  # a function's example and hidden calls were drawn again, which changes no more than the data
        is_rekeyed = any(_key_of(question.parts[name]) != _key_of(shown.parts[name]) for name in names)
        # A written question has no key, so only its words tell whether it is the same question.
        is_written = any(part.is_written for part in shown.parts.values())
        if corrected.has_no_answer or is_rekeyed or (is_written and WORDS in changed):
            changed.add(KEY)
        return changed

    def still_fits(self, corrected: Corrected | None) -> bool:
        """Return whether the question that was shown asks just what the new one does, so that its code can stay.

        The code is the one that names a variant in its notebook, such as K3PD-7QAX.
        """

        def asked(question: Question) -> bytes:
            return encode([question.given, question.parts])

        return corrected is not None and not corrected.has_no_answer and asked(corrected.question) == asked(self.new)
