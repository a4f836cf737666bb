"""The manual is true: its Python runs, its commands parse, and its links lead somewhere."""

import importlib
import os
import pkgutil
import re
import shlex
import subprocess
import sys
from pathlib import Path
from string import Template

import click
import pytest

import isorips
from isorips.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(
    r"^(?P<exempt><!-- not run -->\n)?```(?P<language>\w*)\n(?P<code>.*?)^```$", re.M | re.S
)
LANGUAGES = {"python", "sh", "text", "json", ""}
MISSING = re.compile(r"No module named '(?!isorips)\w+'$|MissingExtra: .*")


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return [block for block in FENCE.finditer(read(page)) if block["language"] == language]


def prose(page):
    return FENCE.sub("", read(page))


def script(page):
    """The page's Python that is to run, on the lines that it has in the page."""
    text = ""
    for block in blocks(page, "python"):
        if not block["exempt"]:
            line = block.string.count("\n", 0, block.start("code"))
            text += "\n" * (line - text.count("\n")) + block["code"]
    return text


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@each(PAGES)
def test_every_block_is_seen_and_compiles(page):
    assert "```" not in prose(page), "a fence is indented, or never closed"
    assert {block["language"] for block in FENCE.finditer(read(page))} <= LANGUAGES
    for block in blocks(page, "python"):
        compile(block["code"], page.name, "exec")


@each([page for page in PAGES if script(page)])
def test_the_python_runs(page, tmp_path):
    (tmp_path / "page.py").write_text(script(page), encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-W", "error::UserWarning", "-W", "error::RuntimeWarning", "page.py"],
        cwd=tmp_path,
        env={**os.environ, "MPLBACKEND": "agg", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    if done.returncode and (missing := MISSING.search(done.stderr)):
        pytest.skip(missing[0])
    assert done.returncode == 0, done.stderr


def calls(code):
    """The arguments of each `isorips` in a shell block. A loop gives its first value."""
    variables = {}
    for line in code.replace("\\\n", " ").splitlines():
        words = shlex.split(Template(line).safe_substitute(variables), comments=True)
        if len(words) == 1 and "=" in words[0]:
            name, _, variables[name] = words[0].partition("=")
        elif words[:1] == ["for"]:
            variables[words[1]] = words[3].rstrip(";")
        parts = [[]]
        for word in words:
            if word in ("&&", "|", "&", ";", "<", ">", ">>", "2>"):
                parts.append([])
            else:
                parts[-1].append(word)
        yield from (part[1:] for part in parts if part[:1] == ["isorips"])


def parse(arguments):
    """Checks a call as the command would, short of running it."""
    command = main
    while isinstance(command, click.Group) and arguments and not arguments[0].startswith("-"):
        _, command, arguments = command.resolve_command(click.Context(command), arguments)
    if arguments and not {"--help", "-h"} & {*arguments}:
        command.make_context(command.name, list(arguments))


@pytest.fixture
def any_path(monkeypatch):
    monkeypatch.setattr(click.Path, "convert", lambda _, value, *__: value)


@each(PAGES)
def test_the_commands_parse(page, any_path):
    for block in blocks(page, "sh"):
        for arguments in calls(block["code"]):
            parse(arguments)
    for mention in re.findall(r"`(isorips [^`]*)`", prose(page)):
        for arguments in calls(mention.replace("\n", " ")):
            try:
                parse(arguments)
            except (click.MissingParameter, click.BadOptionUsage):
                continue  # a sentence may name an option without the rest


@pytest.mark.parametrize(
    "code",
    [
        "isorips scores",
        "isorips evaluate qualty test.tsv",
        "cd data && isorips barcode a.csv \\\n  --dim two > bars.txt",
        'options="--dim 2 --modulo 3"\nisorips barcode a.csv $options',
    ],
)
def test_a_wrong_command_is_found(code, any_path):
    (arguments,) = calls(code)
    with pytest.raises(click.UsageError):
        parse(arguments)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each(PAGES)
def test_the_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def public_modules(package):
    yield package
    for found in pkgutil.iter_modules(getattr(package, "__path__", []), f"{package.__name__}."):
        if "._" not in found.name and found.name not in ("isorips.cli", "isorips.compat.persim"):
            yield from public_modules(importlib.import_module(found.name))


def commands(group, name):
    for child in group.commands:
        _, command, _ = group.resolve_command(click.Context(group), [child])
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} {child}")
        else:
            yield f"{name} {child}"


def test_the_reference_lists_every_public_name_and_no_other():
    pytest.importorskip("sklearn")
    expected = {f"`{module.__name__}`": {*module.__all__} for module in public_modules(isorips)}
    expected["Commands"] = {*commands(main, "isorips")}
    listed = {}
    for section in prose(ROOT / "docs/reference.md").split("\n## ")[1:]:
        cells = re.findall(r"(?m)^\| (\[`.*?) \|", section)
        listed[section.partition("\n")[0]] = {*re.findall(r"`([^`]+)`", " ".join(cells))}
    assert listed == expected
