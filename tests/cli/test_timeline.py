"""`frame`, `find`, `stack`, `windows` and `replay`."""

import struct
import zlib
from itertools import groupby

import pytest
from hpctoolkit_writer import write_legacy
from support import ask, ranksight, warnings
from test_chrome import call, document, saved
from test_slog2 import slog2, state

US = 1000
WHITE, MAGENTA = (255, 255, 255), (255, 0, 255)

# In microseconds. Rank 0 is idle from 80 to 90, and rank 1 has a call of no length.
CALLS = [
    call("main", 0, 80, pid=0), call("solve", 10, 44, pid=0), call("dot", 20, 7, pid=0), call("dot", 41, 2, pid=0),
    call("save", 90, 10, pid=0),
    call("main", 0, 100, pid=1), call("MPI_Wait", 30, 70, pid=1), call("blip", 75, 0, pid=1),
    call("main", 0, 100, pid=2), call("MPI_Wait", 50, 50, pid=2),
]


@pytest.fixture
def run(tmp_path):
    return saved(tmp_path, document(CALLS), "run.json")


def names_at(frame, microseconds):
    """By row; None is idle."""
    cell = (microseconds * US - frame["from_ns"]) // frame["cell_ns"]
    return [[*frame["names"], None][row["cells"][cell]] for row in frame["rows"]]


def text_rows(*arguments):
    return [line.split() for line in ranksight("frame", *arguments).stdout.splitlines()]


def pixel_rows(path):
    data = path.read_bytes()
    width, height, depth, colour = struct.unpack(">IIBB", data[16:26])
    assert (data[:8], depth, colour) == (b"\x89PNG\r\n\x1a\n", 8, 2)
    at, packed = 8, b""
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8: at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    plain, stride = zlib.decompress(packed), 3 * width + 1
    assert plain[::stride] == bytes(height)  # no line is filtered
    return [list(struct.iter_unpack("BBB", plain[row * stride + 1: (row + 1) * stride])) for row in range(height)]


def occurrences(*arguments):
    found = ask("find", *arguments)["occurrences"]
    return [(one["name"], one["rank"], one["begin_ns"] / US, one["end_ns"] / US) for one in found]


def windows_in(path):
    return list(struct.iter_unpack(">dd", path.read_bytes()))


def test_text_frame_shows_the_function_with_most_time(run):
    rows = text_rows(run, "--width", 10)
    letters = {row[2]: row[0] for row in rows if len(row) == 3 and row[1].endswith("%")}
    assert letters == {"MPI_Wait": "a", "main": "b", "solve": "c", "dot": "d", "save": "e", "(idle)": "."}
    assert rows[2:5] == [["0", "bcdccbbb.e"], ["1", "bbbaaaaaaa"], ["2", "bbbbbaaaaa"]]
    assert ["b", "40.0%", "main"] in rows


def test_text_frame_fits_the_terminal(run):
    lines = ranksight("frame", run, env={"COLUMNS": "60"}).stdout.splitlines()
    assert max(map(len, lines)) == 60 and not any("\x1b" in line for line in lines)


@pytest.mark.parametrize("width", [1, 7, 100, 2000])
def test_json_grid_covers_the_window(width, run):
    frame = ask("frame", run, "--width", width, "--from", "13us", "--until", "77us")
    [cells] = {len(row["cells"]) for row in frame["rows"]}
    assert width <= cells <= 2 * width + 2
    assert frame["from_ns"] <= 13 * US and frame["from_ns"] + cells * frame["cell_ns"] >= 77 * US


def test_depth_and_ranks(run):
    assert names_at(ask("frame", run), 23) == ["dot", "main", "main"]
    assert names_at(ask("frame", run, "--depth", 2), 23) == ["solve", "main", "main"]
    assert names_at(ask("frame", run, "--depth", 1), 85) == [None, "main", "main"]
    assert [row["first_lane"] for row in ask("frame", run, "--ranks", "0,2")["rows"]] == [0, 2]


def test_a_row_sums_up_all_of_its_lanes(run):
    frame = ask("frame", run, "--height", 1)
    assert [(row["first_lane"], row["last_lane"]) for row in frame["rows"]] == [(0, 2)]
    assert [names_at(frame, time) for time in (23, 65)] == [["main"], ["MPI_Wait"]]


def test_a_call_of_no_length_marks_its_cell(run):
    frame = ask("frame", run, "--width", 20, "--mark", "blip")
    cell = (75 * US - frame["from_ns"]) // frame["cell_ns"]
    assert [row["marked"] for row in frame["rows"]] == [[], [cell], []] and "blip" not in frame["names"]
    assert ["0-2", "bbbaaaa!aa"] in text_rows(run, "--width", 10, "--height", 1, "--mark", "blip")


def test_an_unknown_name_is_a_warning_with_suggestions(run):
    for command, option in [("frame", "--mark"), ("find", "--name")]:
        answer = ask(command, run, option, "mpi_wait")
        assert warnings(answer) == {"no_such_function": 1} and "MPI_Wait" in answer["warnings"][0]["text"]


def test_png_has_a_band_of_colours_for_each_row(run, tmp_path):
    def longest_stretches(*options):
        """For each band of like lines: the colours that fill a twentieth of it, from the left."""
        assert ranksight("frame", run, "--png", tmp_path / "run.png", *options).stdout == ""
        lines = [[colour for colour, same in groupby(row) if len(list(same)) > len(row) / 20]
                 for row in pixel_rows(tmp_path / "run.png")]
        bands = ([colour for colour in line if colour != WHITE] for line in lines)
        return [band for band, _ in groupby(bands) if len(band) > 1]

    first, second, third = longest_stretches()
    main, wait = second
    assert third == [main, wait] and first[0] == main and wait not in first
    assert longest_stretches("--height", 1) == [[main, wait]]
    assert not any(MAGENTA in row for row in pixel_rows(tmp_path / "run.png"))
    ranksight("frame", run, "--png", tmp_path / "run.png", "--mark", "blip")
    assert sum(MAGENTA in row for row in pixel_rows(tmp_path / "run.png")) > 40
    assert "is an input" in ranksight("frame", run, "--png", run, status=2).stderr


def test_a_speck_is_not_said_to_have_no_share(tmp_path):
    run = saved(tmp_path, document([call("main", 0, 10_000), call("speck", 50, 1)]))
    assert ["b", "<0.1%", "speck"] in text_rows(run, "--width", 10_000)


def test_a_frame_that_cannot_fit_is_refused(tmp_path):
    run = saved(tmp_path, document([call("main", 0, 10**6, pid=rank) for rank in range(100)]))
    errors = ranksight("frame", run, "--width", 100_000, "--memory", "32M", "--format", "json", status=2).stderr
    assert "does not fit" in errors and "--memory" in errors


def test_find_lists_by_time_and_clips_to_the_window(run):
    assert occurrences(run, "--name", "dot") == [("dot", 0, 20, 27), ("dot", 0, 41, 43)]
    assert occurrences(run, "--name", "blip") == [("blip", 1, 75, 75)]
    assert occurrences(run, "--name", "MPI_Wait", "--from", "40us", "--until", "60us") == [("MPI_Wait", 2, 50, 60)]
    assert occurrences(run, "--name", "main", "--ranks", "1") == [("main", 1, 0, 100)]
    top = ask("find", run, "--name", "main", "--top", 1)
    assert (top["count"], len(top["occurrences"])) == (3, 1)
    assert "The longest is on rank 0, from 0.000020000s until" in ranksight("find", run, "--name", "dot").stdout


def test_a_name_is_exact_unless_it_is_a_pattern(run):
    assert occurrences(run, "--name", "ve") == occurrences(run, "--name", "d.t") == []
    assert occurrences(run, "--name", "ve$", "--regex") == [("solve", 0, 10, 54), ("save", 0, 90, 100)]
    assert "(" in ranksight("find", run, "--name", "(", "--regex", status=2).stderr


def test_in_a_sampled_trace_an_occurrence_is_an_unbroken_stretch(tmp_path):
    found = occurrences(write_legacy(tmp_path), "--name", "main")
    assert found == [("main", 0, 0, 6), ("main", 1, 1, 9), ("main", 0, 7, 8)]


@pytest.mark.parametrize(
    "time, stacks",
    [
        ("20us", [["main", "solve", "dot"], ["main"], ["main"]]),
        ("27us", [["main", "solve"], ["main"], ["main"]]),
        ("0.00008", [[], ["main", "MPI_Wait"], ["main", "MPI_Wait"]]),
    ],
)
def test_stack(time, stacks, run):
    assert [lane["stack"] for lane in ask("stack", run, "--at", time)["lanes"]] == stacks


def test_stack_groups_alike_lanes_and_warns_outside_the_run(run):
    assert "Ranks 1-2" in ranksight("stack", run, "--at", "80us").stdout
    assert warnings(ask("stack", run, "--at", "80")) == {"outside_run": 1}


def test_windows_scroll_and_zoom(tmp_path):
    log = saved(tmp_path, slog2([([state(1, 1, 9, 20)], [])], window=(0, 16)), "log.slog2")
    listing = ranksight("windows", log, "--out-dir", tmp_path / "new").stdout.splitlines()
    assert listing[:3] == ["# TimeWindow = TimeBBox(0.0,16.0) @ dmax = 0", "****  Foreward  ****", "TimeBBox(4.0,12.0)"]
    files = {path.name: windows_in(path) for path in (tmp_path / "new").iterdir()}
    zoom = files.pop("log_zoom.dat")
    assert files == {f"log_{name}.dat": [(4, 12)] for name in ("fscroll", "bscroll", "altzoom")}
    assert [end - begin for begin, end in zoom] == [16 / 2 ** (20 - abs(step - 20)) for step in range(41)]


def test_windows_of_a_longer_run_abut(tmp_path):
    run = saved(tmp_path, document([call("a", n, 1) for n in range(17_000)]), "long.json")
    ranksight("windows", run, cwd=tmp_path)
    forward, backward = (windows_in(tmp_path / f"long_{way}scroll.dat") for way in "fb")
    assert len(forward) == len(backward) == 2 and forward[0] == backward[0]
    assert (backward[1][1], forward[1][0]) == forward[0] == pytest.approx((0.017 / 3, 0.034 / 3))


def test_windows_and_replay_end_on_a_run_of_no_length(tmp_path):
    run = saved(tmp_path, document([call("a", 5, 0)]))
    for command in ("windows", "replay"):
        assert [one["windows"] for one in ask(command, run, cwd=tmp_path)["workloads"]] == [1] * 4


def test_a_run_without_events_is_no_error(tmp_path):
    run = saved(tmp_path, document([]))
    assert "no drawables" in ranksight("windows", run, cwd=tmp_path).stdout and list(tmp_path.iterdir()) == [run]
    assert ask("replay", run)["workloads"] == ask("frame", run)["rows"] == ask("stack", run, "--at", 0)["lanes"] == []
    ranksight("frame", run, "--png", tmp_path / "empty.png")
    assert pixel_rows(tmp_path / "empty.png")


def test_replay_draws_the_windows_that_windows_writes(run, tmp_path):
    written = {one["name"]: one["windows"] for one in ask("windows", run, cwd=tmp_path)["workloads"]}
    workloads = ask("replay", run)["workloads"]
    assert {one["name"]: one["windows"] for one in workloads} == written
    assert all(0 < one["median_ns"] <= one["p99_ns"] <= one["max_ns"] for one in workloads)
    [one] = ask("replay", run, "--windows", tmp_path / "run_zoom.dat")["workloads"]
    assert (one["name"], one["windows"]) == ("run_zoom", 41)


@pytest.mark.parametrize(
    "data, cause",
    [(b"", "empty"), (bytes(20), "multiple of 16"), (struct.pack(">4d", 0, 1, 2, float("nan")), "window 2")],
)
def test_replay_refuses_what_is_no_file_of_windows(data, cause, run, tmp_path):
    assert cause in ranksight("replay", run, "--windows", saved(tmp_path, data, "bad.dat"), status=1).stderr
