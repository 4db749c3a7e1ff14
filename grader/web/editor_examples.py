"""Answer the requests that the editor's script makes as the instructor types: an example, its spread, or verdicts.

A half-typed question may be slow to draw, so the work is done in worker processes, which can be stopped.

An example is the question as one student would get it. Its spread says how much it varies over a class, and so how much
copying would earn. Verdicts are on answers that the instructor tries. A draft is the question as it stands in the form,
saved or not (editing/examples.py).
"""

from collections.abc import Mapping
from typing import Any

from starlette.responses import JSONResponse, Response

from grader.editing.boxes import BoxError
from grader.editing.examples import DraftQuestion, heading_of, standing
from grader.editing.faults import place_of
from grader.editing.files import TomlFile
from grader.editing.toml_text import Settings
from grader.store.key import Sheet
from grader.store.results import decimal
from grader.web.editor_visits import EditorVisit
from grader.web.papers import as_typed, messages_on, posed
from grader.web.visits import LONGEST_TEXT
from problems.errors import InputError
from templates.pages import render_web_page

JsonReply = dict[str, Any]
TRIED = "try."  # starts the name under which an answer to the example is sent


def _drawn(draft: DraftQuestion, student: int) -> JsonReply:
    """Return one example of a question as a student would see it, and its marks.

    `student` is only a number: each gives another example.
    """
    wording = draft.example(student)
    shown = posed(draft.id, wording)
    page = render_web_page("editor-example", wording=wording, posed=shown, decimal=decimal, longest=LONGEST_TEXT)
    return {"html": page, "marks": float(wording.question.worth)}


def _sampled(draft: DraftQuestion) -> JsonReply:
    """Return the summary of how a question varies over a class."""
    return {"html": render_web_page("editor-spread", spread=draft.spread())}


def _marked(draft: DraftQuestion, student: int, tried: Mapping[str, str]) -> JsonReply:
    """Return the verdict on each answer that the instructor tries. Code is never taken, and so never run."""
    wording = draft.example(student)
    texts = {name: tried[name] for name, part in wording.question.parts.items() if name in tried and not part.code}
    # A practice quiz of this one question, since only in practice are answers said to be right or wrong.
    sheet = Sheet("example", "Example", "practice", wording.decimals, {draft.id: wording.question})
    return {"said": messages_on(sheet, as_typed(texts), in_full=True)}


def _heading(file: TomlFile, settings: Settings) -> JsonReply:
    """Return the quiz's title and introduction as a student would see them."""
    return {"html": render_web_page("editor-heading", quiz=heading_of(file, settings))}


def _reply(visit: EditorVisit) -> JsonReply:
    """Return what the script wants, for the question in the form or for one that may be added."""
    quiz, pools, want = visit.file.sections, visit.site.pools, visit.text("want")
    if "question" not in visit.request.query_params:
        draft = visit.draft(visit.picked(), len(quiz))
    elif not visit.question:  # 0 is the quiz as a whole
        return pools.editing.run(visit.who, _heading, visit.file, visit.edited())
    else:
        draft = visit.draft(visit.edited(), visit.question - 1)
    if want == "spread":
        return pools.sampling.run(visit.who, _sampled, draft)
    if want == "verdicts":
        tried = {name.removeprefix(TRIED): text for name, text in visit.texts.items() if name.startswith(TRIED)}
        return pools.editing.run(visit.who, _marked, draft, visit.number("student"), tried)
    return pools.editing.run(visit.who, _drawn, draft, visit.number("student"))


def example(visit: EditorVisit) -> Response:
    """Answer with a piece of the page, or with a fault and the box that it belongs to."""
    if "question" in visit.request.query_params:
        visit.file.check_version(visit.text("version"))
    try:
        return JSONResponse(_reply(visit))
    except BoxError as error:
        return JSONResponse({"fault": str(error), "place": error.box})
    except InputError as error:
        return JSONResponse({"fault": str(error), "place": place_of(str(error), visit.boxes, visit.texts)})


def _standings(drafts: list[DraftQuestion]) -> list[JsonReply]:
    return [{"marks": float(marks), "fault": fault} for marks, fault in map(standing, drafts)]


def standings(visit: EditorVisit) -> Response:
    """Answer with each saved question's marks or fault, for the quiz's outline."""
    drafts = [visit.draft(stated, index) for index, stated in enumerate(visit.file.sections.entries)]
    return JSONResponse(visit.site.pools.sampling.run(visit.who, _standings, drafts))
