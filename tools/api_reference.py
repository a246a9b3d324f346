"""Write docs/api.md from the signatures and docstrings of the names that adverb_mining exports."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import adverb_mining

PAGE = Path(__file__).parent.parent / "docs" / "api.md"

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
    "Vocabulary and rules": ["steps.explain", "steps.clusters", "vocabulary"],
    "Checking and comparing": ["steps.published", "steps.check", "steps.compare", "dataset.comparison"],
    "Audits and votes": ["steps.audit", "steps.consensus", "audit", "consensus"],
    "Clips and subtitles": ["steps.clips", "steps.subtitles", "clips"],
    "Feature stores": ["steps.features", "video"],
    "Training and prediction": ["steps.train", "steps.evaluate", "steps.predict", "baseline"],
    "Searching clips": ["steps.search", "searching"],
    ERRORS: [],
}

LINE_LENGTH = 100
_HEADING = re.compile(r"^(Args|Attributes|Returns|Yields|Raises):\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\*{0,2}\w+):", re.MULTILINE)
_LIST_TITLES = {"Args": "Arguments", "Attributes": "Attributes", "Raises": "Raises"}


@dataclass(frozen=True)
class Docstring:
    """A docstring in Google's style: its opening text, and the text under each heading."""

    text: str
    sections: dict[str, str]

    @classmethod
    def of(cls, documented: object) -> "Docstring":
        """Parse the docstring of the function, class or property `documented`."""
        text, *rest = _HEADING.split(inspect.cleandoc(documented.__doc__ or ""))
        sections = {}
        for heading, body in zip(rest[::2], rest[1::2], strict=True):
            # A section ends where its indentation does.
            indented, *closing = re.split(r"^(?=\S)", body, maxsplit=1, flags=re.MULTILINE)
            sections[heading] = textwrap.dedent(indented).strip()
            text += "".join(closing)
        return cls(text.strip(), sections)

    def entries(self, heading: str) -> dict[str, str]:
        """Each name that is listed under `heading`, with its description on one line."""
        _, *rest = _ENTRY.split(self.sections.get(heading, ""))
        return dict(zip(rest[::2], map(_one_line, rest[1::2]), strict=True))


def public_members(exported_class: type) -> dict[str, Any]:
    """The public methods and properties of `exported_class`, without those that it inherits from a library."""
    members = {}
    for base in reversed(exported_class.__mro__):
        if not base.__module__.startswith("adverb_mining."):
            continue
        for name, member in vars(base).items():
            if name.startswith("_"):
                continue
            if isinstance(member, classmethod | staticmethod):
                members[name] = member.__func__
            elif inspect.isfunction(member) or isinstance(member, property | cached_property):
                members[name] = member
    return members


def arguments_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """The parameters that a caller of `function` gives."""
    parameters = inspect.signature(function).parameters.values()
    return [parameter for parameter in parameters if parameter.name not in ("self", "cls")]


def render() -> str:
    """Return the whole page."""
    names_by_section: dict[str, list[str]] = {title: [] for title in SECTIONS}
    for name in sorted(adverb_mining.__all__, key=_position):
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


def _section_of(name: str) -> tuple[str, int]:
    """The title of a name's section, and the place of its module there. The closest enclosing package decides."""
    exported = getattr(adverb_mining, name)
    if inspect.isclass(exported) and issubclass(exported, Exception):
        return ERRORS, len(exported.__mro__)
    module = exported.__module__.removeprefix("adverb_mining.")
    while module:
        for title, modules in SECTIONS.items():
            if module in modules:
                return title, modules.index(module)
        module, _, _ = module.rpartition(".")
    raise LookupError(f"{name} has no section. Add {exported.__module__} to SECTIONS in tools/api_reference.py.")


def _position(name: str) -> tuple[bool, int, int]:
    """Sort functions before classes, then by module, and then as they stand in the file."""
    exported = getattr(adverb_mining, name)
    _, module_place = _section_of(name)
    _, line_number = inspect.getsourcelines(exported)
    return inspect.isclass(exported), module_place, line_number


def _describe(name: str) -> list[str]:
    exported = getattr(adverb_mining, name)
    blocks = [f"### `{name}`"]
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


def _describe_members(class_name: str, exported_class: type) -> list[str]:
    properties = {}
    methods = []
    for name, member in public_members(exported_class).items():
        if inspect.isfunction(member):
            methods += [f"#### `{class_name}.{name}`", _signature(name, member), *_prose(member)]
        elif name not in Docstring.of(exported_class).entries("Attributes"):
            properties[name] = _one_line(Docstring.of(member).text)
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
            blocks.append(f"**{heading}:** {_escaped(_one_line(body))}")
    return blocks


def _bullets(title: str, entries: dict[str, str]) -> str:
    lines = [f"- `{name}`: {_escaped(description)}" for name, description in entries.items()]
    return "\n".join([f"**{title}**", "", *lines])


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _escaped(text: str) -> str:
    """Keep Markdown from reading <name> as a tag, or *.csv as emphasis. Code stays as it is."""
    code_or_markup = r"(`[^`]*`|^    .*$)|([<*])"
    return re.sub(code_or_markup, lambda match: match[1] or f"\\{match[2]}", text, flags=re.MULTILINE)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
