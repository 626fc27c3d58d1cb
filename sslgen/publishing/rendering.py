"""A chapter's entries as parts of its page."""

import base64
import json
from typing import Any, ClassVar

from docutils import nodes
from myst_nb.core.render import MimeData, NbElementRenderer
from sphinx import addnodes

from sslgen.entries import MIME_TYPE, Entry
from sslgen.markup import one_line
from sslgen.publishing.ledger import anchor, cite

_FENCE = "~" * 6


class EntryRenderer:
    """The MyST-NB plug-in for the outputs that :mod:`sslgen.page` makes."""

    mime_priority_overrides: ClassVar[list[tuple[str, str, int]]] = []

    @staticmethod
    def handle_mime(
        renderer: NbElementRenderer, data: MimeData, inline: bool
    ) -> list[nodes.Node] | None:
        if data.mime_type != MIME_TYPE:
            return None
        entry: Any = data.content
        page = _Page(renderer, data.line or 0)
        parts = page.figure(entry) if entry["kind"] == "figure" else page.parse(_myst(entry))
        kept = {key: value for key, value in entry.items() if key not in ("frames", "data")}
        return [nodes.container("", *parts, sslgen_entry=json.dumps(kept))]


def lift_entries(document: nodes.document) -> list[Entry]:
    """Move entries out of their cells' output boxes into the running text, and list them."""
    entries: list[Entry] = []
    for cell in [
        n for n in document.findall(nodes.container) if n.get("nb_element") == "cell_code"
    ]:
        place = cell.parent.index(cell) + 1
        for holder in [n for n in cell.findall(nodes.container) if "sslgen_entry" in n]:
            entries.append(json.loads(holder["sslgen_entry"]))
            if entries[-1]["kind"] == "figure":
                cell["ids"].append(f"code-{entries[-1]['name']}")
            parts = list(holder.children)
            cell.parent[place:place] = parts
            place += len(parts)
            bundle = holder.parent.parent
            outputs = bundle.parent
            outputs.remove(bundle)
            if not outputs.children:
                cell.remove(outputs)
        if not cell.children:
            cell.parent.remove(cell)
    return entries


def _myst(entry: Entry) -> str:
    match entry["kind"]:
        case "prose":
            return str(entry["text"])
        case "check":
            text = f"**Check passed.** {one_line(entry['statement'])} *({entry['detail']})*"
            return f"{_FENCE}{{container}} check\n{text}\n{_FENCE}"
        case "claim":
            title = f"Verdict: {entry['verdict']} · {', '.join(cite(entry['source']))}"
            options = f":class: verdict {entry['verdict']}"
            body = f"{entry['statement']}\n\n*Evidence.* {entry['evidence']}"
            box = f"{_FENCE}{{admonition}} {title}\n{options}\n\n{body}\n{_FENCE}"
            return f"({anchor(entry)})=\n{box}"
        case "table":
            caption = one_line(f"{entry['caption']} {entry['origin']}")
            body = f":name: {entry['name']}\n\n{entry['markdown']}"
            return f"{_FENCE}{{table}} {caption}\n{body}\n{_FENCE}"
    return ""


class _Page:
    def __init__(self, renderer: NbElementRenderer, line: int) -> None:
        self._renderer, self._line = renderer, line

    def parse(self, myst: str) -> list[nodes.Node]:
        holder = nodes.Element()
        with self._renderer.renderer.current_node_context(holder):
            self._renderer.renderer.nested_render_text(myst, self._line)
        return list(holder.children)

    def figure(self, entry: Entry) -> list[nodes.Node]:
        name = entry["name"]
        frames = [
            (position, self._save(f"{name}-{number}.png", base64.b64decode(image)))
            for number, (position, image) in enumerate(entry["frames"])
        ]
        position, image = frames[entry["start"]]
        alt = json.dumps(one_line(entry["alt"]), ensure_ascii=False)
        parts = self.parse(
            f"{_FENCE}{{figure}} {image}\n:name: {name}\n:alt: {alt}\n\n"
            f"{one_line(entry['caption'])}\n\n{one_line(entry['origin'])}\n{_FENCE}"
        )
        figure = next(part for part in parts if isinstance(part, nodes.figure))
        note = next(next(figure.findall(nodes.legend)).findall(nodes.paragraph))
        note += self._links(entry)
        if entry["label"]:
            note.insert(0, nodes.inline("", f"Shown at {position}. ", classes=["slider-static"]))
            images = [nodes.image(uri=uri, alt=position) for position, uri in frames]
            hidden = nodes.container("", *images, classes=["slider-frames"])
            parts.append(addnodes.only("", hidden, expr="html"))
        return parts

    def _links(self, entry: Entry) -> nodes.Node:
        code = nodes.reference("", "Code", refuri=f"#code-{entry['name']}", classes=["figure-code"])
        links = nodes.inline("", " ", code, classes=["web-only"])
        if entry["data"]:
            csv = self._save(f"{entry['name']}.csv", entry["data"].encode())
            links += [nodes.Text(" · "), download(csv, "Data (CSV)")]
        return links

    def _save(self, name: str, content: bytes) -> str:
        return str(self._renderer.write_file(["figures", name], content, overwrite=True))


def download(path: str, text: str) -> nodes.Node:
    return addnodes.download_reference(
        "", "", nodes.inline("", text), reftarget=path, reftype="download", refdomain=""
    )
