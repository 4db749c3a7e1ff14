"""The words of one student's question, the same for a notebook, a web page and paper.

A `Wording` gives each passage: the situation, each part's prompt and hint, the solution, and a sentence for each named
mistake. A passage is a list of paragraphs, tables and figures. They are written by the macros of the kind's template
(its script), from the question's data and its working.

A question is worded once, when it is issued, and the key keeps the words. So its feedback always fits its answers,
whatever becomes of the kind's code, and needs no SymPy. Students' words differ mostly in their numbers, so each is
compressed against `phrases`, which are the words of one sample variant.
"""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import msgspec

from problems.answers import exact
from problems.answers.rounding import SHOWN_PLACES, is_unwieldy, rounded
from problems.parsing.closed import Closed
from problems.questions.number_form import worked_reduction
from problems.questions.question import Part, Question
from templates.environment import macros
from templates.passage import Passage, passage, without_figures

FORMS = "shared/forms.md.j2"  # the template of the sentences that all kinds share
ROUGH_PLACES = 4  # at least, beside an answer that has roots or logarithms
MAX_WORDS = 2**24  # bytes unpacked: a notebook's words come from outside
_stored = msgspec.json.Decoder(dict[str, msgspec.Raw])
_passage = msgspec.json.Decoder(Passage)


def _unpacked(words: bytes, phrases: bytes = b"") -> bytes:
    return zlib.decompressobj(zdict=_dictionary(phrases)).decompress(words, MAX_WORDS)


@lru_cache(256)
def _dictionary(phrases: bytes) -> bytes:
    """Return one variant's words as zlib's dictionary. A class shares most words, so that makes the rest small."""
    return phrases and _unpacked(phrases)


class _RoundingRule(NamedTuple):
    """How one part's answer is to be rounded. The last two fields are those of a `Part`."""

    part_name: str
    decimals: int | None
    tolerance: str


@lru_cache(1024)
def _rounding_words(rules: tuple[_RoundingRule, ...], decimals: int, fractions: bool) -> Passage:
    by_sentence: dict[str, list[str]] = {}
    for rule in rules:
        sentence = str(macros(FORMS).precision(rule, decimals, fractions))
        by_sentence.setdefault(sentence, []).append(rule.part_name)
    return passage(macros(FORMS).rounding, by_sentence, fractions) if by_sentence else []


class Wording:
    """The passages of one question.

    To word a question anew, give its data and working as `solved`, and its `script` if it is not built in.
    """

    def __init__(
        self, question: Question, decimals: int, solved: tuple[Any, Any] | None = None, script: Any = None
    ) -> None:
        self.question, self.decimals, self._known, self._own_script = question, decimals, solved, script
        self._passages: dict[str, Passage] = {}

    @cached_property
    def _stored(self) -> dict[str, msgspec.Raw]:
        """Return the stored passages, still as JSON, by their macros and arguments, such as "hint weights"."""
        words = self.question.words  # compressed, or a plain dict in a key of format 1
        unpacked = _unpacked(words, self.question.phrases) if isinstance(words, bytes) else None
        return _stored.decode(unpacked or msgspec.json.encode(words))

    @cached_property
    def _script(self) -> Any:
        from templates.scripts import built_in_script

        return self._own_script or built_in_script(self.question.kind)

    @cached_property
    def _solved(self) -> tuple[Any, Any]:
        """Return the question's data and its working. They are worked out again if they were not given."""
        if self._known:
            return self._known
        from problems.questions.given import read_given  # a key of format 1 has no words for a built-in kind
        from problems.topics import kind_named

        kind = kind_named(self.question.kind)
        given = read_given(kind.given, self.question.given)
        return given, kind.work(given)

    def _write(self, name: str, *details: Any) -> Passage:
        """Run one of the script's macros, with as many of the data, the working and `details` as it takes."""
        macro = getattr(self._script, name)
        return passage(macro, *(self._solved + details)[: len(macro.arguments)])

    def _words(self, macro: str, *names: str) -> Passage:
        """Return a macro's passage for these arguments: the stored one, or else one that is written now."""
        call = " ".join((macro, *names))
        if call not in self._passages:
            if self.question.words:
                self._passages[call] = _passage.decode(self._stored.get(call) or self._stored.get(macro) or b"[]")
            elif macro == "solution":
                self._passages[call] = self._write(macro, [part.ask for part in self.question.parts.values()])
            else:
                self._passages[call] = self._write(macro, *names)
        return self._passages[call]

    def use(self, own: Mapping[str, Passage]) -> None:
        """Take an author's own passages in place of the kind's."""
        self._passages |= own

    @cached_property
    def _calls(self) -> list[tuple[str, ...]]:
        """Return the macro and the arguments of every passage that a question stores."""
        calls: list[tuple[str, ...]] = [("situation",), ("solution",)]
        for part in self.question.parts.values():
            calls += [("ask", part.ask), ("hint", part.ask)]
            calls += [("mistake", name, part.ask) for name, _ in part.mistakes if name != "transposed"]
        return calls

    def finished(self, phrases: bytes = b"") -> "Wording":
        """Return this wording with every passage stored in its question, compressed against `phrases`."""
        passages = {" ".join(call): self._words(*call) for call in self._calls}
        packer = zlib.compressobj(3, zdict=_dictionary(phrases)) if phrases else zlib.compressobj(3)
        words = packer.compress(msgspec.json.encode(passages)) + packer.flush()
        question = msgspec.structs.replace(self.question, words=words, phrases=phrases)
        done = Wording(question, self.decimals, self._known, self._own_script)
        done._passages = passages
        return done

    def own_situation(self) -> Passage:
        """Return the situation without the instructor's introduction."""
        return list(self._words("situation"))

    def situation(self, figure: bool = True) -> Passage:
        """Return what stands above the parts: the instructor's introduction, the setting and the data."""
        intro: Passage = [self.question.intro] if self.question.intro else []
        words = self.own_situation()
        return intro + (words if figure and self.question.figure else without_figures(words))

    def prompt(self, name: str) -> Passage:
        """Return what one part asks, with any options."""
        return self._words("ask", self.question.parts[name].ask) + form_words(self.question.parts[name])

    def rounding(self, name: str | None = None, fractions: bool = True) -> Passage:
        """Return the sentence that says how to round one part's answer, or those of all the parts."""
        parts = {name: self.question.parts[name]} if name else self.question.parts
        rules = [
            _RoundingRule(name, part.decimals, part.tolerance) for name, part in parts.items() if part.asked.rounds
        ]
        return list(_rounding_words(tuple(rules), self.decimals, fractions))

    def hint(self, name: str | None = None) -> Passage:
        """Return the hint for one part, or for each in turn."""
        parts = [self.question.parts[name]] if name in self.question.parts else self.question.parts.values()
        blocks = [block for part in parts for block in self._words("hint", part.ask)]
        return [block for index, block in enumerate(blocks) if block not in blocks[:index]]

    def solution(self) -> Passage:
        """Return the worked solution, then any last step for a part's form, model code and rubric."""
        parts = self.question.parts
        posed = {name: part for name, part in parts.items() if part.form != "typed"}
        last = passage(macros(FORMS).last_step, posed, len(parts) > 1, worked_reduction) if posed else []
        models = [part.code.model for part in parts.values() if part.code and part.code.model]
        shown = [block for model in models for block in ("**A model solution.**", f"```python\n{model}\n```")]
        rubric = passage(macros(FORMS).rubric, self.question.rubric) if self.question.rubric else []
        return self._words("solution") + last + shown + rubric

    @property
    def keyed(self) -> list[str]:
        """Return the parts that have one right answer to show."""
        return [name for name, part in self.question.parts.items() if not part.is_written]

    def answer(self, name: str, in_decimals: bool = False) -> Passage:
        """Return a part's right answer, with its decimals beside it where they help."""
        part = self.question.parts[name]
        value = part.asked.load(part.answer)
        if in_decimals and part.asked.rounds:
            value = exact.map_numbers(_shown, value)
        # For a choice, `value` is a letter and `meant` is that option's value.
        meant = part.unposed(value) if part.form == "choice" else value
        rounds = (part.type if part.form == "choice" else part.asked).rounds
        roughly = _as_decimals(meant, part.precision(self.decimals), part.form != "choice") if rounds else None
        # An author's formula can give an exact form that is too long to read. Then only its decimals are shown.
        if self.question.own and part.form != "choice" and any(map(is_unwieldy, exact.numbers_in(value))):
            value, roughly = roughly, None
        return passage(macros(FORMS).answer, part, value, roughly)

    def _sentence(self, mistake: str, ask: str) -> Passage:
        # Any matrix can be transposed, so no kind need say so itself.
        return passage(macros(FORMS).transposed) if mistake == "transposed" else self._words("mistake", mistake, ask)

    def mistakes(self, name: str, mistakes: tuple[str, ...]) -> Passage:
        """Return why an answer is wrong. Of two mistakes that give the same answer, neither is claimed."""
        part = self.question.parts[name]
        sentences = [" ".join(map(str, self._sentence(mistake, part.ask))) for mistake in mistakes]
        if part.code:  # the words were written for the example, where it shows the mistake
            sentences = [sentence and f"On the question's example: {sentence}" for sentence in sentences]
        return passage(macros(FORMS).mistakes, list(zip(mistakes, sentences)))

    def picture(self, name: str, value: Any) -> Passage:
        """Return a student's own answer drawn on the data, where a built-in kind's template has such a figure."""
        question = self.question
        if question.own or not question.figure or not hasattr(self._script, "picture"):
            return []
        return self._write("picture", question.parts[name].ask, value)


def all_finished(wordings: Sequence[Wording], phrases: bytes) -> list[Wording]:
    """Return many variants of one question, each as `Wording.finished` gives it.

    One passage is written for everyone before the next. Its code then stays in the processor's cache.
    """
    by_call = defaultdict(list)
    for wording in wordings:
        for call in wording._calls:
            by_call[call].append(wording)
    for call, sharing in by_call.items():
        for wording in sharing:
            wording._words(*call)
    return [wording.finished(phrases) for wording in wordings]


def _shown(number: Fraction) -> Fraction:
    return rounded(number, SHOWN_PLACES)


def _as_decimals(value: Any, precision: int, is_typed: bool) -> Any:
    """Return an answer in decimals, where a student could not compare theirs with its exact form. Otherwise None.

    That is so if it has a root or a logarithm, or if it `is_typed`, not picked, and has a fraction that must be
    rounded.
    """
    numbers = [number for number in exact.numbers_in(value) if isinstance(number, Fraction)]
    if any(type(number) is Closed for number in numbers):
        return exact.map_numbers(lambda number: rounded(number, max(int(precision), ROUGH_PLACES)), value)
    fractions = (number for number in numbers if type(number) is Fraction and number.denominator > 1)
    if is_typed and any(number != rounded(number, precision) for number in fractions):
        return exact.map_numbers(lambda number: rounded(number, precision), value)
    return None


def form_words(part: Part) -> Passage:
    """Return a part's options, or how to make its one number."""
    return passage(macros(FORMS).form, part) if part.form != "typed" else []
