"""Find each part's answer among a notebook's cells. The same code serves a saved file and a live kernel."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from grader.reading.notebook.bindings import Binding, expanded, named_in
from grader.reading.notebook.cells import Cell, shown
from grader.reading.notebook.code import changed_names, may_change_lists, unpacked
from grader.reading.notebook.statements import Statement, statements
from grader.store.answers import Answer
from problems.parsing.plain.tidy import MAX_LENGTH
from problems.questions.question import Part

STUDENT_ID = "student_id"
UNTOUCHED = ("...", "…", "")
MAX_RIVALS = 5
_PLACEHOLDERS = (*UNTOUCHED, "[]", "None")
_HEADER = re.compile(r"# \w+: (?:a|one|inequalities|an) ")
_CHAINED = re.compile(r"(\w+) *=(?!=) *(.*)", re.DOTALL)
_LOOSE_VALUE = re.compile(r"""[-0-9(\[{]|["'][-0-9xy]""")
_COMMENTED_OUT = re.compile(r"#+ *(\w+) *=(?! *\.\.\. *$).")
_LOOKS_LIKE_AN_ANSWER = re.compile(r"""[-0-9(\[{"'].*|(?:ans|answer|result)\w* *=.*""", re.DOTALL | re.IGNORECASE)


class _Notebook:
    """The state of the names as the cells are read from the top."""

    def __init__(self, parts: Iterable[str], rerun: bool) -> None:
        self.rerun = rerun
        self.parts = {name.lower(): name for name in (*parts, STUDENT_ID)}
        self.bound: dict[str, Binding] = {}
        self.earlier: dict[str, list[Binding]] = {}
        self.strays: dict[str, str] = {}
        self.unanswered: list[str] = []  # in the cell above

    def bind(self, name: str, binding: Binding) -> None:
        name = self.parts.get(name.lower(), name)
        old = None if self.rerun else self.bound.get(name)
        if self.rerun:
            self.strays.pop(name, None)
        if old and binding.typed in UNTOUCHED and name.lower() in self.parts:
            return
        builds_on_it = any(used is old for used in binding.uses.values())
        if old and old.cell != binding.cell and old.typed not in _PLACEHOLDERS and not builds_on_it:
            self.earlier.setdefault(name, []).append(old)
        self.bound[name] = binding

    def expose(self, statement: Statement) -> None:
        """After fix(z) or other = z, the text of z no longer says for sure what it holds."""
        for name, used in named_in(statement.value or statement.text, self.bound).items():
            if not used.exposed and name.lower() not in self.parts and ("[" in used.typed or "{" in used.typed):
                self.bound[name] = replace(used, exposed=True)

    def run(self, at: int, cell: Cell, statement: Statement) -> None:
        simple = [(statement.name, statement.value)] if statement.name else unpacked(statement)
        if (chained := _CHAINED.fullmatch(statement.value)) and chained[1].lower() in self.parts:  # z = q1 = 5
            simple = [(statement.name, chained[2]), (chained[1], chained[2])]
        values = [(name, text, named_in(text, self.bound)) for name, text in simple if not statement.nested]
        for name, text, uses in values:
            exposed = any(used.exposed for used in uses.values())
            self.bind(name, Binding(text, at, cell.count, False, uses, exposed))
        for name in () if values else changed_names(statement.text):
            own = {name: self.bound[name]} if name in self.bound else {}
            self.bind(name, Binding(statement.text, at, cell.count, True, own))
            for part in self.parts.values() if own else ():  # after q1 = z, a change to z is a change to q1
                if part != name and part in self.bound and self.bound[part].uses.get(name) is own[name]:
                    self.bound[part] = replace(self.bound[part], exposed="[" in own[name].typed)
        if statement.name.lower() not in self.parts and may_change_lists(statement):
            self.expose(statement)

    def read(self, at: int, cell: Cell, found: Sequence[Statement]) -> None:
        for statement in found:
            self.run(at, cell, statement)
        for above, line in pairwise(found):
            name = self.parts.get(above.name.lower(), "")
            if name in self.bound and above.value not in UNTOUCHED and _LOOSE_VALUE.match(line.text):
                doubt = f"The line under it may belong to the answer, but is not marked: {_clipped(line.text)[:200]}"
                self.bound[name] = replace(self.bound[name], doubt=doubt)
        for name, outputs in shown(cell, found) if cell.result or cell.printed else ():
            name = self.parts.get(name.lower(), "")
            # An output from before the answer was last run shows an older value.
            if name in self.bound and (cell.count or 0) >= (self.bound[name].count or 0):
                self.bound[name] = replace(self.bound[name], outputs=outputs)
        self.note_strays(found)

    def note_strays(self, found: Sequence[Statement]) -> None:
        """An answer in a comment, under another name or near an untouched `...` must not pass for a blank."""
        waiting = [s.name for s in found if s.value in UNTOUCHED and s.name.lower() in self.parts]
        for statement in found:
            if statement.comment and (hidden := _COMMENTED_OUT.match(statement.comment)):
                self.strays[self.parts.get(hidden[1].lower(), "")] = statement.comment
            if "_" in statement.name and (meant := self.parts.get(statement.name.lower().replace("_", ""))):
                self.strays[meant] = statement.text
            if waiting:
                comment = "" if _HEADER.match(statement.comment) else statement.comment
                ours = statement.text in waiting or statement.name.lower() in self.parts or "quiz." in statement.text
                if extra := ("" if ours else statement.text) or (comment if re.search("[0-9]", comment) else ""):
                    self.strays.update(dict.fromkeys(waiting, extra))
            elif self.unanswered and _LOOKS_LIKE_AN_ANSWER.fullmatch(statement.text):
                self.strays.update(dict.fromkeys(self.unanswered, statement.text))
        self.unanswered = waiting

    def answer(self, name: str, kept: re.Pattern[str]) -> Answer | None:
        binding, stray = self.bound.get(name), self.strays.get(name)
        if stray and (binding is None or binding.typed in UNTOUCHED):
            return Answer("", doubt=f"Nothing follows “{name} =”, but there is other text: {_clipped(stray)[:200]}")
        rivals = tuple(_answer(rival, kept) for rival in self.earlier.get(name, [])[-MAX_RIVALS:])
        return _answer(binding, kept, rivals) if binding else None


def _clipped(text: str) -> str:
    """Just past the limit, so that it is still refused; and without broken halves of characters."""
    return text[: MAX_LENGTH + 1].encode("utf-8", "replace").decode()


def _answer(binding: Binding, kept: re.Pattern[str], rivals: tuple[Answer, ...] = ()) -> Answer:
    text, outputs = expanded(binding, kept), tuple(map(_clipped, binding.outputs))
    if text is None or (binding.exposed and outputs):
        return Answer(_clipped(binding.typed), "", True, outputs, rivals)
    unsure = "It uses a list that code may have changed, and no saved output shows its value."
    doubt = unsure if binding.exposed else binding.doubt
    return Answer(_clipped(binding.typed), _clipped(text) * (text != binding.typed), False, outputs, rivals, doubt)


@lru_cache(16)
def _opening(names: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"[ \t>*`]{{0,20}}(?:{'|'.join(names)})[ *`]{{0,9}}=", re.IGNORECASE)


def _in_prose(source: str, opening: re.Pattern[str]) -> list[Statement]:
    """In a cell that was turned to Markdown, only the lines from a part's name on are code."""
    lines = source.split("\n")
    starts = [at for at, line in enumerate(lines) if opening.match(line)]
    found: list[Statement] = []
    for start, end in zip(starts[-100:], [*starts[-100:][1:], len(lines)]):
        name, _, value = "\n".join(lines[start:end]).split("\n\n")[0].partition("=")
        found += statements(re.sub(r"\W", "", name) + " =" + value[: 2 * MAX_LENGTH].replace("`", ""))[:1]
    return found


def find_answers(cells: Iterable[Cell], parts: Mapping[str, Part], rerun: bool = False) -> dict[str, Answer]:
    """With `rerun` the cells are a kernel's history, in which a later run replaces an earlier one."""
    notebook, opening = _Notebook(parts, rerun), _opening((*parts, STUDENT_ID))
    for at, cell in enumerate(cells):
        if found := statements(cell.source) if cell.is_code else _in_prose(cell.source, opening):
            notebook.read(at, cell, found)
    words = {name: part.asked.own_words for name, part in parts.items()} | {STUDENT_ID: ".*"}
    answers = {name: notebook.answer(name, re.compile(kept)) for name, kept in words.items()}
    return {name: answer for name, answer in answers.items() if answer}
