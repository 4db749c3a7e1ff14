"""A class's name means one thing throughout the core. A topic may use its own words."""

import ast
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parent.parent


def core_files():
    for package in ("grader", "problems", "templates"):
        for path in (ROOT / package).rglob("*.py"):
            if "topics" not in path.relative_to(ROOT).parts:
                yield path


def test_no_class_name_is_defined_twice():
    files_by_name = defaultdict(list)
    for path in core_files():
        for statement in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(statement, ast.ClassDef):
                files_by_name[statement.name].append(path.relative_to(ROOT).as_posix())
    assert files_by_name["Attempt"] == ["grader/store/results.py"]
    assert {name: files for name, files in files_by_name.items() if len(files) > 1} == {}
