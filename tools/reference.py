"""Write the tables of docs/reference/ from the code: the commands' options, the settings and the JSON fields.

A page has `<!-- generated: NAME -->` and `<!-- end -->` around each part that is made here. An option's text
is its help. A field's is the `#:` comment beside or above it. A field without one must be named in the
comment of the field before it, and shares that row.
"""

import ast
import inspect
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, get_args

import typer
from pydantic import BaseModel

from portcast.advice.result import Advice
from portcast.cli import app
from portcast.config import Config
from portcast.errors import PortcastError, exit_on_error
from portcast.port.result import Port
from portcast.profiler.profile import Profile

Schema = dict[str, Any]

PAGES = Path(__file__).resolve().parents[1] / "docs/reference"
_PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_TYPES = {"string": "text", "boolean": "true or false"}
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def anchor(heading: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in (header, *rows)]
    lines.insert(1, " | ".join("---" for _ in header))
    return "\n".join(f"| {line} |" for line in lines)


def _option(parameter: Any, context: typer.Context) -> tuple[str, str]:
    names, text = parameter.get_help_record(context)
    if parameter.param_type_name == "argument":
        names, text = parameter.metavar, parameter.help
    return f"`{names}`", re.sub(r"--[a-z-]+|\{size\}", r"`\g<0>`", " ".join(text.split()))


def commands() -> Iterator[str]:
    group: Any = typer.main.get_command(app)
    for name, command in group.commands.items():
        rows = (_option(parameter, typer.Context(command)) for parameter in command.params)
        yield f"## portcast {name}"
        yield command.help
        yield _table(["Argument or option", "Meaning"], rows)


def descriptions(model: type) -> dict[str, str]:
    """The `#:` comments of a class's fields, inherited ones too."""
    found = {}
    for base in reversed(model.__mro__):
        if base is BaseModel or not issubclass(base, BaseModel):
            continue
        source = inspect.cleandoc("\n" + inspect.getsource(base))
        lines = source.splitlines()
        [definition] = (node for node in ast.parse(source).body if isinstance(node, ast.ClassDef))
        for node in definition.body:
            if isinstance(node, ast.AnnAssign):
                first = node.lineno - 1
                while lines[first - 1].lstrip().startswith("#: "):
                    first -= 1
                parts = (line.partition("#: ")[2] for line in lines[first : node.end_lineno])
                found[ast.unparse(node.target)] = " ".join(filter(None, parts))
    return found


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


class Tables:
    """A table for a model, and one for each model inside it, under the path by which it is first reached."""

    def __init__(self, root: type[BaseModel], *, is_input: bool = False, without: str = "") -> None:
        schema = root.model_json_schema(mode="validation" if is_input else "serialization")
        self._schemas: dict[str, Schema] = {root.__name__: schema, **schema.get("$defs", {})}
        self._schemas[root.__name__]["properties"].pop(without, None)
        self._models = {root.__name__: root}
        self._root, self._is_input = root.__name__, is_input
        self._paths = {self._root: ""}

    def __iter__(self) -> Iterator[str]:
        return self._tables(self._root)

    def _tables(self, name: str) -> Iterator[str]:
        path, known = self._paths[name], set(self._paths)
        base = self._models[name].__mro__[1].__name__
        # A place's one row is quicker to repeat than to look up.
        inherited = self._schemas[base]["properties"] if base in known and base != "Place" else {}
        rows = list(self._rows(name, inherited))
        yield f"## {path or 'Top level'}"
        if inherited:
            yield f"It has the fields of {self._link(base)}, and these."
        header = ["Key", "Value", "Default", "Meaning"] if self._is_input else ["Field", "Value", "Meaning"]
        yield _table(header, rows)
        for inner in [one for one in self._paths if one not in known]:
            yield from self._tables(inner)

    def _rows(self, name: str, inherited: Schema) -> Iterator[list[str]]:
        model = self._models[name]
        for info in model.model_fields.values():
            self._models |= {inner.__name__: inner for inner in _models_in(info.annotation)}
        schema, comments = self._schemas[name], descriptions(model)
        groups: list[tuple[list[str], str]] = []
        for field, value in schema["properties"].items():
            if field in inherited:
                continue
            if text := comments.get(field) or value.get("description", "").rstrip("."):
                groups.append(([field], text))
            elif groups and f"`{field}`" in groups[-1][1] and not self._is_input:
                groups[-1][0].append(field)
            else:
                raise PortcastError(f"{name}.{field} has no description. Give it a `#:` comment")
        for fields, text in groups:
            paths = {field: f"{self._paths[name]}.{field}".lstrip(".") for field in fields}
            kinds = (self._kind(schema["properties"][field], path, text) for field, path in paths.items())
            row = [", ".join(f"`{field}`" for field in fields), "; ".join(dict.fromkeys(kinds))]
            if self._is_input:
                row.append(_default(schema, fields[0]))
            yield [*row, text]

    def _link(self, name: str) -> str:
        return f"[{self._paths[name]}](#{anchor(self._paths[name])})"

    def _kind(self, value: Schema, path: str, text: str) -> str:
        if "$ref" in value:
            name = value["$ref"].rpartition("/")[2]
            fields = self._schemas[name].get("properties")
            if not fields:
                return "list"
            if all(f"`{field}`" in text for field in fields):  # so it needs no table
                return "object"
            self._paths.setdefault(name, path)
            return self._link(name)
        if choices := value.get("anyOf") or value.get("oneOf"):
            kinds = dict.fromkeys(self._kind(choice, path, text) for choice in choices)
            return " or ".join(kind for kind in kinds if kind != "null" or not self._is_input)
        if "enum" in value or "const" in value:
            return ", ".join(f"`{choice}`" for choice in value.get("enum", [value.get("const")]))
        if value["type"] == "array":
            return f"list of {self._kind(value['items'], path, text)}" if "items" in value else "list"
        if value["type"] == "object":
            [item] = value.get("patternProperties", {}).values() or [value["additionalProperties"]]
            return f"map of {self._kind(item, f'{path}.NAME', text)}"
        bounds = [
            f"{sign} {value[key]:,}" for key, sign in _BOUNDS.items() if key in value and self._is_input
        ]
        return f"{_TYPES.get(value['type'], value['type'])} {' and '.join(bounds)}".strip()


def _default(schema: Schema, field: str) -> str:
    if field in schema.get("required", ()):
        return "required"
    default = schema["properties"][field].get("default")
    if default is None or default == [] or isinstance(default, dict):
        return ""
    if isinstance(default, float):
        return f"`{default:g}`"
    return "`" + json.dumps(default).replace('"', "") + "`"


PARTS: dict[str, Callable[[], Iterable[str]]] = {
    "commands": commands,
    "settings": lambda: Tables(Config, is_input=True),
    "profile": lambda: Tables(Profile),
    "advice": lambda: Tables(Advice, without="profile"),
    "port": lambda: Tables(Port),
}


def generated(page: str) -> str:
    """The page, with each of its generated parts made anew."""
    return _PART.sub(lambda part: "\n".join([part[1], "\n\n".join(PARTS[part[2]]()), "", part[3]]), page)


if __name__ == "__main__":
    with exit_on_error():
        for page in PAGES.glob("*.md"):
            page.write_text(generated(page.read_text(encoding="utf-8")), encoding="utf-8")
