"""Files that are known, but cannot be used."""

import re
import shlex
import shutil
import sqlite3
from contextlib import closing

import pytest
from nsight_writer import Export
from support import ask, ranksight, warnings

REPORT = b"NVIDIA Tegra Profiler Report 37053803.\n\x0bLocal (CLI)"
FILES = [
    ("a", REPORT, "nsys export --type sqlite"),
    ("a.qdrep", b"\x01\x02", "nsys export --type sqlite"),
    ("a", b"U3w[END]NVIDIA Nsight Systems Stream 2025.4.1.0!", "QdstrmImporter"),
    ("a", b"NVR\0\x02\0\0\0", "Nsight Compute"),
    ("a", b"# nThread 1 nGpus 1 minBytes 8 maxBytes 16\n#\n", "nccl-tests"),
    ("a", b'"Kind","Agent_Id","Queue_Id","Correlation_Id","Start_Timestamp"\n', "--output-format json"),
    ("host.xplane.pb", b"\x0a\x80\x01\x12\x0e/device:GPU:0", "TensorBoard"),
    ("a", "CREATE TABLE rocpd_string_1 (id)", "rocpd"),
    ("a", "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (_id_)", "nvprof"),
    ("a", "CREATE TABLE customers (id)", "no export of Nsight Systems"),
]


@pytest.mark.parametrize("name, content, words", FILES)
def test_it_is_refused_by_name_unless_a_trace_is_beside_it(tmp_path, name, content, words):
    folder = tmp_path / "run"
    folder.mkdir()
    if isinstance(content, bytes):
        (folder / name).write_bytes(content)
    else:
        with closing(sqlite3.connect(folder / name)) as database:
            database.execute(content)
    for argument in (folder / name, folder, shutil.make_archive(tmp_path / "run", "tar", folder)):
        assert words in ranksight("report", argument, status=1).stderr
    Export().range("main", 0, 10).write(folder / "a.sqlite")
    assert ask("info", folder).items() >= {"format": "nsight", "warnings": []}.items()


@pytest.mark.parametrize("name", ["job.nsys-rep", "it's a $(job); *.nsys-rep", "-job.nsys-rep"])
def test_the_command_can_be_pasted(tmp_path, name):
    (tmp_path / name).write_bytes(REPORT)
    command = re.search("`(.*)`", ranksight("report", "--", name, cwd=tmp_path, status=1).stderr)[1]
    assert shlex.split(command) == ["nsys", "export", "--type", "sqlite", "./" + name if name[0] == "-" else name]


def test_a_report_that_was_not_exported_is_missed(tmp_path):
    for rank in (0, 1):
        (tmp_path / f"rank{rank}.nsys-rep").write_bytes(REPORT)
    assert "the other reports" in ranksight("info", tmp_path, status=1).stderr
    Export().range("main", 0, 10).write(tmp_path / "rank0.sqlite")
    assert warnings(ask("info", tmp_path)) == {"unusable_file": 1}
