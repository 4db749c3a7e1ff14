"""All the questions of one student, or of one lettered version."""

from string import ascii_uppercase

from grader.issuing.coding import solution_fault
from grader.issuing.quiz_file import Quiz
from grader.kinds import blamed_on
from grader.store.ids import folded
from grader.store.key import Questions, Sheet
from problems.drawing.contract import breaches
from problems.drawing.variant import seed_of
from problems.errors import InputError
from templates.wording import Wording


def _seed(quiz: Quiz, *names: str) -> int:
    """Return the seed for these names. It includes the mode, so a practice quiz never rehearses the graded one."""
    return seed_of(str(quiz.settings.seed), quiz.settings.name, quiz.settings.mode, *names)


def version_of(quiz: Quiz, student: str) -> str:
    versions = quiz.settings.versions
    return ascii_uppercase[_seed(quiz, "version", folded(student)) % versions] if versions else ""


def letters_of(quiz: Quiz) -> str:
    return ascii_uppercase[: quiz.settings.versions]


def secret_of(quiz: Quiz) -> str:
    return f"{_seed(quiz, 'secret'):064x}"


def draw_questions(
    quiz: Quiz,
    student: str,
    issued: Questions | None = None,
    sitting: int = 0,
    phrases: dict[str, bytes] | None = None,
    untouched: Questions | None = None,
) -> dict[str, Wording]:
    """Return a student's questions with their words.

    Those that are `untouched` stay as they are. Data that were `issued` are kept wherever they could have been drawn.
    """
    wordings, who = {}, [folded(student), *[f"make-up {sitting}"] * bool(sitting)]
    for entry in quiz.entries:
        name = entry.recipe.id
        if untouched and name in untouched:
            wordings[name] = Wording(untouched[name], quiz.settings.decimals)
            continue
        try:
            if entry.recipe.form == "code":
                wordings[name] = entry.coded(_seed(quiz, "code", name))
                continue
            seed = _seed(quiz, "variant", *who, name)
            wordings[name] = entry.worded(seed, (issued or {}).get(name), (phrases or {}).get(name, b""))
        except InputError as error:
            raise InputError(f"{quiz.path}: question {name}: {error}") from None
    return wordings


def sheet_of(quiz: Quiz) -> Sheet:
    """Return the quiz's sheet, made from one trial variant.

    The trial finds a setting that cannot be met before anything is written.
    """
    trial = draw_questions(quiz, "trial")
    for recipe in (entry.recipe for entry in quiz.entries if entry.script and entry.recipe.form != "code"):
        for seed in range(10):
            with blamed_on(recipe.kind.name):
                found = breaches(recipe, seed)
            if found:
                raise InputError(f"{quiz.path}: question {recipe.id}: the kind breaks its contract: {found[0]}.")
    for tested in filter(None, (entry.tested for entry in quiz.entries)):
        if fault := solution_fault(tested):
            raise InputError(f"{quiz.path}: question {tested.name}: the solution does not pass the tests. {fault}")
    outline = {name: wording.question.without_answers() for name, wording in trial.items()}
    drawn = {entry.recipe.id: trial[entry.recipe.id].question for entry in quiz.entries if entry.recipe.form != "code"}
    phrases = {name: question.words for name, question in drawn.items() if isinstance(question.words, bytes)}
    s = quiz.settings
    return Sheet(
        s.name, s.title or s.name, s.mode, s.decimals, outline, s.versions, s.install, s.intro.strip(), phrases
    )
