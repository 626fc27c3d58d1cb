"""A chapter's parameters: how they are declared, and how a reader's text becomes a value.

A declaration is one line of the parameters cell, with a range or a set of choices::

    sigma = 0.6  # [0.05, 20] standard deviation within a class
    profile = "quick"  # {quick, laptop, desktop, paper} how much to train
"""

import ast
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from sslgen.publishing.errors import BuildError
from sslgen.validation import integer_in_range, real_in_range

LONGEST_LIST = 12
_COMMENT = re.compile(
    r"\s*#?\s*(?:\[(?P<range>[^\]]*)\]|\{(?P<choices>[^}]*)\})?\s*(?P<meaning>.*)"
)
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Parameter:
    """One name that a reader may set. Its type is that of its default."""

    name: str
    default: Any
    meaning: str = ""
    limits: tuple[float, float] = (-1e18, 1e18)
    choices: tuple[str, ...] = ()

    @property
    def allowed(self) -> str:
        """What values it takes, in words."""
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self._example, str):
            return ", ".join(self.choices) or "any one line of text"
        low, high = (f"{end:,.0f}" if end % 1 == 0 else f"{end:g}" for end in self.limits)
        return f"{'each ' if isinstance(self.default, list) else ''}{low} to {high}"

    @property
    def _example(self) -> Any:
        return self.default[0] if isinstance(self.default, list) else self.default

    def convert(self, given: Any) -> Any:
        """The value that a reader's text, or list of texts, stands for. Else ``ValueError``."""
        if not isinstance(self.default, list):
            return self._convert_one(given)
        if isinstance(given, str):
            given = [item for item in re.split(r"\s*,\s*", given.strip("[]() ")) if item]
        if not isinstance(given, list) or not 1 <= len(given) <= LONGEST_LIST:
            raise ValueError(f"{self.name} must list 1 to {LONGEST_LIST} values, not {given!r}")
        return [self._convert_one(item) for item in given]

    def _convert_one(self, given: Any) -> Any:
        if isinstance(self._example, bool):
            value: Any = _TRUTH.get(str(given).lower())
        elif isinstance(self._example, str):
            is_allowed = given in self.choices if self.choices else _is_one_line(given)
            value = given if is_allowed else None
        elif isinstance(self._example, int):
            return integer_in_range(self.name, _number(given), *map(int, self.limits))
        else:
            return real_in_range(self.name, _number(given), *self.limits)
        if value is None:
            raise ValueError(f"{self.name} must be {self.allowed}, not {given!r}")
        return value


def declared(cell: str) -> dict[str, Parameter]:
    """The parameters that the source of a parameters cell declares."""
    parameters = {}
    for statement in ast.parse(cell).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value) if (
                value and _is_plain(value)
            ):
                line = cell.splitlines()[(statement.end_lineno or 1) - 1].encode()
                comment = line[statement.end_col_offset :].decode()
                parameters[name] = _parameter(name, ast.literal_eval(value), comment)
            case _:
                raise ValueError(
                    f"the parameters cell may only set names to numbers, text, booleans or lists "
                    f"of them; move `{ast.unparse(statement)}` to the next cell"
                )
    return parameters


def read_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Split the ``NAME=VALUE`` words of a command line."""
    given = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise BuildError(f"-p takes NAME=VALUE, such as sigma=1.5, not {assignment!r}")
        given[name.strip()] = value.strip()
    return given


def read_file(path: Path) -> dict[str, Any]:
    """Read a YAML file of ``name: value`` lines, leaving each value as the text that was typed."""
    try:
        with path.open("rb") as stream:
            # YAML's own typing reads 1e-3 as text and 010 as eight, so only its structure is used.
            given = yaml.load(stream, _TextLoader) or {}
    except yaml.YAMLError as error:
        raise BuildError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(given, dict):
        raise BuildError(f"{path} must hold lines of the form `name: value`, such as `sigma: 1.5`")
    return given


class _TextLoader(yaml.BaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        names = [key.value for key, _ in node.value]
        if repeated := [name for name in mapping if names.count(name) > 1]:
            raise yaml.YAMLError(f"{repeated[0]!r} is set twice")
        return mapping


def _is_plain(node: ast.expr) -> bool:
    if isinstance(node, ast.List):
        return bool(node.elts) and all(map(_is_plain, node.elts))
    node = node.operand if isinstance(node, ast.UnaryOp) else node
    return isinstance(node, ast.Constant) and isinstance(node.value, int | float | str)


def _parameter(name: str, default: Any, comment: str) -> Parameter:
    parts = _COMMENT.fullmatch(comment)
    assert parts
    if isinstance(default, list) and any(isinstance(item, float) for item in default):
        default = [float(item) for item in default]
    if parts["range"]:
        low, high = map(float, parts["range"].split(","))
        return Parameter(name, default, parts["meaning"], limits=(low, high))
    choices = tuple(re.findall(r"[^,\s]+", parts["choices"] or ""))
    return Parameter(name, default, parts["meaning"], choices=choices)


def _number(given: Any) -> Any:
    """A number if the text is one; otherwise the text, for the range check to quote."""
    try:
        number = float(given)
    except (TypeError, ValueError):
        return given
    return int(number) if math.isfinite(number) and number.is_integer() else number


def _is_one_line(given: Any) -> bool:
    return isinstance(given, str) and given.isprintable()
