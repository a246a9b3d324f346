"""The conventions of docs/architecture.md that a test can hold the code to."""

import ast
import inspect
import re
import tomllib
from collections import defaultdict
from functools import cache, partial

import click
import pytest
from command_tree import all_commands
from manual import PAGES, examples
from needs import ROOT

import adverb_mining
from adverb_mining.cli.options import COLUMN_OPTIONS
from tools.docstrings import Docstring, arguments_of, public_members

PACKAGE = ROOT / "adverb_mining"
COMMANDS = all_commands()
# Its strings are the Markdown of a dataset card, where backticks mean code.
DATASET_CARD = "dataset/export/card.py"


@cache
def modules():
    """The syntax tree of each file of the package, by its path there."""
    trees = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        trees[path.relative_to(PACKAGE).as_posix()] = ast.parse(path.read_bytes())
    return trees


def library_strings():
    """Yield the file and the text of each string outside the command line, and whether it is a docstring."""
    for path, tree in modules().items():
        if path.startswith("cli/") or path == "__main__.py":
            continue
        for parent in ast.walk(tree):
            if isinstance(parent, ast.JoinedStr):
                continue  # an f-string counts whole, not piece by piece
            for node in ast.iter_child_nodes(parent):
                text = text_of(node)
                if text:
                    yield path, text, isinstance(parent, ast.Expr)


def text_of(node):
    """The text of a string literal, with {} for each field of an f-string. None for any other node."""
    if isinstance(node, ast.JoinedStr):
        return "".join(text_of(piece) or "{}" for piece in node.values)
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return None


def exported_functions():
    """The exported functions, and the public methods of the exported classes, by name."""
    functions = {}
    for name in adverb_mining.__all__:
        exported = getattr(adverb_mining, name)
        if inspect.isfunction(exported):
            functions[name] = exported
        elif inspect.isclass(exported):
            for member_name, member in public_members(exported).items():
                if inspect.isfunction(member):
                    functions[f"{name}.{member_name}"] = member
    return functions


class Called(Exception):
    """Raised in place of running an exported function, with that function and the keywords that it was given."""


def intercept(function, *arguments, **keywords):
    raise Called(function, keywords)


def comparable(default):
    """A command line gives a list as "a,b", and an empty one where Python has None."""
    if isinstance(default, tuple):
        default = ",".join(default)
    return None if default in ("", {}) else default


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path, tree in modules().items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path)
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


@pytest.mark.parametrize("words", COMMANDS)
def test_a_command_has_the_defaults_of_its_function(words, cli, monkeypatch):
    for name, function in exported_functions().items():
        if name in adverb_mining.__all__:
            monkeypatch.setattr(adverb_mining, name, partial(intercept, function))
    arguments = words.split()
    required = [parameter for parameter in COMMANDS[words].params if parameter.required]
    for parameter in required:
        if isinstance(parameter, click.Option):
            arguments.append(parameter.opts[0])
        arguments.append("anything")

    with pytest.raises(Called) as call:
        cli(*arguments)

    function, keywords = call.value.args
    parameters = inspect.signature(function).parameters
    for option in COMMANDS[words].params:
        if option.name in keywords and not option.required:
            assert comparable(keywords[option.name]) == comparable(parameters[option.name].default), option.name


def test_every_exported_function_documents_each_argument():
    faults = {}
    for name, function in exported_functions().items():
        arguments = {parameter.name for parameter in arguments_of(function)}
        documented = {entry.lstrip("*") for entry in Docstring.of(function).entries("Args")}
        if arguments != documented:
            faults[name] = sorted(arguments ^ documented)
    assert faults == {}


def test_only_the_command_line_names_flags():
    flags = {"--{}"}
    for command in COMMANDS.values():
        for parameter in command.params:
            flags.update(parameter.opts, parameter.secondary_opts)
    faults = []
    for path, text, _ in library_strings():
        if flags.intersection(re.findall(r"--(?:\{\}|[\w-]+)", text)):
            faults.append((path, text))
    # This one is a value of a column that `compare` writes, and programs filter by it.
    assert faults == [("dataset/comparison/tracing.py", "clip left out by --only-clips")]


def test_backticks_in_a_message_hold_a_real_keyword():
    keywords = {"{}", "columns[{}]", 'columns["{}"]'}  # filled in when the message is made
    keywords.update(f'columns["{field}"]' for field in COLUMN_OPTIONS)
    for function in exported_functions().values():
        keywords.update(inspect.signature(function).parameters)
    faults = []
    for path, text, is_docstring in library_strings():
        if is_docstring or path == DATASET_CARD:
            continue
        for quoted in re.findall(r"`([^`]+)`", text):
            keyword, _, _ = quoted.partition("=")
            if keyword not in keywords:
                faults.append((path, quoted))
    assert faults == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_examples_use_only_the_top_level(page):
    for language, code in examples(page):
        if language != "python":
            continue
        names = set(re.findall(r"\badverb_mining\.(\w+)", code))
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.ImportFrom) and node.module == "adverb_mining":
                names.update(alias.name for alias in node.names)
        assert names <= {"__version__", *adverb_mining.__all__}


def test_the_wheel_holds_no_tools_and_needs_none():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert [*wheel["packages"], *wheel["force-include"]] == ["adverb_mining", "clusters", "splits"]
    for path in PACKAGE.rglob("*.py"):
        assert not {"tools", "distil"}.intersection(path.relative_to(PACKAGE).parts)
        assert not re.search(r"^\s*(from|import) tools\b", path.read_text(encoding="utf-8"), re.MULTILINE), path
