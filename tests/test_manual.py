"""The manual as a whole. Most pages have their examples run beside the code that they show."""

import io
import re

import pytest
from django.core.management import call_command, get_commands, load_command_class

from greenlands.world.taskfile import parse_task, read_json
from tests.support import building
from tests.support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)[1]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        name, _, anchor = target.partition("#")
        linked = page.parent / name if name else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), target


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\(docs/([\w-]+\.md)\)", PAGES[0].read_text())

    assert set(listed) == {page.name for page in PAGES[1:]}


def test_every_command_and_flag_in_the_manual_exists():
    shown = re.compile(r"(?:^|`|bin/)greenlands ([a-z_]+)([^`\n#&]*)", re.M)
    calls = [call for page in PAGES for call in shown.findall(page.read_text())]
    assert len(calls) > 15
    for name, rest in calls:
        parser = load_command_class(get_commands()[name], name).create_parser("greenlands", name)
        for flag in re.findall(r"--[a-z-]+", rest):
            assert flag in parser.format_help(), f"{name} {flag}"


def test_the_example_task_imports_without_a_warning(tournament):
    document = read_json(example("data-formats.md", "jsonc"))

    assert parse_task(document, tournament.core_roles()).warnings == []


def test_the_example_reads_a_release(task, human_challenge, tmp_path, monkeypatch, capsys):
    building.played_game(task, human_challenge)
    monkeypatch.chdir(tmp_path)
    call_command("export_dataset", "release", challenge=human_challenge.pk, stdout=io.StringIO())

    exec(example("results.md", "python"), {})

    said, changes = "[('Architect', 'Two blue blocks.')]", "[[0, 1, 0, 0, 178], [0, 2, 0, 0, 178]]"
    assert capsys.readouterr().out == f"{said} [] {changes}\n"
