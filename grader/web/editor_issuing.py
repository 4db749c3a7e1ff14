"""The editor's last page: set a quiz's dates, see what issuing would do, say what an edit means, and issue.

An edit to a question that students have seen can mean two things. It may correct the question, so that their work is
marked again by the new key (--regrade), or replace it, so that work on the old question keeps the old key (--replace).
Where issuing cannot tell, it raises `Ambiguous`, and the page asks.
"""

from typing import Any

from starlette.responses import Response

from grader.editing.boxes import applied
from grader.editing.dates import dates_form, dates_of, with_dates
from grader.editing.issuing import IssueRequest, issue, try_issuing
from grader.store.asking import Ambiguous
from grader.web.editor_visits import EditorVisit
from problems.errors import InputError

MEANT = "meant."  # starts the name under which the meaning of a question's edit is sent


def _meant(visit: EditorVisit) -> dict[str, str]:
    """Return the option, such as "--regrade", that has been chosen for each question, such as "week3/q1"."""
    return {name.removeprefix(MEANT): text for name, text in visit.texts.items() if name.startswith(MEANT)}


def _request(visit: EditorVisit) -> IssueRequest:
    """Return the request to issue that the form states."""
    files, meant = visit.course_files, _meant(visit)
    regrade = [name for name in sorted(meant) if meant[name] == "--regrade"]
    replace = [name for name in sorted(meant) if meant[name] == "--replace"]
    dated = with_dates(files, visit.file, visit.texts)
    return IssueRequest(files.course.folder, files.file, dated, regrade, replace, visit.marker.name)


def _asked(doubt: Ambiguous) -> dict[str, dict[str, str]]:
    """Return, for each question that is in doubt, what each option would mean."""
    asked: dict[str, dict[str, str]] = {}
    for option_text, meaning in doubt.meanings.items():
        option, _, question = option_text.partition(" ")
        asked.setdefault(question, {})[option] = meaning
    return asked


def issue_page(visit: EditorVisit) -> Response:
    """Show the dates, or what issuing would do, or issue.

    The first post is a trial, and its page carries a digest of what was tried. A post with that digest issues, unless a
    file has changed since, in which case it is a trial again.
    """
    files, form, pool = visit.course_files, dates_form(), visit.site.pools.review
    dates = dates_of(files, visit.file)

    def page(status: int = 200, **values: Any) -> Response:
        typed, zone = applied(form, dates, visit.texts), visit.calendar.zone_name
        shown = {"form": form, "dates": typed, "zone": zone, "version": files.file.version, "meant": _meant(visit)}
        return visit.editor_page("editor-issue", status, **shown | {"outcome": None, "asked": None} | values)

    def without_folder(message: str) -> str:
        return message.replace(f"{files.root}/", "")

    if not visit.is_post:
        return page()
    files.file.check_version(visit.text("version"))
    try:
        request = _request(visit)
        digest = request.digest(files)
        if visit.text("reviewed") == digest:
            outcome = pool.run(visit.who, issue, request)
            slugs = {quiz.name: slug for slug, quiz in visit.served.quizzes.items()}
            return visit.editor_page("editor-issued", outcome=outcome, slugs=slugs)
        outcome = pool.run(visit.who, try_issuing, request)
    except Ambiguous as doubt:
        return page(asked=_asked(doubt), doubt=without_folder(doubt.doubt))
    except InputError as error:
        return page(400, problem=without_folder(str(error)), meant={})
    return page(outcome=outcome, digest=digest, is_again=bool(visit.text("reviewed")))
