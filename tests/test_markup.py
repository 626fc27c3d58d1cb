from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sslgen import markup

THEOREM = "```{prf:theorem} The gap\n:label: gap\nIt is $d/n$.\n```"


def test_directives_and_roles_become_plain_markdown():
    text = f"{THEOREM}\n\nBy {{prf:ref}}`gap` of {{cite:t}}`he`, see {{doc}}`later <finite_m>`."
    plain = markup.plain(text, {"he": "He (2022)", **markup.labelled_directives(text)})
    assert "**Theorem. The gap**\n\nIt is $d/n$." in plain
    assert plain.endswith("By “The gap” of He (2022), see [later](finite_m.ipynb).")
    assert ":label:" not in plain


def test_code_blocks_are_left_alone():
    assert markup.plain("```python\nx = {1}\n```") == "```python\nx = {1}\n```"


@given(st.text(st.characters(min_codepoint=33, max_codepoint=126), min_size=1))
def test_escaped_text_parses_as_text(text):
    (inline,) = MarkdownIt().parseInline(markup.escape(text))
    assert [(token.type, token.content) for token in inline.children] == [("text", text)]
