"""Draw all the questions of one student, or of one lettered version, and try a quiz out before it is issued.

Nothing is left to chance: each question's data come from a seed that is made of the quiz's own seed, the student's id
and the question's name. So the same student always gets the same variant, whoever else is in the class. A `Wording` is
a drawn question with its words. `sheet_of` makes the `Sheet`, which is the part of the quiz that the whole class
shares.
"""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any

import msgspec

from grader.issuing.coding import solution_fault, solution_in_visible_tests, starter_is_a_solution
from grader.issuing.idle_tests import idle_check
from grader.issuing.quiz_file import Quiz
from grader.issuing.quiz_question import QuizQuestion, VariantOrder
from grader.kinds import blamed_on
from grader.store.ids import caseless
from grader.store.key import Questions, Sheet
from problems.drawing.contract import breaches
from problems.drawing.variant import seed_of
from problems.errors import InputError
from problems.questions.given import write_given
from templates.wording import Wording


def _seed(quiz: Quiz, *names: str) -> int:
    """Return the seed for these names. It includes the mode, so a practice quiz never rehearses the graded one."""
    return seed_of(str(quiz.settings.seed), quiz.settings.name, quiz.settings.mode, *names)


def version_of(quiz: Quiz, student: str) -> str:
    """Return the letter of the version that a student takes, or "" if each student has their own data."""
    versions = quiz.settings.versions
    return ascii_uppercase[_seed(quiz, "version", caseless(student)) % versions] if versions else ""


def letters_of(quiz: Quiz) -> str:
    return ascii_uppercase[: quiz.settings.versions]


def secret_of(quiz: Quiz) -> str:
    """Return a text that nobody can guess without the seed, from which codes and private names are made."""
    return f"{_seed(quiz, 'secret'):064x}"


class Recipient(msgspec.Struct, frozen=True):
    """Someone to draw questions for.

    Their `untouched` questions stay as they are. Data that were `issued` are kept wherever they could have been drawn.
    """

    student: str
    sitting: int = 0  # or the number of a make-up
    issued: Questions = {}
    untouched: Questions = {}


def _other_givens(quiz: Quiz, entry: QuizQuestion, earlier: Mapping[str, Wording]) -> list[dict[str, Any]]:
    """Return the data of a student's other questions of this kind: those drawn earlier, and those given to all."""
    if not entry.recipe.kind.beside:  # only a kind with `beside` adapts its draw to them
        return []
    recipes = [other.recipe for other in quiz.entries if other is not entry and other.recipe.kind is entry.recipe.kind]
    drawn = [earlier[recipe.id].question.given for recipe in recipes if recipe.given is None and recipe.id in earlier]
    return drawn + [write_given(recipe.given) for recipe in recipes if recipe.given is not None]


def _question_for(
    quiz: Quiz, entry: QuizQuestion, recipients: Sequence[tuple[Recipient, Mapping[str, Wording]]], phrases: bytes
) -> list[Wording]:
    """Return each recipient's variant of one question. Beside each recipient are their earlier questions."""
    name, orders = entry.recipe.id, []
    if entry.recipe.form == "code":
        return [entry.coded(_seed(quiz, "code", name)) for _ in recipients]
    for recipient, earlier in recipients:
        make_up = [f"make-up {recipient.sitting}"] if recipient.sitting else []
        seed = _seed(quiz, "variant", caseless(recipient.student), *make_up, name)
        orders.append(VariantOrder(seed, recipient.issued.get(name), _other_givens(quiz, entry, earlier)))
    return entry.all_worded(orders, phrases)


def draw_for_all(quiz: Quiz, recipients: Sequence[Recipient], phrases: Mapping[str, bytes]) -> list[dict[str, Wording]]:
    """Return each recipient's questions with their words.

    One question is drawn for everyone before the next. Its code then stays in the processor's cache, which saves a
    seventh of the time.

    `phrases` has, for each question, the text against which its stored words are compressed.
    """
    everyone: list[dict[str, Wording]] = [{} for _ in recipients]
    for entry in quiz.entries:
        name = entry.recipe.id
        lacking = [
            (recipient, earlier) for recipient, earlier in zip(recipients, everyone) if name not in recipient.untouched
        ]
        try:
            drawn = iter(_question_for(quiz, entry, lacking, phrases.get(name, b"")))
        except InputError as error:
            raise InputError(f"{quiz.path}: question {name}: {error}") from None
        for recipient, wordings in zip(recipients, everyone):
            untouched = recipient.untouched.get(name)
            wordings[name] = Wording(untouched, quiz.settings.decimals) if untouched else next(drawn)
    return everyone


def draw_questions(quiz: Quiz, student: str) -> dict[str, Wording]:
    """Return one student's questions with their words."""
    return draw_for_all(quiz, [Recipient(student)], {})[0]


def _part_with_a_fixed_number(entry: QuizQuestion) -> str:
    """Return a part whose one number needs no work, as the sum of some probabilities is always 1, or ""."""
    samples = [entry.worded(seed).question.parts for seed in range(10)]
    for name in samples[0]:
        # With form = "number" the student types one number, `text`, that is made from the whole answer, `unreduced`.
        answers, numbers = {str(parts[name].unreduced) for parts in samples}, {parts[name].text for parts in samples}
        if len(answers) > 1 and len(numbers) == 1:
            return name
    return ""


def sheet_of(quiz: Quiz) -> Sheet:
    """Return the quiz's sheet, made from one trial variant.

    The trial finds a setting that cannot be met before anything is written.
    """
    trial = draw_questions(quiz, "trial")
    # Test each kind that the instructor wrote in Python: for example, its key must earn full marks.
    for recipe in (entry.recipe for entry in quiz.entries if entry.script and entry.recipe.form != "code"):
        for seed in range(10):
            with blamed_on(recipe.kind.name):
                found = breaches(recipe, seed)
            if found:
                raise InputError(f"{quiz.path}: question {recipe.id}: the kind breaks its contract: {found[0]}.")
    for entry in quiz.entries:
        slip = idle_check(entry.tested.tests) if entry.tested else entry.authored and entry.authored.slip
        if slip:  # a fault of the author's that would give wrong marks
            raise InputError(f"{quiz.path}: question {entry.recipe.id}: {slip}")
        if entry.authored and entry.recipe.form == "number" and (name := _part_with_a_fixed_number(entry)):
            raise InputError(
                f'{quiz.path}: question {entry.recipe.id}: form = "number" cannot be met: the answers to {name} '
                "differ, but all make the same number. Ask for one of their entries, or use another form."
            )
    for tested in filter(None, (entry.tested for entry in quiz.entries)):
        if fault := solution_fault(tested):
            raise InputError(f"{quiz.path}: question {tested.name}: the solution does not pass the tests. {fault}")
        if starter_is_a_solution(tested):
            raise InputError(
                f"{quiz.path}: question {tested.name}: the starter passes every test, so each notebook would hold the "
                "answer. Take the solution out of it, or add a test that it fails."
            )
        if helper := solution_in_visible_tests(tested):
            raise InputError(
                f"{quiz.path}: question {tested.name}: a visible test uses {helper}, which is a solution and would be "
                "in every notebook. Hide that test, or write the expected values into it."
            )
    outline = {name: wording.question.without_answers() for name, wording in trial.items()}
    drawn = {entry.recipe.id: trial[entry.recipe.id].question for entry in quiz.entries if entry.recipe.form != "code"}
    phrases = {name: question.words for name, question in drawn.items() if isinstance(question.words, bytes)}
    settings = quiz.settings
    return Sheet(
        quiz=settings.name,
        title=settings.title or settings.name,
        mode=settings.mode,
        decimals=settings.decimals,
        outline=outline,
        versions=settings.versions,
        install=settings.install,
        intro=settings.intro.strip(),
        phrases=phrases,
    )
