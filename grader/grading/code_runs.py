"""Run the code that a class's marks wait for, each piece once, and keep what came of it in the records."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import msgspec
from msgspec.structs import replace

from grader.grading.issued import issued_to
from grader.grading.marks import Case
from grader.reading.running import Trial, run_all, trials_of
from grader.sandbox import runtime
from grader.sandbox.trials import Run
from grader.store.changes import recall_outcome, remember_outcomes
from grader.store.database import Database
from grader.store.key import parts_of, questions_of
from grader.store.variants import Variants
from grader.workers import progress, worker_count

SECONDS_EACH = 0.4
NOT_YET = Run(doubt="Its code has not been run yet.", repeatable=False)


def _trials(variants: Variants, cases: Sequence[Case]) -> dict[str, list[Trial]]:
    parts, settling = variants.sheet.parts, runtime.installed()
    has_code = any(part.code for part in parts.values())
    found = {}
    for case in cases if has_code or settling else ():
        if case.submission:
            if has_code:  # the outline lacks the hidden calls
                questions = questions_of(issued_to(variants, case.student, case.submission).questions)
                parts = parts_of(questions)
            found[case.student] = list(trials_of(parts, case.submission.answers, variants.sheet.decimals, settling))
    return found


def _run(waiting: dict[str, dict[str, Trial]], database: Database) -> dict[str, Run]:
    """Each student's outcomes are kept as they come, so an interrupted batch goes on where it stopped."""
    runs: dict[str, Run] = {}
    try:
        runtime.ready()  # here, so that it is tried once and has the terminal to itself
    except runtime.Unavailable as error:
        return {digest: trial.not_run(error) for trials in waiting.values() for digest, trial in trials.items()}
    seconds = len(waiting) * SECONDS_EACH
    pool = ThreadPoolExecutor(max(worker_count(seconds), 1))  # they only wait for their processes
    try:
        with progress("Running code", len(waiting), seconds) as advance:
            for own, done in zip(waiting.values(), pool.map(run_all, [list(e.values()) for e in waiting.values()])):
                runs |= zip(own, done)
                kept = {key: msgspec.json.encode(run) for key, run in zip(own, done) if run.repeatable}
                remember_outcomes(database, kept)
                advance()
    finally:
        pool.shutdown(cancel_futures=True)
    return runs


def with_runs(variants: Variants, cases: Sequence[Case], run: bool = True) -> tuple[list[Case], set[str]]:
    """The cases with what their code gave, and the students for whom another try might give more."""
    database = variants.course.database
    wanted = {who: {each.digest(who): each for each in own} for who, own in _trials(variants, cases).items() if own}
    kept = ((digest, recall_outcome(database, digest)) for own in wanted.values() for digest in own)
    runs = {digest: msgspec.json.decode(found, type=Run) for digest, found in kept if found}
    waiting = {who: {key: trial for key, trial in own.items() if key not in runs} for who, own in wanted.items()}
    if run and any(waiting.values()):
        runs |= _run({who: own for who, own in waiting.items() if own}, database)

    def done(case: Case) -> Case:
        if not (case.submission and (own := wanted.get(case.student))):
            return case
        answers = case.submission.answers
        return replace(case, ran={t.name: t.answer(answers[t.name], runs.get(key, NOT_YET)) for key, t in own.items()})

    unfinished = {who for who, own in wanted.items() if not all(runs.get(key, NOT_YET).repeatable for key in own)}
    return list(map(done, cases)), unfinished
