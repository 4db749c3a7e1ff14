"""The queue's pages: one answer, one file that is nobody's, and the marks given on a part."""

from collections.abc import Sequence

from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.responses import Response

from grader.grading.desk import Changed
from grader.grading.overrides import marks_in, share_of
from grader.store.facts import FILE, NOBODY, Decision
from grader.web import marking, rubrics
from grader.web.queue import Item
from grader.web.shifts import Shift, staff
from grader.web.visits import go, route
from problems.errors import InputError

REUSED = "qwert"  # the keys of the commonest decisions


def _page_of(shift: Shift, item: Item) -> Response:
    if not item.student:
        return go(f"{shift.home}/file", {"name": item.part})
    return go(f"{shift.home}/{'item' if item.part else 'student'}", item._asdict() | {"queue": 1})


def _take(shift: Shift) -> Item | None:
    queue, appeals = shift.office.queue, shift.appeals()
    asked_for = {(each.student, each.part) for each in appeals}
    while item := queue.take(queue.items(appeals), shift.marker):
        if item in asked_for or shift.ask(marking.is_open, item):
            return item
        queue.drop([item])
    return None


def _queue(shift: Shift) -> Response:
    queue, problem = shift.office.queue, ""
    if shift.is_post:
        queue.skip(Item(shift.text("student"), shift.text("part")), shift.marker)
        return go(f"{shift.home}/queue")
    if not (item := _take(shift)):
        _, problem = shift.results()
        item = _take(shift)
    if item:
        return _page_of(shift, item)
    queue.start_again(shift.marker)
    items = queue.items(shift.appeals())
    held = [holder.name for each in items if (holder := queue.holder(each, shift.marker))]
    return shift.page("done", left=len(items), held=held, problem=problem)


def _item_page(shift: Shift, item: Item, problem: str = "", status: int = 200) -> Response:
    queue, appeals = shift.office.queue, shift.appeals()
    holder, shown = queue.holder(item, shift.marker), shift.ask(marking.shown, item, queue.twins(item, shift.marker))
    queue.hold([item, *(Item(each.student, item.part) for each in shown.twins if each.same_data)], shift.marker)
    with shift.quiz.desk.reading() as cases:
        rubric, used = rubrics.rubric(cases, shift.quiz.desk.changes, item.part), rubrics.used(cases, item.part)
        decided = cases.state.decisions.get(item.student, {}).get(item.part)
    return shift.page(
        "item",
        status,
        problem=problem,
        item=item,
        shown=shown,
        holder=holder,
        decided=decided,
        appeal=next((each for each in appeals if (each.student, each.part) == item), None),
        rubric=rubric,
        used=[entry for entry, _ in used],
        reused=REUSED,
        left=len(queue.items(appeals)),
        typed=shift.form,
        in_queue=bool(shift.text("queue")),
    )


def _share(shift: Shift, part: str) -> str:
    return share_of(marks_in(shift.text("marks")), shift.quiz.desk.key.parts[part].worth) or "0"


def _decision(shift: Shift, item: Item) -> Decision:
    said, give = Decision(*item, comment=shift.text("comment")), shift.text("give")
    fixed = {"full": "1", "none": "0"}
    if give in fixed:
        return replace(said, share=fixed[give])
    if give == "back":
        return Decision(*item, taken_back=True)
    with shift.quiz.desk.reading() as cases:
        rubric, used = rubrics.rubric(cases, shift.quiz.desk.changes, item.part), rubrics.used(cases, item.part)
        standing = cases.state.decisions.get(item.student, {}).get(item.part)
    if give == "keep":
        worth = shift.quiz.desk.key.parts[item.part].worth
        said = replace(said, share=share_of(marks_in(shift.text("kept")), worth))
        if standing and standing.share == said.share:
            return replace(said, comment=f"{standing.comment}\n{said.comment}".strip(), ticked=standing.ticked)
        return said
    wanted = [give] if give else shift.form.getlist("tick")
    ticks = [(each.place or 0, each.text, each.share) for each in rubric if each.id in wanted]
    again = [decision for entry, decision in used if entry.id == give]
    if len(ticks) + len(again) != len(wanted):
        raise Changed("Someone has changed that rubric item or comment since you saw it. Look at it again.")
    if again:
        comment = f"{again[0].comment}\n{said.comment}".strip()
        return replace(said, share=again[0].share, comment=comment, ticked=again[0].ticked)
    if bool(ticks) == bool(shift.text("marks")):
        raise InputError("Type the marks, or tick the rubric, but not both." if rubric else "Type the marks first.")
    return rubrics.with_ticks(said, ticks) if ticks else replace(said, share=_share(shift, item.part))


def _with_twins(shift: Shift, said: Decision) -> Sequence[tuple[Decision, str]]:
    """A ticked group lists each of its students, with the token of what the page showed."""
    groups = (group for group in shift.form.getlist("twins") if isinstance(group, str) and not said.taken_back)
    twins = (line.partition(" ") for group in groups for line in group.splitlines() if line)
    return [(said, shift.text("token")), *((replace(said, student=student), token) for token, _, student in twins)]


def _item(shift: Shift) -> Response:
    item = Item(shift.student(), shift.part())
    if not shift.is_post:
        return _item_page(shift, item)
    try:
        decisions = _with_twins(shift, _decision(shift, item))
        shift.ask(marking.decide, shift.marker.name, decisions)
    except InputError as error:
        return _item_page(shift, item, f"{error} Nothing was recorded.", 409 if isinstance(error, Changed) else 400)
    shift.office.queue.drop([Item(said.student, said.part) for said, _ in decisions])
    return go(f"{shift.home}/queue") if shift.text("queue") else go(f"{shift.home}/student", {"student": item.student})


def _file(shift: Shift) -> Response:
    name, desk = shift.text("name"), shift.quiz.desk
    with desk.reading() as cases:
        work = next((each for each in cases.state.submissions.values() if each.file == name), None)
        concern = next((each for each in cases.sorted.unidentified if each.file == name), None)
    if not (work and concern):
        raise HTTPException(409, "That file has been settled since you saw it, so nothing was recorded.")
    if not shift.is_post:
        return shift.page("file", work=work, concern=concern)
    student = NOBODY if shift.text("do") == "set aside" else shift.student()
    shift.ask(marking.decide, shift.marker.name, [(Decision(student, FILE + name), None)])
    return go(f"{shift.home}/queue")


def _rubric(shift: Shift) -> Response:
    part, desk = shift.part(), shift.quiz.desk
    if shift.is_post:
        new = shift.text("entry"), shift.text("text"), _share(shift, part)
        change = desk.record(
            "change a rubric item", shift.marker.name, lambda cases: rubrics.reworded(cases, part, *new)
        )
        return go(f"{shift.home}/rubric", {"part": part, "changed": len(change.facts) if change else 0})
    with desk.reading() as cases:
        entries = rubrics.given(cases, part) + [each for each, made in rubrics.used(cases, part) if not made.ticked]
    return shift.page("rubric", part=part, entries=entries, changed=shift.number("changed"))


_HOME = "/staff/quiz/{quiz}"
ROUTES = [
    route(f"{_HOME}/queue", staff, _queue, "GET POST"),
    route(f"{_HOME}/item", staff, _item, "GET POST"),
    route(f"{_HOME}/file", staff, _file, "GET POST"),
    route(f"{_HOME}/rubric", staff, _rubric, "GET POST"),
]
