"""Run the code that a class's marks wait for, each piece once, and keep what came of it in the records.

A `Trial` (grader/reading/running.py) is one part's code from one student, with what is to be tried on it, and a `Run`
is its outcome. Each outcome is stored under the digest of its trial, so grading again runs only what is new.
`with_runs` is the way in: it puts the outcomes into each student's `Case`, for marks.py to mark.
"""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TypeAlias

import msgspec
from msgspec.structs import replace

from grader.grading.issued import issued_to
from grader.grading.marks import Case
from grader.reading.running import Trial, run_all, trials_of
from grader.sandbox import runtime
from grader.sandbox.inside.libraries import groups_for
from grader.sandbox.trials import Run
from grader.store.changes import recall_outcomes, remember_outcomes
from grader.store.database import Database
from grader.store.key import questions_of
from grader.store.variants import Variants
from grader.workers import progress, worker_count
from problems.questions.question import Part

SECONDS_EACH = 0.4  # a guess that errs high, since a thread costs nothing to start
SECONDS_BETWEEN_SAVES = 2
NOT_YET = Run(doubt="Its code has not been run yet.", repeatable=False)
TrialsByDigest: TypeAlias = dict[str, Trial]
_undecoded = msgspec.json.Decoder(dict[str, msgspec.Raw])


def _trials(variants: Variants, cases: Sequence[Case]) -> dict[str, TrialsByDigest]:
    """Return the trials of each student who has any."""
    sheet = variants.sheet
    settling = runtime.installed()  # with a sandbox at hand, a computed answer with no sure output is run too
    outline = sheet.parts
    has_code = any(part.code for part in outline.values())
    contents: dict[str, bytes] = {}
    for revision in variants.revisions.values() if has_code else ():
        contents |= revision.sheet.file_contents

    @lru_cache(256)  # the whole class has the same question, and then shares one copy of it
    def parts_in(stored: bytes) -> dict[str, Part]:
        """Return the parts of one question, from its JSON. `questions_of` reads only a dict, so it is put in one."""
        return questions_of(b'{"": %b}' % stored)[""].with_file_contents(contents).parts

    found = {}
    for case in cases if has_code or settling else ():
        if not case.attempt:
            continue
        parts = outline
        if has_code:  # the outline lacks the hidden calls and tests
            questions = _undecoded.decode(issued_to(variants, case.student, case.attempt).questions)
            parts = {name: part for stored in questions.values() for name, part in parts_in(bytes(stored)).items()}
        trials = trials_of(parts, case.attempt.answers, sheet.decimals, settling)
        if own := {trial.digest(case.student): trial for trial in trials}:
            found[case.student] = own
    return found


def _run(waiting: list[TrialsByDigest], database: Database) -> dict[str, Run]:
    """Run each student's trials. Outcomes are kept as they come, so an interrupted batch goes on where it stopped."""
    batches = [list(own.values()) for own in waiting]
    try:
        # The sandbox is set up before the threads start, so that it is tried once and has the terminal to itself.
        first_trial = batches[0][0]
        runtime.ready(groups_for("\n".join(source for _, source in first_trial.cells)))
    except runtime.Unavailable as error:
        return {digest: trial.not_run(error) for own in waiting for digest, trial in own.items()}
    runs: dict[str, Run] = {}
    unsaved: dict[str, bytes] = {}
    seconds, last_save = len(waiting) * SECONDS_EACH, time.monotonic()
    # The threads only wait for their processes. With one to spare, no core idles while a process starts or ends.
    cores = worker_count(seconds)
    pool = ThreadPoolExecutor(cores + 1 if cores > 1 else 1)
    try:
        with progress("Running code", len(waiting), seconds) as advance:
            for own, done in zip(waiting, pool.map(run_all, batches)):
                runs |= zip(own, done)
                unsaved |= {digest: msgspec.json.encode(run) for digest, run in zip(own, done) if run.repeatable}
                if time.monotonic() > last_save + SECONDS_BETWEEN_SAVES:
                    remember_outcomes(database, unsaved)
                    unsaved, last_save = {}, time.monotonic()
                advance()
    finally:
        pool.shutdown(cancel_futures=True)
        remember_outcomes(database, unsaved)
    return runs


def _with_outcomes(case: Case, trials: TrialsByDigest, runs: dict[str, Run]) -> Case:
    """Return a case with the answers as running their code has left them."""
    if not (case.attempt and trials):
        return case
    answers = case.attempt.answers
    ran = {trial.name: trial.answer(answers[trial.name], runs.get(digest, NOT_YET)) for digest, trial in trials.items()}
    return replace(case, ran=ran)


def with_runs(variants: Variants, cases: Sequence[Case], run: bool = True) -> tuple[list[Case], set[str]]:
    """Return the cases with what their code gave, and the students for whom another try might give more.

    Without `run`, nothing new is run, and only the outcomes that were kept earlier are used.
    """
    database, wanted = variants.course.database, _trials(variants, cases)
    kept = recall_outcomes(database, [digest for own in wanted.values() for digest in own])
    runs = {digest: msgspec.json.decode(outcome, type=Run) for digest, outcome in kept.items()}
    not_run = ({digest: trial for digest, trial in own.items() if digest not in runs} for own in wanted.values())
    if run and (waiting := list(filter(None, not_run))):
        runs |= _run(waiting, database)
    unfinished = {
        student for student, own in wanted.items() if not all(runs.get(digest, NOT_YET).repeatable for digest in own)
    }
    return [_with_outcomes(case, wanted.get(case.student, {}), runs) for case in cases], unfinished
