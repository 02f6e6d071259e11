"""WRFDA's tracing module, driven by scripts of events on clocks that only the script moves."""

import csv
import json
import random
import re
from collections import defaultdict

import pytest
from building import call, compiled, mpis, needs_mpi, static
from support import ROOT

pytestmark = needs_mpi

SAMPLES = ROOT.parent / "shared" / "formats" / "wrfda" / "scripted"
FIELDS = ("calls", "local_ms", "overall_ms", "local_cpu_ms", "overall_cpu_ms", "max_heap_kb")


def traced(folder, script):
    """The CSV's rows by table and name. `script` has a line, or a part between semicolons, for each event."""
    mpi = mpis()[0]
    gauges = compiled("c++", "-std=c++20", f"-I{ROOT}/src", "-c", "scripted_gauges.cpp")
    program = compiled(mpi.tool("mpif90"), "da_control.f90", ROOT / "src/probe/fortran/da_tracing.f90", "scripted.f90",
                       gauges, *static("ranksight-mpi"))
    (folder / "events.txt").write_text(script.replace("; ", "\n") + "\n")
    call(*mpi.launch(re.match(r"ranks (\d+)", script)[1]), program, cwd=folder)
    rows = [row for row in csv.reader((folder / "trace" / "0.csv").open()) if len(row) > 2]
    return {(table, name): list(map(float, numbers)) for table, name, *numbers in rows}


def figures_by_brute_force(script):
    """Per routine, a value for each rank: every stretch of work is booked to all that is on the stack."""
    events = [line.split() for line in script.splitlines()]
    ranks = int(events[0][1])
    figures = defaultdict(lambda: {field: [0] * ranks for field in FIELDS})
    for rank in range(ranks):
        stack, heap = [], 0
        for _, verb, *rest in (event for event in events if event[0] in ("all", str(rank))):
            if verb == "heap":
                heap = int(rest[0])
            elif verb == "work":
                for kind, names in (("local", stack[-1:]), ("overall", set(stack))):
                    for name in names:
                        figures[name][f"{kind}_ms"][rank] += int(rest[0])
                        figures[name][f"{kind}_cpu_ms"][rank] += int(rest[1])
            else:
                stack += rest[:1] if verb == "enter" else []
                own = figures[stack.pop() if verb == "exit" else stack[-1]]
                own["calls"][rank] += verb == "enter"
                own["max_heap_kb"][rank] = max(own["max_heap_kb"][rank], heap)
    return figures


def spread(values):
    return [min(values) / 1000, values.index(min(values)), max(values) / 1000, values.index(max(values))]


def expect_figures(rows, figures, has_memory=True):
    assert {name for _, name in rows} == figures.keys()
    for name, own in figures.items():
        ranks = len(own["calls"])
        for table in ("local", "overall"):
            wall, cpu, row = own[f"{table}_ms"], own[f"{table}_cpu_ms"], rows[table, name]
            assert row[0] == pytest.approx(sum(own["calls"]) / ranks, abs=0.051)
            assert [row[1], *row[3:8], *row[9:13]] == pytest.approx(
                [sum(wall) / ranks / 1000, *spread(wall), sum(cpu) / 1000, *spread(cpu)], abs=1e-6)
            assert row[13] == pytest.approx(sum(cpu) * ranks / sum(wall) if sum(wall) else 0, abs=0.0051)
            assert 0 <= row[2] <= 100 and 0 <= row[8] <= 100
        heap = own["max_heap_kb"]
        assert rows.get(("memory", name)) == ([max(heap), sum(heap), sum(heap) // ranks] if has_memory else None)


def random_script(seed):
    """With recursion, long names, routines of one rank alone, and days of run time."""
    rng = random.Random(seed)
    ranks = 1 + seed % 3 * 2
    lines = [f"ranks {ranks}", f"set trace_pe={rng.randrange(ranks)}", "all work 2147481148 0", "start"]
    for rank in range(ranks):
        stack = []
        for _ in range(300):
            name = rng.choice(["f", "g", "a_name_of_more_than_thirty_one_letters", f"only_{rank}"])
            if rng.random() < 0.5 and stack:
                lines.append(f"{rank} exit {stack.pop()}")
            else:
                stack.append(name)
                lines.append(f"{rank} enter {name}")
            wall = rng.choice([4, 40, 86_400_000])
            lines += [f"{rank} work {wall} {rng.choice([0, wall, 128 * wall])}", f"{rank} heap {rng.randrange(10**7)}"]
        lines += [f"{rank} exit {name}" for name in reversed(stack)]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(3))
def test_every_figure_is_that_of_a_brute_force_count(tmp_path, seed):
    expect_figures(traced(tmp_path, random_script(seed)), figures_by_brute_force(random_script(seed)))


@pytest.mark.parametrize("case", sorted(path.parent.name for path in SAMPLES.glob("*/right.json")))
def test_the_samples_get_their_right_values_and_the_old_modules_tree(tmp_path, case):
    script = (SAMPLES / case / "events.txt").read_text().strip()
    right = json.loads((SAMPLES / case / "right.json").read_text())
    expect_figures(traced(tmp_path, script), right, "trace_memory=F" not in script)
    if case in ("solver_1", "solver_4", "depth_1", "heap_in_child", "no_memory"):
        trees = [re.search("<pre>\n(.*?)</pre>", (folder / "0.html").read_text(), re.DOTALL)[1]
                 for folder in (tmp_path / "trace", SAMPLES / case)]
        assert [line.replace('"', "") for line in trees[0].splitlines()] == list(map(str.rstrip, trees[1].splitlines()))


def test_shares_are_of_all_ranks_and_of_the_longest(tmp_path):
    rows = traced(tmp_path, "ranks 2; start; all enter main; all work 1000 1000; 1 work 3000 1000; all exit main")
    assert (rows["local", "main"][2], rows["local", "main"][8]) == (62.5, 100)


def test_there_is_no_limit_on_names(tmp_path):
    calls = "; ".join(f"all enter r{number}; all exit r{number}" for number in range(1000))
    assert len(traced(tmp_path, f"ranks 1; start; {calls}")) == 3000


def test_a_missing_exit_is_repaired_and_told_of(tmp_path):
    rows = traced(tmp_path, "ranks 1; start; all enter main; all enter a; all work 1000 0; all enter b; "
                            "all work 2000 0; all exit a; all work 4000 0; all exit main")
    assert (rows["local", "a"][1], rows["overall", "main"][1]) == (1, 7)
    assert "`b` had no exit" in (tmp_path / "trace" / "0.html").read_text()


def test_one_whole_page_has_the_tree_of_trace_pe_and_the_tables(tmp_path):
    traced(tmp_path, "ranks 2; set trace_pe=1 trace_memory=F; start; 1 enter <i>; 1 exit <i>")
    page = (tmp_path / "trace" / "0.html").read_text()
    assert "&gt; <a" in page and "<i>" not in page and page.endswith("</html>\n")
    assert set(re.findall('href="#(.*?)"', page)) == set(re.findall('id="(.*?)"', page)) == {"tree", "local", "overall"}
    assert "Timing itself took 0.000000 s" in page


def test_text_mode_has_the_tree_its_limits_and_the_tables(tmp_path):
    rows = traced(tmp_path, "ranks 2; set use_html=F trace_all_pes=T trace_repeat_head=1 trace_max_depth=1; start; "
                            "all heap 5; all enter main; all tell main; all tell main; all enter a; all enter b; "
                            "all exit b; all heap 2; all exit a; all enter a; all exit a; all exit main")
    tree = ["Trace Output", "", "> main          5", "  > a          5", "  < a          2, SMALLER          -3",
            "    Called enough, going quiet", "< main          2, SMALLER          -3", "  Called enough, going quiet"]
    assert (tmp_path / "trace" / "1.txt").read_text().splitlines() == tree and rows["local", "a"][0] == 2
    assert "Overall time" in (tmp_path / "trace" / "0.txt").read_text()
    traced(tmp_path, "ranks 1; set use_html=F; start; all enter main; all tell main; all tell main; all exit main")
    assert (tmp_path / "trace" / "0.txt").read_text().count("  | main          0\n    one\n    two\n    three\n") == 1
