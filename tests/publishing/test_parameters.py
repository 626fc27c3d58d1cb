import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sslgen.cli import main
from sslgen.publishing import parameters
from sslgen.publishing.chapter import as_typed
from sslgen.publishing.errors import BuildError

DECLARED = parameters.declared(
    "n = 10  # [1, 1e5] examples\n"
    "l2 = 0.0  # [0, 10] penalty λ\n"
    "sigmas = [0.5, 3]  # [0.1, 5] noise\n"
    "reuse_labelled = True  # whether to reuse\n"
)
CLEAN = "n: 1000\nl2: 0.001\nsigmas: [0.5, 1.0]\nreuse_labelled: false\n"


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("n", "1e3", 1000),
        ("n", "010", 10),
        ("l2", "1e-3", 0.001),
        ("l2", "2", 2.0),
        ("reuse_labelled", "false", False),
        ("reuse_labelled", "True", True),
        ("sigmas", "[0.5,1]", [0.5, 1.0]),
        ("sigmas", "(0.5, 1)", [0.5, 1.0]),
        ("sigmas", "2", [2.0]),
    ],
)
def test_text_means_what_a_person_expects(name, text, value):
    assert repr(DECLARED[name].convert(text)) == repr(value)


@given(st.lists(st.floats(0.1, 5), min_size=1, max_size=12))
def test_the_command_on_a_page_gives_the_same_values_again(values):
    assert DECLARED["sigmas"].convert(as_typed(values)) == values


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        b"---\n# mine\nn: 1e3\nl2: 1e-3 # small\nsigmas:\n  - .5\n  - '1'\nreuse_labelled: No",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "p.yml").write_bytes(content)
    texts = parameters.read_file(tmp_path / "p.yml")
    values = {name: DECLARED[name].convert(text) for name, text in texts.items()}
    assert values == {"n": 1000, "l2": 0.001, "sigmas": [0.5, 1.0], "reuse_labelled": False}


@pytest.mark.parametrize(
    ("content", "cause"), [("n=3", "name: value"), ("n: 1\nn: 2", "set twice"), ("n: [1", "YAML")]
)
def test_an_unreadable_file_is_explained(tmp_path, content, cause):
    (tmp_path / "p.yml").write_text(content)
    with pytest.raises(BuildError, match=cause):
        parameters.read_file(tmp_path / "p.yml")


def test_a_derived_value_in_the_parameters_cell_is_refused():
    with pytest.raises(ValueError, match="next cell"):
        parameters.declared("n = 10\nhalf = n / 2")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("exmple", "unknown chapter: 'exmple'. Did you mean 'example'"),
        ("toy -p sigma=1", "unknown parameter for toy: 'sigma'. Did you mean 'sigmas'"),
        ("toy -p n=2.5", "chapter toy: n must be a whole number from 1 to 10,000, not 2.5"),
        ("toy -p n=1e9", "chapter toy: n must be a whole number from 1 to 10,000"),
        ("toy -p n=__import__('os')", "chapter toy: n must be a whole number"),
        ("toy -p sigmas=[1,nan]", "chapter toy: sigmas must be a number from 0.1 to 5"),
        ("toy -p sigmas=[]", "chapter toy: sigmas must list 1 to 12 values"),
        ("toy -p reuse_labelled=maybe", "chapter toy: reuse_labelled must be true or false"),
        ("toy -p action=fly", "chapter toy: action must be none, raise"),
        ("toy -p n", "NAME=VALUE"),
        ("toy -f absent.yml", "absent.yml"),
    ],
)
def test_a_bad_request_stops_before_anything_is_written(fresh, monkeypatch, words, message):
    monkeypatch.chdir(fresh.path)
    with pytest.raises(SystemExit) as stop:
        main(["build", *words.split()])
    assert message in stop.value.code
    assert not (fresh.path / "_build").exists()


def test_the_list_shows_values_from_a_file_under_those_typed(fresh, monkeypatch, capsys):
    monkeypatch.chdir(fresh.path)
    (fresh.path / "p.yml").write_text("n: 5\nsigmas: [1]")
    main(["build", "notebooks/toy.py", "--list", "-f", "p.yml", "-p", "n=7"])
    listing = capsys.readouterr().out
    assert listing.startswith("toy: A toy\n")
    assert "n=7 " in listing
    assert "sigmas=[1.0] " in listing
