"""The book's MyST markup as plain Markdown, for notebooks that are read in Jupyter."""

import re
from collections.abc import Iterable, Mapping, Sequence

_DIRECTIVE = re.compile(
    r"^(?P<fence>`{3,}|:{3,})\{(?P<name>[\w:-]+)\}[ ]*(?P<title>[^\n]*)\n"
    r"(?P<options>(?::[\w-]+:[^\n]*\n)*)(?P<body>.*?)^(?P=fence)[ ]*$",
    re.MULTILINE | re.DOTALL,
)
_ROLE = re.compile(r"\{(?P<name>[a-z:]+)\}`(?P<text>[^`<]*?)(?:\s*<(?P<target>[^`>]*)>)?`")
_LABEL = re.compile(r"^\([\w:-]+\)=\n", re.MULTILINE)


def plain(text: str, names: Mapping[str, str] | None = None) -> str:
    """Rewrite directives and roles. ``names`` gives the words for labels, pages and citations."""
    text = _DIRECTIVE.sub(_plain_directive, _LABEL.sub("", text))
    return _ROLE.sub(lambda role: _plain_role(role, names or {}), text).strip()


def directive_bodies(text: str, title: str) -> list[str]:
    """The contents of the directives with this title."""
    return [found["body"] for found in _DIRECTIVE.finditer(text) if found["title"] == title]


def labelled_directives(text: str) -> dict[str, str]:
    """Words that can stand for a reference to each labelled theorem or exercise."""
    return {
        label[1]: f"“{found['title']}”" if found["title"] else f"the {_kind(found).lower()}"
        for found in _DIRECTIVE.finditer(text)
        if (label := re.search(r":label:\s*(\S+)", found["options"]))
    }


def escape(text: str) -> str:
    """Text that Markdown will show as it is."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table. Floats get four significant digits."""
    lines: list[Sequence[object]] = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(_table_cell, line))} |" for line in lines)


def _table_cell(value: object) -> str:
    text = f"{value:.4g}" if isinstance(value, float) else one_line(str(value))
    # A bar would end the cell, and TeX's double bar looks like an escaped one.
    return text.replace(r"\|", r"\Vert{}").replace("|", r"\|")


def _kind(directive: re.Match[str]) -> str:
    return directive["name"].removeprefix("prf:").capitalize()


def _plain_directive(directive: re.Match[str]) -> str:
    name, title = directive["name"], directive["title"].strip()
    body = _DIRECTIVE.sub(_plain_directive, directive["body"]).strip()
    if name.startswith("solution-"):
        return "**Solution.**\n" if name == "solution-start" else ""
    heading = title if name == "admonition" else f"{_kind(directive)}. {title}".strip()
    # Rules, because display mathematics does not survive inside a block quote.
    return f"\n---\n\n**{heading}**\n\n{body}\n\n---\n"


def _plain_role(role: re.Match[str], names: Mapping[str, str]) -> str:
    name, text, target = role["name"], role["text"], role["target"]
    if name.startswith("cite"):
        works = "; ".join(names.get(key.strip(), key) for key in text.split(","))
        return works if name == "cite:t" else f"[{works}]"
    if name == "doc":
        page = target or text
        words = text if target else names.get(page, page)
        return words if "/" in page else f"[{words}]({page}.ipynb)"
    if name == "numref":
        return f"*{target or text}*"
    return text if target else names.get(text, f"*{text}*")
