"""The pages of the review queue: the next item, one answer, one file that is nobody's, and a part's rubric.

Each decision is sent with a token of what the page showed, and is refused if that has changed since.

An item is something that needs a person, most often one student's answer to one part (queue.py). Its twins are other
students' identical answers, which can be decided with it. `visit.ask` runs a function of marking.py in a worker
process.
"""

from collections.abc import Sequence
from itertools import chain

from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.responses import Response

from grader.grading.access import has_id_to_check
from grader.grading.cases import Cases
from grader.grading.overrides import check_not_out_of, marks_in, share_of
from grader.store.asking import Changed
from grader.store.facts import FILE, NOBODY, Decision
from grader.store.results import TO_MARK
from grader.store.scans import Page
from grader.web import marking, rubrics
from grader.web.handwriting import pages_with, script_of
from grader.web.queue import Item
from grader.web.staff import StaffVisit, staff
from grader.web.visits import redirect_to, route
from problems.errors import InputError

REUSED = "qwert"  # the keys that give the five commonest earlier decisions again
READ = "read:"  # how the value of a button starts, if it says what is written in a box on paper


def _scanned_page_called(cases: Cases, name: str) -> Page | None:
    """Return the page that is nobody's under this name, or the first page of a sheet whose student has left."""
    scans = cases.state.scans
    strays = (page for page in scans.strays() if page.source == name)
    sheets = (script for attempt, script in scans.scripts.items() if cases.state.attempts[attempt].file == name)
    return next(chain(strays, (script.pages[0] for script in sheets)), None)


def _page_of(visit: StaffVisit, item: Item) -> Response:
    """Return a redirect to the page on which an item is decided."""
    if item.student and item.part:
        return redirect_to(f"{visit.home}/item", item._asdict() | {"queue": 1})
    with visit.quiz.live.reading() as cases:
        if item.student:
            script = script_of(cases, item.student)
            page_name = "ids" if script and has_id_to_check(cases, script.student, script.as_attempt()) else "student"
            return redirect_to(f"{visit.home}/{page_name}", item._asdict() | {"queue": 1})
        if page := _scanned_page_called(cases, item.part):
            return redirect_to(f"{visit.home}/scan", {"page": page.digest, "queue": 1, "item": item.part})
    return redirect_to(f"{visit.home}/file", {"name": item.part})


def _take(visit: StaffVisit) -> Item | None:
    """Lease the next item to this TA. Items that have been settled since the last results are dropped."""
    queue, appeals = visit.quiz.queue, visit.appeals()
    asked_for = {(appeal.student, appeal.part) for appeal in appeals}
    while item := queue.take(visit.items(), visit.marker):
        if item in asked_for or visit.ask(marking.is_open, item):
            return item
        queue.drop([item])
    return None


def _queue(visit: StaffVisit) -> Response:
    """Go to the next item or, if there is none, say what is left. A post skips an item."""
    queue, problem = visit.quiz.queue, ""
    if visit.is_post:
        queue.skip(Item(visit.text("student"), visit.text("part")), visit.marker)
        return redirect_to(f"{visit.home}/queue")
    if not (item := _take(visit)):
        _, problem = visit.results()  # which brings the results up to date, and fills the queue from them
        item = _take(visit)
    if item:
        return _page_of(visit, item)
    queue.start_again(visit.marker)
    items = visit.items()
    held = [holder.name for review_item in items if (holder := queue.holder(review_item, visit.marker))]
    return visit.page("done", left=len(items), held=held, problem=problem)


def _ticked_before(rubric: list[rubrics.RubricChoice], decided: Decision | None) -> list[str]:
    """Return the items that a student has earned already, so that a second look starts from those."""
    earned = {text for _, text, _ in decided.ticked} if decided else set()
    return [entry.id for entry in rubric if entry.text in earned]


def _item_page(visit: StaffVisit, item: Item, problem: str = "", status: int = 200) -> Response:
    """Show one answer with the key, its twins and the rubric, and hold those items for this TA."""
    queue, appeals = visit.quiz.queue, visit.appeals()
    # Whoever has asked for a second look at the part is decided alone, with their request in view.
    students = visit.students() - {appeal.student for appeal in appeals if appeal.part == item.part}
    twins = [student for student in queue.twins(item, visit.marker) if student in students]
    holder, shown = queue.holder(item, visit.marker), visit.ask(marking.shown, item, twins)
    items, in_queue = visit.items(), bool(visit.text("queue"))
    # The next item is kept for this person too, so that the picture which their browser loads ahead is the right one.
    ahead = queue.after(item, items, visit.marker) if shown.paper and in_queue else None
    alike = [Item(twin.student, item.part) for twin in shown.twins if twin.same_data]
    queue.hold([item, *alike, *filter(None, [ahead])], visit.marker)
    with visit.quiz.live.reading() as cases:
        pages_ahead = pages_with(script_of(cases, ahead.student), ahead.part) if ahead else []
        rubric, used = rubrics.rubric(cases, item.part), rubrics.used(cases, item.part)
        decided = cases.state.decisions.get(item.student, {}).get(item.part)
    return visit.page(
        "item",
        status,
        problem=problem,
        item=item,
        shown=shown,
        holder=holder,
        decided=decided,
        appeals=[appeal for appeal in appeals if (appeal.student, appeal.part) == item],
        ticked=visit.form.getlist("tick") if visit.is_post else _ticked_before(rubric, decided),
        rubric=rubric,
        used=[entry for entry, _ in used],
        reused=REUSED,
        to_mark=TO_MARK,
        left=len(items),
        typed=visit.form,
        in_queue=in_queue,
        ahead=ahead,
        pages_ahead=pages_ahead,
    )


def _share(visit: StaffVisit, part: str) -> str:
    """Return the marks that were typed, as a share of the part's worth."""
    marks, worth = visit.text("marks"), visit.quiz.live.sheet.parts[part].worth
    check_not_out_of(marks, worth)
    return share_of(marks_in(marks), worth) or "0"


def _signed_share(visit: StaffVisit, part: str) -> str:
    """Return the share that a rubric item gives, which is negative for a deduction."""
    marks = visit.text("marks").replace("−", "-")
    share = share_of(marks_in(marks.removeprefix("-")), visit.quiz.live.sheet.parts[part].worth) or "0"
    return f"-{share}" if marks.startswith("-") and share != "0" else share


def _kept(visit: StaffVisit, reply: Decision, standing: Decision | None) -> Decision:
    """Return the decision to keep a part's marks. `standing` is the one that is in force on it, if there is one.

    If the marks are not in doubt, it is only a reply. They then still follow the key, or the decision that gave them.
    """
    both_comments = f"{standing.comment if standing else ''}\n{reply.comment}".strip()
    if not visit.ask(marking.is_open, Item(reply.student, reply.part)):
        return replace(reply, comment=both_comments)
    share = share_of(marks_in(visit.text("kept")), visit.quiz.live.sheet.parts[reply.part].worth)
    if standing and standing.share == share:
        return replace(reply, share=share, comment=both_comments, ticked=standing.ticked)
    return replace(reply, share=share)


def _decision(visit: StaffVisit, item: Item) -> Decision:
    """Return the decision that the item's form states.

    `give` names the button that was pressed: full or no marks, a transcript, taking back, keeping the marks, a rubric
    item or an earlier comment. With no button, it is the typed transcript, the typed marks or the ticked items.
    """
    base, give = Decision(*item, comment=visit.text("comment")), visit.text("give")
    fixed = {"full": "1", "none": "0"}
    if give in fixed:
        return replace(base, share=fixed[give])
    if give.startswith(READ):
        return replace(base, transcript=give.removeprefix(READ))
    if not give and (transcript := visit.text("transcript")):
        if visit.text("marks"):
            raise InputError("Type what they wrote, or the marks, but not both.")
        return replace(base, transcript=transcript)
    if give == "back":
        return Decision(*item, taken_back=True)
    with visit.quiz.live.reading() as cases:
        rubric, used = rubrics.rubric(cases, item.part), rubrics.used(cases, item.part)
        standing = cases.state.decisions.get(item.student, {}).get(item.part)
    if give == "keep":
        return _kept(visit, base, standing)
    wanted = [give] if give else visit.form.getlist("tick")
    ticks = [(entry.place or 0, entry.text, entry.share) for entry in rubric if entry.id in wanted]
    again = [decision for entry, decision in used if entry.id == give]
    if len(ticks) + len(again) != len(wanted):
        raise Changed("Someone has changed that rubric item or comment since you saw it. Look at it again.")
    if again:
        comment = f"{again[0].comment}\n{base.comment}".strip()
        return replace(base, share=again[0].share, comment=comment, ticked=again[0].ticked)
    # Typed marks win if nothing is ticked, or only what the page itself had ticked from the earlier decision.
    if visit.text("marks") and set(wanted) in (set(), set(_ticked_before(rubric, standing))):
        return replace(base, share=_share(visit, item.part))
    if visit.text("marks") or not ticks:
        raise InputError("Type the marks, or tick the rubric, but not both." if rubric else "Type the marks first.")
    return rubrics.with_ticks(base, ticks)


def _with_twins(visit: StaffVisit, decision: Decision) -> Sequence[tuple[Decision, str]]:
    """Return the decision for this student and for everyone in a ticked group of identical answers.

    Each decision comes with the token of what the page showed.
    """
    decisions = [(decision, visit.text("token"))]
    groups = [] if decision.taken_back else visit.form.getlist("twins")
    for group in groups:
        # A ticked group's value has a line "TOKEN STUDENT" for each of its students.
        for line in filter(None, group.splitlines()) if isinstance(group, str) else ():
            token, _, student = line.partition(" ")
            decisions.append((replace(decision, student=student), token))
    return decisions


def _item(visit: StaffVisit) -> Response:
    """Show an item or, on a post, record the decision on it and on any ticked twins."""
    item = Item(visit.student(), visit.part())
    if not visit.is_post:
        return _item_page(visit, item)
    try:
        decisions = _with_twins(visit, _decision(visit, item))
        for decision, _ in decisions:
            visit.check_looks_after(decision.student)
        visit.ask(marking.decide, visit.marker.name, decisions)
    except InputError as error:
        return _item_page(visit, item, f"{error} Nothing was recorded.", 409 if isinstance(error, Changed) else 400)
    visit.quiz.queue.drop([Item(decision.student, decision.part) for decision, _ in decisions])
    return (
        redirect_to(f"{visit.home}/queue")
        if visit.text("queue")
        else redirect_to(f"{visit.home}/student", {"student": item.student})
    )


def _file(visit: StaffVisit) -> Response:
    """Show a file that is nobody's or, on a post, give it to a student or set it aside."""
    visit.require_whole_class()
    name, live = visit.text("name"), visit.quiz.live
    with live.reading() as cases:
        work = next((attempt for attempt in cases.state.attempts.values() if attempt.file == name), None)
        concern = next((concern for concern in cases.sorted.unidentified if concern.file == name), None)
    if not (work and concern):
        raise HTTPException(409, "That file has been settled since you saw it, so nothing was recorded.")
    if not visit.is_post:
        return visit.page("file", work=work, concern=concern)
    student = NOBODY if visit.text("do") == "set aside" else visit.student()
    # A decision about a file has "file:NAME" in place of a part. It goes with no token.
    visit.ask(marking.decide, visit.marker.name, [(Decision(student, FILE + name), None)])
    return redirect_to(f"{visit.home}/queue")


def _rubric(visit: StaffVisit) -> Response:
    """Show the rubric items and comments that have been given on a part or, on a post, change one for everyone."""
    part, live = visit.part(), visit.quiz.live
    if visit.is_post:
        visit.require_whole_class()
        new = visit.text("entry"), visit.text("text"), _signed_share(visit, part)
        change = live.record(
            "change a rubric item", visit.marker.name, lambda cases: rubrics.reworded(cases, part, *new)
        )
        return redirect_to(
            f"{visit.home}/rubric",
            {"part": part, "changed": sum(isinstance(fact, Decision) for fact in change.facts) if change else 0},
        )
    with live.reading() as cases:
        entries = rubrics.given(cases, part) + [
            entry for entry, decision in rubrics.used(cases, part) if not decision.ticked
        ]
    return visit.page("rubric", part=part, entries=entries, changed=visit.number("changed"))


_HOME = "/staff/quiz/{quiz}"
ROUTES = [
    route(f"{_HOME}/queue", staff, _queue, "GET POST"),
    route(f"{_HOME}/item", staff, _item, "GET POST"),
    route(f"{_HOME}/file", staff, _file, "GET POST"),
    route(f"{_HOME}/rubric", staff, _rubric, "GET POST"),
]
