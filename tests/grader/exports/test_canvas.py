"""Canvas's marking, as its source describes it, applied to every exported item."""

import re
from fractions import Fraction
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from grader import InputError, export
from problems.answers import Number
from problems.answers.rounding import places
from tests.grader.exports import entries
from tests.support import quiz


def document(archive):
    manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
    assert {file.get("href") for file in manifest.findall(".//{*}file")} <= set(archive.namelist())
    return ElementTree.fromstring(archive.read(manifest.find(".//*[@type='imsqti_xmlv1p2']/{*}file").get("href")))


def exported(week):
    export(week.folder, "canvas", week.root / "canvas.zip")
    return ZipFile(week.root / "canvas.zip")


def earns(item, response, entered):
    """Does this entry, in the item's response number `response`, score?"""
    if isinstance(entered, float):
        entered = Fraction(f"{entered:.4f}")
        bounds = zip(item.findall(".//{*}vargte"), item.findall(".//{*}varlte"))
        return any(Fraction(low.text) <= entered <= Fraction(high.text) for low, high in bounds)
    choices = item.findall(".//{*}response_lid")[response]
    picked = {o.get("ident") for o in choices.findall(".//{*}response_label") if o.findtext(".//{*}mattext") == entered}
    return any(e.get("respident") == choices.get("ident") and e.text in picked for e in item.findall(".//{*}varequal"))


def too_fine(question):
    [part, *others] = question.parts.values()
    return not others and isinstance(part.asked, Number) and places(part.asked.load(part.answer), 2) > 4


@pytest.fixture(scope="module")
def archive(everything):
    return exported(everything)


def test_the_key_passes_and_named_mistakes_fail(everything, archive):
    questions = [question for question in entries.variants(everything) if not too_fine(question)]
    for item, question in zip(document(archive).findall(".//{*}item"), questions, strict=True):
        text = item.findtext(".//{*}mattext")
        assert set(re.findall(r"FILEBASE%24/([\w/.]+)", text)) <= set(archive.namelist())
        for at, (prompt, part) in enumerate(zip(entries.prompts(text, question), question.parts.values(), strict=True)):

            def typed(stored, item=item, prompt=prompt, part=part):
                if item.find(".//{*}render_fib") is None:
                    return [entries.option_letter(prompt, part, stored)]
                [number] = entries.numbers(prompt, part, stored)
                return entries.spellings(number, part)

            assert all(earns(item, at, entered) for entered in typed(part.answer))
            assert not any(earns(item, at, entered) for wrong in entries.mistakes(part) for entered in typed(wrong))
        if len(question.parts) > 1:
            assert [text.count(f"[part_{name}]") for name in question.parts] == [1] * len(question.parts)
            assert {each.get("action") for each in item.findall(".//{*}setvar")} == {"Add"}


def paths(element, above=""):
    path = f"{above}/{element.tag.split('}')[1]}[{','.join(sorted(a for a in element.attrib if '}' not in a))}]"
    return {path}.union(*(paths(child, path) for child in element))


def test_the_structure_is_that_of_text2qti(issue):
    theirs = pytest.importorskip("text2qti.qti")
    from text2qti.config import Config
    from text2qti.quiz import Quiz

    answers = "=   [1.5, 2.5]", "=   64", "*a) A\nb)  B"
    groups = [f"1.  Number {at}?\n... Because.\n{answer}" for at, answer in enumerate(answers)]
    source = "\n\n".join(f"GROUP\npick: 1\npoints per question: 1\n\n{group}\n\nEND_GROUP" for group in groups)
    reference = document(ZipFile(BytesIO(theirs.QTI(Quiz(source, config=Config())).zip_bytes())))
    week = issue(quiz('kind = "kpp-next"', 'kind = "assign"', 'kind = "bisector"'), count=1)
    assert paths(document(exported(week))) == paths(reference)


def test_a_whole_number_is_no_range(issue):
    (item,) = document(exported(issue(quiz('kind = "assign"'), count=1))).findall(".//{*}item")
    assert item.findtext(".//{*}or/{*}varequal") == item.findtext(".//{*}vargte") == item.findtext(".//{*}varlte")


def test_feedback_fits_and_keeps_the_answer(archive):
    feedback = [each.text for each in document(archive).findall(".//{*}itemfeedback//{*}mattext")]
    assert all(len(text.encode()) < 5000 and re.search(r"<strong>Q\w+:</strong>", text) for text in feedback)
    assert any("too long for Canvas" in text for text in feedback)
    named = set(re.findall(r"images/[\w.]+", ElementTree.tostring(document(archive), "unicode")))
    assert named == {name for name in archive.namelist() if name.startswith("images/")}


def test_unequal_marks_are_reported_and_a_dropped_part_is_left_out(issue):
    asks = 'kind = "step"; ask = ["centroids", "labels", "objective"]; marks = [2, 0, 1]'
    week = issue(quiz(asks), count=1)
    assert "weighs its parts equally" in export(week.folder, "canvas", week.root / "canvas.zip")[1]
    assert len(document(exported(week)).findall(".//{*}response_lid")) == 2


def test_what_canvas_would_mark_wrongly_is_refused(issue):
    week = issue(quiz('kind = "kpp-next"; given = { points = [0, 1, 180], chosen = [1], target = 2 }'))
    with pytest.raises(InputError, match="Rescale"):
        exported(week)
    assert not (week.root / "canvas.zip").exists()
