"""Write docs/api.md from the signatures and docstrings of the names that adverb_mining exports."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any

import adverb_mining
from tools.docstrings import Docstring, arguments_of, one_line, public_members

PAGE = Path(__file__).parent.parent / "docs" / "api.md"
STUB = Path(adverb_mining.__file__).with_suffix(".pyi")

INTRODUCTION = """\
# API reference

Every name here is imported from the top level, as in `adverb_mining.build`. [Commands](commands.md) says which
command calls each function. A `Source` is a string or a path, and a `Progress` is
[a function that you supply](commands.md#progress).

`make docs` writes this page from the docstrings, so edit those instead."""

ERRORS = "Errors"
# The modules and packages whose names each section holds, in order. Every exception goes under ERRORS.
SECTIONS = {
    "Building datasets": [
        "steps.build",
        "steps.mine",
        "steps.split",
        "steps.export",
        "dataset",
        "mining",
        "provenance",
    ],
    "Corpora and captions": ["corpora"],
    "Vocabulary and rules": ["steps.explain", "steps.clusters", "mining.explanation", "vocabulary"],
    "Checking and comparing": [
        "steps.published",
        "steps.check",
        "steps.clean",
        "steps.compare",
        "dataset.cleaning",
        "dataset.comparison",
        "dataset.splits.checked",
    ],
    "Audits and votes": ["steps.audit", "steps.consensus", "audit", "consensus"],
    "Clips and subtitles": ["steps.clips", "steps.subtitles", "clips"],
    "Feature stores": ["steps.features", "video"],
    "Training and prediction": ["steps.train", "steps.evaluate", "steps.results", "steps.predict", "baseline"],
    "Models of your own": ["steps.load_split", "baseline.loaded_split"],
    "Searching clips": ["steps.search", "searching"],
    ERRORS: [],
}

LINE_LENGTH = 100
_LIST_TITLES = {"Args": "Arguments", "Attributes": "Attributes", "Raises": "Raises"}


def render() -> str:
    """Return the whole page."""
    names_by_section: dict[str, list[str]] = {title: [] for title in SECTIONS}
    for name in sorted(_homes(), key=_position):
        title, _ = _section_of(name)
        names_by_section[title].append(name)

    contents = ["| Section | Names |", "|---|---|"]
    blocks = []
    for title, names in names_by_section.items():
        links = ", ".join(f"[`{name}`](#{name.lower()})" for name in names)
        contents.append(f"| {title} | {links} |")
        blocks.append(f"## {title}")
        for name in names:
            blocks += _describe(name)
    return "\n\n".join([INTRODUCTION, "\n".join(contents), *blocks]) + "\n"


@cache
def _homes() -> dict[str, str]:
    """The module that each exported name comes from, such as "steps.build"."""
    homes = {}
    for statement in ast.parse(STUB.read_bytes()).body:
        if isinstance(statement, ast.ImportFrom) and statement.module:
            for alias in statement.names:
                homes[alias.name] = statement.module
    return homes


def _section_of(name: str) -> tuple[str, int]:
    """The title of a name's section, and the place of its module there. The closest enclosing package decides."""
    exported = getattr(adverb_mining, name)
    if inspect.isclass(exported) and issubclass(exported, Exception):
        return ERRORS, len(exported.__mro__)
    module = _homes()[name]
    while module:
        for title, modules in SECTIONS.items():
            if module in modules:
                return title, modules.index(module)
        module, _, _ = module.rpartition(".")
    raise LookupError(f"{name} has no section. Add {_homes()[name]} to SECTIONS in tools/api_reference.py.")


def _position(name: str) -> tuple[bool, int, int]:
    """Sort functions before classes and constants, then by module, and then as they stand in the file."""
    exported = getattr(adverb_mining, name)
    _, module_place = _section_of(name)
    line_number = 0
    if callable(exported):
        _, line_number = inspect.getsourcelines(exported)
    return not inspect.isfunction(exported), module_place, line_number


def _describe(name: str) -> list[str]:
    exported = getattr(adverb_mining, name)
    blocks = [f"### `{name}`"]
    if not callable(exported):
        return [*blocks, _constant_docstring(name)]
    if not inspect.isclass(exported):
        return [*blocks, _signature(name, exported), *_prose(exported)]

    # Users receive most classes as results. One that they make themselves documents its arguments.
    constructor = vars(exported).get("__init__")
    if constructor and "Args" in Docstring.of(exported).sections | Docstring.of(constructor).sections:
        blocks.append(_signature(name, constructor, show_return=False))
    blocks += _prose(exported)
    if constructor and "Args" in Docstring.of(constructor).sections:
        blocks += _prose(constructor)
    if issubclass(exported, Exception):
        blocks.append(f"A subclass of `{exported.__bases__[0].__name__}`.")
    return blocks + _describe_members(name, exported)


def _constant_docstring(name: str) -> str:
    """The string that follows a constant's assignment, which Python itself does not keep."""
    module = import_module(f"adverb_mining.{_homes()[name]}")
    for statement, following in pairwise(ast.parse(inspect.getsource(module)).body):
        if re.match(rf"{name}\b", ast.unparse(statement)) and isinstance(following, ast.Expr):
            return _escaped(inspect.cleandoc(ast.literal_eval(following.value)))
    raise LookupError(f"{name} has no docstring. Put one under its assignment in {module.__name__}.")


def _describe_members(class_name: str, exported_class: type) -> list[str]:
    properties = {}
    methods = []
    for name, member in public_members(exported_class).items():
        if inspect.isfunction(member):
            methods += [f"#### `{class_name}.{name}`", _signature(name, member), *_prose(member)]
        elif name not in Docstring.of(exported_class).entries("Attributes"):
            properties[name] = one_line(Docstring.of(member).text)
    if properties:
        return [_bullets("Properties", properties), *methods]
    return methods


def _signature(name: str, function: Callable[..., Any], show_return: bool = True) -> str:
    """A code block with the signature. Types are as the source spells them, so no library's version changes them."""
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    assert isinstance(definition, ast.FunctionDef)
    types = {}
    for node in ast.walk(definition.args):
        if isinstance(node, ast.arg) and node.annotation:
            types[node.arg] = _type_text(node.annotation)

    parts: list[str] = []
    for parameter in arguments_of(function):
        if parameter.kind is parameter.KEYWORD_ONLY and not any(part.startswith("*") for part in parts):
            parts.append("*")
        parts.append(_parameter_text(parameter, types.get(parameter.name)))

    returns = ""
    if show_return and definition.returns:
        returns = f" -> {_type_text(definition.returns)}"
    text = f"{name}({', '.join(parts)}){returns}"
    if len(text) > LINE_LENGTH:
        lines = "".join(f"    {part},\n" for part in parts)
        text = f"{name}(\n{lines}){returns}"
    return f"```py\n{text}\n```"  # the tests would run a block marked "python"


def _type_text(annotation: ast.expr) -> str:
    if isinstance(annotation, ast.Constant):  # None, or a type in quotes
        return str(annotation.value)
    return ast.unparse(annotation).replace("'", '"')


def _parameter_text(parameter: inspect.Parameter, type_text: str | None) -> str:
    text = str(parameter.replace(default=parameter.empty, annotation=parameter.empty))
    if type_text:
        text += f": {type_text}"
    elif parameter.annotation is not parameter.empty:  # a decorator added this parameter, so the source lacks it
        text += f": {inspect.formatannotation(parameter.annotation)}"
    if parameter.default is parameter.empty:
        return text
    if callable(parameter.default):
        return f"{text} = {parameter.default.__name__}"
    default = repr(parameter.default).replace("'", '"')
    return f"{text} = {default}"


def _prose(documented: object) -> list[str]:
    docstring = Docstring.of(documented)
    blocks = []
    if docstring.text:
        blocks.append(_escaped(docstring.text))
    for heading, body in docstring.sections.items():
        if heading in _LIST_TITLES:
            blocks.append(_bullets(_LIST_TITLES[heading], docstring.entries(heading)))
        else:
            blocks.append(f"**{heading}:** {_escaped(one_line(body))}")
    return blocks


def _bullets(title: str, entries: dict[str, str]) -> str:
    lines = [f"- `{name}`: {_escaped(description)}" for name, description in entries.items()]
    return "\n".join([f"**{title}**", "", *lines])


def _escaped(text: str) -> str:
    """Keep Markdown from reading <name> as a tag, or *.csv as emphasis. Code stays as it is."""
    code_or_markup = r"(`[^`]*`|^    .*$)|([<*])"
    return re.sub(code_or_markup, lambda match: match[1] or f"\\{match[2]}", text, flags=re.MULTILINE)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
