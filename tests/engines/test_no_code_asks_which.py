"""Outside an engine's own modules, code goes through the interface and never asks which it has."""

import ast
import re

import pytest

from greenlands.world.engines import ENGINES
from tests.support.paths import ROOT

PACKAGES = ("greenlands", "tournaments", "tasks", "agents", "games", "templates")
_NAME = rf"""["'](?:{"|".join(ENGINES)})["']"""
_COMPARISON = re.compile(rf"engine\w*\s*[=!]==?\s*{_NAME}|{_NAME}\s*[=!]==?\s*[\w.]*engine")


def shared_files(*suffixes):
    paths = (path for package in PACKAGES for path in (ROOT / package).rglob("*"))
    apart = {*ENGINES, "vendor"}
    return [
        path
        for path in paths
        if path.suffix in suffixes and not apart & {*path.relative_to(ROOT).parts, path.stem}
    ]


def questions_in(source):
    """The lines that test for an engine's name, or for one of its classes."""
    tree = ast.parse(source)
    engines_own = {
        alias.asname or alias.name
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and ENGINES.keys() & {*(node.module or "").split(".")}
        for alias in node.names
    }

    def names_an_engine(node):
        return any(
            (isinstance(part, ast.Constant) and part.value in ENGINES)
            or (isinstance(part, ast.Name) and part.id in engines_own)
            for part in ast.walk(node)
        )

    def is_task_or_world(node):
        return names_an_engine(node) and re.search(r"Task|World|Engine", ast.unparse(node))

    def asks(node):
        match node:
            case ast.Compare():
                return names_an_engine(node) and "engine" in ast.unparse(node).lower()
            case ast.Match():
                return "engine" in ast.unparse(node.subject).lower()
            case ast.MatchClass():
                return is_task_or_world(node.cls)
            case ast.Call(func=ast.Name(id="isinstance")):
                return is_task_or_world(node.args[1])
            case ast.Call(func=ast.Attribute(attr="filter" | "exclude") | ast.Name(id="Q")):
                lookups = [each for each in node.keywords if "engine" in (each.arg or "")]
                return any(map(names_an_engine, lookups))
        return False

    return [node.lineno for node in ast.walk(tree) if asks(node)]


@pytest.mark.parametrize(
    "source",
    [
        "task.engine == 'doom'",
        "task.engine not in ('blocks',)",
        "tasks.filter(game__task__engine='blocks')",
        "from greenlands.world.doom.task import DoomTask as T_Task; isinstance(task, T_Task)",
        "from greenlands.world.blocks.engine import BlockEngine; row.engine != BlockEngine.name",
    ],
)
def test_a_question_is_noticed(source):
    assert questions_in(source) == [1]


def test_no_python_asks():
    found = {path: questions_in(path.read_text()) for path in shared_files(".py")}

    assert len(found) > 100
    assert {str(path.relative_to(ROOT)): lines for path, lines in found.items() if lines} == {}


def test_no_script_or_template_asks():
    assert [
        path for path in shared_files(".js", ".html") if _COMPARISON.search(path.read_text())
    ] == []
