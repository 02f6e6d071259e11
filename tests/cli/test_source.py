"""Source lines are shown from the file that was built, and a stranger's trace shows no file."""

import os
import shutil

import pytest
from building import PROGRAMS, call, mpis, needs_mpi
from recording import recorded
from support import ranksight
from viewing import served

pytestmark = needs_mpi

LINE = "/* long receive */"
SECRET = "not for other eyes"


def record(folder, first_line=""):
    (folder / "src").mkdir()
    source = folder / "src" / "sited.c"
    source.write_text(first_line + (PROGRAMS / "sited.c").read_text())
    call(mpis()[0].tool("mpicc"), "-g", source, "-o", folder / "program")
    recorded(folder, mpis()[0], 2, "./program")
    return folder / "run"


def all_that_is_shown(run, *flags, **question):
    page = run.with_name("page.html")
    ranksight("report", run, "--html", page, *flags)
    with served(run, *flags) as client:
        listing = client.get("source", **(question or {"name": "MPI_Recv"}))
    return page.read_text(), "\n".join([listing["note"], *(line["text"] for line in listing["lines"])])


def test_a_line_has_its_text_and_its_time_also_from_the_cache(tmp_path):
    run = record(tmp_path)
    for _ in range(2):
        assert all(LINE in text for text in all_that_is_shown(run))
    with served(run) as client:
        listing = client.get("source", place="sited.c:15")
        (row,) = (row for row in client.get("profile")["rows"] if row["name"] == "MPI_Recv")
    (line,) = (line for line in listing["lines"] if LINE in line["text"])
    assert (listing["line"], line["number"], line["in_calls_ns"]) == (15, 15, row["inclusive_ns"])


def as_copy(run):
    return shutil.copytree(run, run.with_name("copy"))


def as_index(run):
    ranksight("index", run, "-o", run.with_suffix(".rsight"))
    return run.with_suffix(".rsight")


@pytest.mark.parametrize("handed_on", [as_copy, as_index])
def test_what_was_handed_on_shows_only_files_of_the_folder_that_is_named(tmp_path, handed_on):
    run = handed_on(record(tmp_path))
    page, listing = all_that_is_shown(run)
    assert LINE not in page + listing and "--source DIR" in listing
    assert all(LINE in text for text in all_that_is_shown(run, "--source", tmp_path / "src"))
    (tmp_path / "links").mkdir()
    (tmp_path / "links" / "sited.c").symlink_to(tmp_path / "src" / "sited.c")
    assert LINE not in "".join(all_that_is_shown(run, "--source", tmp_path / "links"))


def test_a_file_that_has_changed_since_the_build_is_not_shown(tmp_path):
    run = record(tmp_path)
    os.utime(tmp_path / "src" / "sited.c", (2**31, 2**31))
    page, listing = all_that_is_shown(run)
    assert LINE not in page + listing and "has changed since the program was built" in listing


@pytest.mark.parametrize("name", ["id_rsa", "link.c"])
def test_debug_information_that_names_another_kind_of_file_does_not_show_it(tmp_path, name):
    (tmp_path / "id_rsa").write_text(f"{SECRET}\n" * 50)
    (tmp_path / "link.c").symlink_to(tmp_path / "id_rsa")
    page, listing = all_that_is_shown(record(tmp_path, f'#line 1 "{tmp_path / name}"\n'))
    assert SECRET not in page + listing and "not a source file" in listing


def test_a_request_cannot_name_a_file(tmp_path):
    (tmp_path / "other.c").write_text(f"{SECRET}\n" * 50)
    assert SECRET not in all_that_is_shown(record(tmp_path), place=f"{tmp_path}/other.c:15")[1]
