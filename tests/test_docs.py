"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import yaml

from audit.cli import main
from audit.policy import Policy
from audit.registry import known_checks
from audit.spec.model import Spec
from tests.helpers import cli, merged

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(text):
    """Each `audit` command's arguments, and the exit code that its comment promises."""
    for line in re.findall(r"^ *audit (.*)", text, re.MULTILINE):
        yield shlex.split(line, comments=True), int(line.partition("# exits")[2] or 0)


def test_the_tutorial_runs_and_so_does_the_python_of_other_pages(tmp_path, monkeypatch, pango):
    monkeypatch.chdir(tmp_path)
    tutorial, names = ROOT / "docs" / "tutorial.md", {}
    for language, text in blocks(tutorial):
        if language == "python":
            exec(text, names)
        elif language == "yaml":
            Path(text.split()[1]).write_text(text, encoding="utf-8")
        for arguments, code in commands(text) if language == "sh" else ():
            result = cli(*arguments)
            assert result.exit_code == code, result.text
    assert "leak-suspected" in Path("first/results.json").read_text(encoding="utf-8")
    for page in (page for page in PAGES if page != tutorial):  # they go on from the tutorial's files
        own = dict(names)
        for text in (text for language, text in blocks(page) if language == "python"):
            exec(compile(text, page.name, "exec"), own)


@every_page
def test_specs_and_commands_are_valid(page):
    for language, text in blocks(page):
        for (name, *arguments), _ in commands(text) if language != "python" else ():
            main.commands[name].make_context(name, arguments)
        if language == "yaml" and not text.startswith("# workflow"):
            keys = yaml.load(text, yaml.BaseLoader)
            is_policy = text.startswith("# policy")
            found = Policy(**keys) if is_policy else Spec(**merged({"data": {"target": "y"}}, keys))
            for check, options in found.checks.items():
                known_checks()[check].types()[0].model_validate(options)


@every_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("name", known_checks())
def test_each_check_has_a_page_that_names_its_options(name):
    text = (ROOT / "docs" / "checks" / f"{name}.md").read_text(encoding="utf-8")
    options = known_checks()[name].types()[0].keys()
    assert [key for key in options if not re.search(rf"`{key}`|\b{key}:", text)] == []
