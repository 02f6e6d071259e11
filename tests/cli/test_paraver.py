"""Paraver traces, and `ranksight stack`."""

import gzip
import shutil

import pytest
from support import FIXTURES, ask, ranksight, rows_by_name, warnings

RUN = FIXTURES / "paraver" / "two_ranks"
TRACE = (RUN / "run.prv").read_bytes()


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(RUN, tmp_path / "run")


def test_lanes_and_states():
    info = ask("info", RUN / "run.prv")
    assert info.items() >= {"format": "paraver", "span_ns": 100_000, "calls": 9, "messages": 1, "warnings": []}.items()
    lanes = [(lane["rank"], lane["thread"], lane["name"], lane["host"]) for lane in info["lanes"]]
    assert lanes == [(0, 0, "THREAD 1.1.1", "cn01"), (1, 0, "THREAD 1.2.1", "cn02"), (1, 1, "THREAD 1.2.2", "cn02")]
    rows = {name: (row["exclusive_ns"], row["category"]) for name, row in rows_by_name(ask("profile", RUN)).items()}
    assert rows == {
        "Running": (112_000, "compute"),
        "Synchronization": (50_000, "synchronisation"),
        "Waiting a message": (40_000, "communication"),
        "Blocking Send": (5_000, "communication"),
    }


@pytest.mark.parametrize("state, category", [("I/O", "io"), ("Scheduling and Fork/Join", "synchronisation")])
def test_a_state_has_the_category_of_its_name(copy, state, category):
    labels = copy / "run.pcf"
    labels.write_text(labels.read_text().replace("Blocking Send", state))
    assert rows_by_name(ask("profile", copy))[state]["category"] == category


def test_transfers_belong_to_their_states():
    assert ask("matrix", RUN)["traffic"] == [{"from": 0, "to": 1, "messages": 1, "bytes": 4096}]
    sites = [(row["operation"], row["path"], row["total"]) for row in ask("sites", RUN)["rows"]]
    assert sites == [("send", ["Blocking Send"], 4096), ("barrier", ["Synchronization"], 50_000)]


@pytest.mark.parametrize(
    "time, stacks",
    [
        ("0", [(["Running"], []), ([], []), ([], [])]),
        ("39999ns", [(["Running"], []), (["Waiting a message"], ["MPI_Recv"]), ([], [])]),
        ("40us", [(["Blocking Send"], ["MPI_Send"]), (["Waiting a message"], ["MPI_Recv"]), ([], [])]),
        ("100us", [([], [])] * 3),
    ],
)
def test_stack_has_mpi_calls_as_details(time, stacks):
    lanes = ask("stack", RUN, "--at", time, "--clock", "raw")["lanes"]
    assert [(lane["stack"], lane["details"]) for lane in lanes] == stacks


def test_stack_as_text_groups_lanes():
    text = ranksight("stack", RUN, "--at", "95us").stdout
    assert "Ranks 0-1  2 lanes\n  Synchronization\n  details: MPI_Barrier\n" in text
    assert warnings(ask("stack", RUN, "--at", "95")) == {"outside_run": 1}
    assert "--at" in ranksight("stack", RUN, status=2).stderr


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: b"Tuesday's run\n\n" + text,
        lambda text: text.replace(b"\n", b" \n\n").replace(b":", b" : "),
        lambda text: text.rstrip(),
        gzip.compress,
    ],
)
def test_saved_and_renamed_files_give_the_same(copy, saved):
    for number, path in enumerate(sorted(copy.iterdir())):
        path.write_bytes(saved(path.read_bytes()))
        path.rename(copy / str(number))
    assert str(ask("report", copy)).replace(str(copy), str(RUN)) == str(ask("report", RUN))


@pytest.mark.parametrize("between", [",", ":", ",0:", ",0,"])
def test_a_second_application_continues_the_ranks(between):
    header = f"#Paraver (01/01/2024 at 00:00):10_ns:1(3):2:2(1:1,1:1){between}1(1:1),0\n"
    info = ask("info", "-", stdin=(header + "1:1:1:1:1:0:10:1\n1:2:1:2:1:0:10:1\n1:3:2:1:1:0:10:1\n").encode())
    assert (info["ranks"], info["calls"], warnings(info)) == (3, 3, {"no_labels": 1})


def test_without_labels_states_have_standard_names():
    profile = ask("profile", "-", stdin=TRACE)
    assert profile["rows"] == ask("profile", RUN)["rows"]
    assert warnings(profile) == {"no_labels": 1}


def test_damaged_lines_are_counted(copy):
    damaged = [b"1:1:1:9:1:0:4:1", b"1:1:1:1:1:7:4:1", b"1:1:1:1:1:0:99999999999999999999:1", b"3:1:1", b"1:x"]
    (copy / "run.prv").write_bytes(TRACE + b"\n".join(damaged) + b"\n")
    profile = ask("profile", copy)
    assert profile["rows"] == ask("profile", RUN)["rows"]
    assert warnings(profile) == {"damaged_record": 5} and "run.prv:22" in profile["warnings"][0]["text"]


def test_any_prefix_keeps_its_whole_lines(copy):
    for size in range(TRACE.index(b"\n") + 1, TRACE.index(b"1:1:1:1:1:60"), 7):
        (copy / "run.prv").write_bytes(TRACE[:size])
        states = [line for line in TRACE[: size + 1].split(b"\n")[:-1] if line[:2] == b"1:" and line[-2:] != b":2"]
        info = ask("info", copy)
        assert (info["calls"], warnings(info)) == (len(states), {"cut_file": 1})


@pytest.mark.parametrize(
    "content, cause",
    [(TRACE + TRACE, "two traces"), (TRACE[:40], "damaged"), (TRACE.replace(b"(1:1,", b"(99999999:1,"), "limit")],
)
def test_refusals(copy, content, cause):
    (copy / "run.prv").write_bytes(content)
    assert cause in ranksight("info", copy, status=1).stderr
    assert "Name the .prv file" in ranksight("info", copy / "run.pcf", status=1).stderr
