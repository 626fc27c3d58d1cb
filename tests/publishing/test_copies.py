import nbformat
import pytest

from sslgen.cli import main
from sslgen.publishing.source import Book, shipped_book
from sslgen.publishing.workspace import write_notebooks


def test_init_copies_the_book_and_overwrites_nothing(tmp_path):
    folder = tmp_path / "my course"
    folder.mkdir()
    (folder / "_toc.yml").write_text("mine")
    with pytest.raises(SystemExit, match=r"_toc\.yml exists"):
        main(["init", str(folder)])
    assert [path.read_text() for path in folder.iterdir()] == ["mine"]

    (folder / "_toc.yml").rename(folder / "notes.txt")
    main(["init", str(folder)])
    copies, originals = Book(folder).files(), shipped_book().files()
    assert [path.read_bytes() for path in copies] == [path.read_bytes() for path in originals]
    assert (folder / "notes.txt").read_text() == "mine"


def test_lab_keeps_a_readers_notebook(fresh, tmp_path):
    (tmp_path / "toy.ipynb").write_text("mine")
    write_notebooks(Book(fresh.path), tmp_path)
    assert (tmp_path / "toy.ipynb").read_text() == "mine"
    assert "He et al. (2022)" in nbformat.read(tmp_path / "example.ipynb", 4).cells[0].source


def test_the_course_pack_keeps_solutions_from_students(built):
    built.run("course")
    students, instructor = (
        built.path / "_build/course" / reader / "example.ipynb"
        for reader in ("students", "instructor")
    )
    for secret in ("Count upwards", "enough = next", "**passed**"):
        assert secret in instructor.read_text()
        assert secret not in students.read_text()

    students.write_text("my answers")
    assert "would be lost" in built.run("course", fails=True)
