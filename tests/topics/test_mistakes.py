"""Each named mistake has its own sentence, which the template finds by the mistake's name."""

import pytest
from jinja2 import nodes

from problems.topics import KINDS, kind_named
from templates.environment import ROOT, environment

TEMPLATES = sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("*/**/*.md.j2"))


def mistake_macros(source):
    return [macro for macro in environment().parse(source).find_all(nodes.Macro) if macro.name == "mistake"]


def branches_on_name(branch):
    return any(variable.name == "name" for variable in branch.test.find_all(nodes.Name))


def catch_all_lines(source):
    """Return the lines at which a choice among mistakes starts, if that choice ends in a bare `else`."""
    branches = (branch for macro in mistake_macros(source) for branch in macro.find_all(nodes.If))
    return [branch.lineno for branch in branches if branch.else_ and branches_on_name(branch)]


def names_answered(template):
    """Return the names that the template's `mistake` macro compares, or else those of the macros that it imports."""
    source = (ROOT / template).read_text("utf-8")
    tests = [branch.test for macro in mistake_macros(source) for branch in macro.find_all(nodes.If)]
    if tests:
        return {constant.value for test in tests for constant in test.find_all(nodes.Const)}
    imports = environment().parse(source).find_all(nodes.Import)
    return {name for imported in imports for name in names_answered(imported.template.value)}


@pytest.mark.parametrize("template", TEMPLATES)
def test_no_mistake_falls_through_to_the_sentence_of_another(template):
    assert catch_all_lines((ROOT / template).read_text("utf-8")) == []


def test_a_bare_else_is_noticed():
    source = (
        '{% macro mistake(name) %}\n{% if name == "a" %}A{% elif name == "b" %}B{% else %}C{% endif %}{% endmacro %}'
    )
    assert catch_all_lines(source) == [2]


@pytest.mark.parametrize("name", KINDS)
def test_the_template_names_every_mistake_of_its_kind(name):
    template = "/".join(filter(None, ("topics", KINDS[name], f"{name}.md.j2")))
    assert set(kind_named(name).mistake_names) <= names_answered(template)
