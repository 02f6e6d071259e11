"""`ranksight` on mpiGraph's output."""

import csv
import gzip
import io
import json
import statistics

import pytest
from fabrics import SEND, Fault, mpigraph_text, plain, saved, torus_fabric
from support import ask, in_browser, ranksight, warnings

CELLS = [cell for row in SEND for cell in row if cell]


def accused(*arguments):
    return sorted((one["kind"], sorted(one["hosts"])) for one in ask("report", *arguments)["findings"])


def test_figures_leave_out_the_diagonal(tmp_path):
    answer = ask("matrix", saved(tmp_path, plain()))
    assert answer["hosts"] == ["node1", "node2", "node3"] and not answer["warnings"]
    assert answer["send"].pop("values") == SEND
    assert answer["send"] == {"min": 120, "max": 320, "mean": 220,
                              "harmonic_mean": pytest.approx(statistics.harmonic_mean(CELLS))}
    assert answer["recv"]["values"][0] == [0, 210, 310]
    assert [row["host"] for row in answer["slowest_first"]] == ["node1", "node3", "node2"]


def each_line(change):
    return lambda text: "".join(map(change, text.splitlines(keepends=True)))


@pytest.mark.parametrize("saved_as", [
    lambda text: text.replace("\n", "\r\n"),
    lambda text: "\ufeffJob 4711 starts\n\n" + text + "Job done\n",
    lambda text: text.replace("\t", "  "),
    lambda text: text.replace("\n", "\n\n"),
    lambda text: text.replace("\nnode2:1 to", "\nwarning: 7 retries on port 1\nnode2:1 to"),
    each_line(lambda line: "[0] " + line),
    each_line(lambda line: " 0: " + line),
    each_line(lambda line: "[1,0]<stdout>:" + line),
    lambda text: each_line(lambda line: "[0] " + line)(text.replace("\t120.000", "\t12\n0.000", 1)),
])
def test_a_batch_jobs_output_reads_like_a_clean_one(tmp_path, saved_as):
    assert ask("matrix", saved(tmp_path, saved_as(plain()))) == ask("matrix", saved(tmp_path, plain(), "clean"))


def test_gzip_a_pipe_and_an_index_give_the_same(tmp_path):
    path = saved(tmp_path, torus_fabric(12, 2, 0.01, [Fault("slow_node", (3,), 0.5)], 1))
    ranksight("index", path, "-o", tmp_path / "test.rsight")
    for command in ("matrix", "info"):
        right = ask(command, path)
        assert ask(command, "-", stdin=gzip.compress(path.read_bytes())) == right
        assert ask(command, tmp_path / "test.rsight", "--jobs", 3) == right
    assert accused(tmp_path / "test.rsight") == [("slow_node", ["node4"])]


def test_ranks_of_one_host_are_merged_on_request(tmp_path):
    path = saved(tmp_path, plain(["a", "a", "b"]))
    assert ask("matrix", path)["hosts"] == ["a", "a", "b"]
    assert ask("matrix", path, "--by", "host")["send"]["values"] == [[0, 180], [315, 0]]
    assert ask("matrix", path, "--hosts", "a")["send"]["values"] == [[0, 120], [210, 0]]


def test_runs_are_averaged_by_host_unless_their_parameters_differ(tmp_path):
    first = saved(tmp_path, plain())
    turned = saved(tmp_path, plain(["node3", "node2", "node1"]), "turned")
    answer = ask("matrix", first, turned)
    assert answer["runs"] == 2 and answer["send"]["values"][0] == [0, 220, 220] and "other_hosts" in warnings(answer)
    assert "MsgSize 8" in ranksight("matrix", first, saved(tmp_path, plain(size="8"), "other"), status=1).stderr


def test_every_cut_says_what_is_missing_and_invents_no_value(tmp_path):
    text = plain()
    for size in range(text.index("Procs"), text.index("END") - 2, 7):
        path = saved(tmp_path, text[:size])
        if "node1:0 to\t0.000\t120.000\t130.000\t" not in text[:size]:
            assert ranksight("matrix", path, status=1).stderr
            continue
        answer = ask("matrix", path)
        assert "cut_file" in warnings(answer)
        rows = answer["send"]["values"] + answer["recv"]["values"]
        assert {cell for row in rows for cell in row} <= {0, None, *CELLS}


def test_csv_has_each_pair_once(tmp_path):
    rows = csv.DictReader(io.StringIO(ranksight("matrix", saved(tmp_path, plain()), "--format", "csv").stdout))
    assert [(float(row["send"]), float(row["recv"])) for row in rows] == list(zip(CELLS, CELLS))


@pytest.mark.parametrize("per_node", [1, 2])
@pytest.mark.parametrize("fault", [None, Fault("slow_node", (5,), 0.7), Fault("slow_sender", (0,), 0.7),
                                   Fault("slow_link", (2, 19), 0.6), Fault("slow_group", (8, 9, 10, 11), 0.7)])
def test_the_planted_fault_alone_is_found(tmp_path, fault, per_node):
    path = saved(tmp_path, torus_fabric(24, per_node, 0.02, [fault] if fault else [], 7))
    assert accused(path) == ([(fault.kind, sorted(f"node{node + 1}" for node in fault.nodes))] if fault else [])
    done = ranksight("report", path, "--fail-on-finding", status=3 if fault else 0)
    assert ("node[9-12]" in done.stdout) == bool(fault and fault.kind == "slow_group")


@pytest.mark.parametrize("alone, kinds", [(5900, []), (2000, ["slow_link"])])
def test_a_retest_tells_congestion_from_a_broken_link(tmp_path, alone, kinds):
    extras = "".join(f"{word}\t{one}\t{other}\t3000\t{speed}\n" for word, one, other, speed in [
        ("Control", "node1:0", "node2:1", 6000), ("Retest", "node3:2", "node9:8", alone),
        ("Retest", "node9:8", "node3:2", alone)])
    text = torus_fabric(16, 1, 0.01, [Fault("slow_link", (2, 8), 0.5)], 3).replace("Gathering", extras + "Gathering")
    assert [kind for kind, _ in accused(saved(tmp_path, text))] == kinds


def test_diff_names_the_host_that_lost_most_and_gates_on_the_mean(tmp_path):
    before = saved(tmp_path, torus_fabric(8, 1, 0, [], 1), "before")
    after = saved(tmp_path, torus_fabric(8, 1, 0, [Fault("slow_sender", (6,), 0.5)], 1), "after")
    worst = ask("diff", before, after)["hosts"][0]
    assert worst["host"] == "node7" and worst["send"]["after"] == pytest.approx(worst["send"]["before"] / 2)
    assert "less bandwidth" in ranksight("diff", before, after, "--fail-above", "5%", status=3).stderr
    ranksight("diff", after, before, "--fail-above", "5%")


@pytest.mark.parametrize("slow_node, words", [(2, "finds to be a slow node"), (5, "nothing wrong with its host")])
def test_a_slow_rank_is_matched_with_its_node(tmp_path, slow_node, words):
    for rank in range(4):
        work = 200 if rank == 2 else 100
        events = [{"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": 210 * step + start, "dur": length}
                  for step in range(10)
                  for name, start, length in (("work", 0, work), ("MPI_Barrier", work, 210 - work))]
        document = {"distributedInfo": {"rank": rank}, "host_name": f"node{rank + 1}.site", "traceEvents": events}
        saved(tmp_path, json.dumps(document), f"{rank}.json")
    ranksight("index", tmp_path, "-o", tmp_path / "run.rsight")
    test = saved(tmp_path, torus_fabric(8, 1, 0.01, [Fault("slow_node", (slow_node,), 0.5)], 1))
    for inputs in ([tmp_path], [tmp_path / "run.rsight", test]):
        slow_rank, node = ask("report", *inputs)["findings"]
        assert words in slow_rank["text"] and node["hosts"] == [f"node{slow_node + 1}"]


HOVER = """
const figure = document.querySelectorAll("figure.heat")[%d], cells = figure.querySelector(".cells");
const at = (x, y) => {
  const box = cells.getBoundingClientRect();
  return { clientX: box.left + x * box.width, clientY: box.top + y * box.height, cancelable: true };
};
const read = (x, y) => {
  cells.dispatchEvent(new PointerEvent("pointermove", at(x, y)));
  return figure.querySelector("output").textContent;
};
"""


def test_in_a_browser_a_cell_gives_its_hosts_and_its_measured_value(tmp_path):
    send = [[0 if row == column else 1000 + 10 * row + column + 0.125 for column in range(8)] for row in range(8)]
    hosts = ["<b>x</b>", *(f"cn-0{rank}" for rank in range(1, 8))]
    page = tmp_path / "page.html"
    ranksight("report", saved(tmp_path, mpigraph_text(hosts, send)), "--html", page, "--scale-max", 500)
    assert in_browser(page, HOVER % 0 + """
        const seen = [read(0.7, 0.3), read(0.2, 0.01), figure.querySelector(".magnifier").hidden];
        figure.querySelector("input").click();
        seen.push(read(0.95, 0.3));
        figure.querySelector("input").click();
        const scrolls = (ctrlKey) => cells.dispatchEvent(new WheelEvent("wheel", { ...at(0, 0), deltaY: -1, ctrlKey }));
        seen.push(...[false, true, true, true].map(scrolls));
        seen.push(read(0.9, 0.3));
        cells.dispatchEvent(new PointerEvent("pointerdown", at(0.9, 0.3)));
        cells.dispatchEvent(new PointerEvent("pointermove", { ...at(0.4, 0.3), buttons: 1 }));
        return [...seen, read(0.9, 0.3)];
    """) == ["From cn-02 to cn-05: 1,025.125 MiB/s", "From <b>x</b> to cn-01: 1,001.125 MiB/s", False,
             "From cn-02 to cn-01: 1,021.125 MiB/s", True, False, False, False, "From cn-01 to cn-03: 1,013.125 MiB/s",
             "From cn-01 to cn-05: 1,015.125 MiB/s"]


def test_in_a_browser_a_block_of_a_large_fabric_gives_its_slowest_pair(tmp_path):
    size = 1026
    send = [[0 if row == column else 9 for column in range(size)] for row in range(size)]
    send[1024][1] = 4.5
    page = tmp_path / "page.html"
    ranksight("report", saved(tmp_path, mpigraph_text([f"n{rank}" for rank in range(size)], send)), "--html", page)
    assert in_browser(page, HOVER % 1 + "return read(0.9999, 0);") == "To n1 from n1024: 4.500 MiB/s"


def test_in_a_browser_long_host_names_are_whole_in_lists_and_differ_in_labels(tmp_path):
    hosts = [f"ip-10-0-{rank}-17.hpc.example-university.edu" for rank in range(64)]
    send = [[0 if row == column else 300 if (row < 16) != (column < 16) else 1000 for column in range(64)]
            for row in range(64)]
    page = tmp_path / "page.html"
    ranksight("report", saved(tmp_path, mpigraph_text(hosts, send)), "--html", page)
    verdict, labels, before, after, readout = in_browser(page, HOVER % 0 + """
        const top = () => cells.getBoundingClientRect().top, before = top();
        read(0.5, 0.9);
        const after = top();
        for (const key of ["ArrowUp", "ArrowLeft"])
          cells.querySelector("canvas").dispatchEvent(new KeyboardEvent("keydown", { key }));
        const labels = [...figure.querySelectorAll(".left-axis text")].map((label) => label.textContent);
        return [document.querySelector("#verdict").textContent, labels, before, after,
                figure.querySelector("output").textContent];""")
    assert ",".join(hosts[:16]) in verdict and len(set(labels)) == len(labels) > 4 and before == after
    assert all(len(label) <= 12 for label in labels) and f"From {hosts[56]} to {hosts[31]}" in readout


def test_the_last_bar_says_when_it_holds_all_above_the_scale(tmp_path):
    page = tmp_path / "page.html"
    for flags, is_said in (([], False), (["--scale-max", 200], True)):
        ranksight("report", saved(tmp_path, plain()), "--html", page, *flags)
        assert ("to any more: 4" in page.read_text()) == is_said


def test_two_hosts_get_no_all_clear(tmp_path):
    report = ask("report", saved(tmp_path, plain(hosts=("node1", "node1", "node2"))))
    assert not report["findings"] and report["summary"] == "There are too few hosts here to judge."
