"""The terminal, the written pages and the viewer have the same colours, heat map and style."""

import base64
import re
import shlex

import pytest
from building import call, compiled, mpis, needs_mpi, shared
from support import EXAMPLES, ask, in_browser, on_a_terminal, ranksight
from viewing import served

ALLREDUCE = EXAMPLES / "eztrace_allreduce"
RANKS = 12


@pytest.fixture
def ring(tmp_path):
    """Each rank sends to the next. Rank 0 sends 10 bytes, rank 1 a hundred times that, and the rest 100,000."""
    folder = tmp_path / "ring"
    folder.mkdir()
    for rank in range(RANKS):
        magic = f"(U) GASNET_TRACE_MAGIC: I am thread {rank} of {RANKS}, on node {rank} of {RANKS}, in job <UPC:j>"
        put = f"[a.c:5] (P) PUT: sz = {10 * 100 ** min(rank, 2)},  node = {(rank + 1) % RANKS}"
        (folder / f"trace-{rank}").write_text(f"{rank} 0.000100s> {magic}\n{rank} 0.000200s> {put}\n")
    return folder


@pytest.fixture
def timers_page(tmp_path):
    program = compiled("c++", "scopes.cpp", *shared("ranksight"))
    call(program, "measure", "report", env={"RANKSIGHT_OUTPUT": str(tmp_path / "timers")})
    return next((tmp_path / "timers").glob("*.html"))


def report_page(folder, run):
    ranksight("report", run, "--html", folder / "report.html")
    return (folder / "report.html").read_text()


def test_the_viewers_matrix_has_the_ramp_and_the_legend_of_the_page(ring, tmp_path):
    page = report_page(tmp_path, ring)
    with served(ring) as client:
        matrix = client.get("matrix")
    ramp = base64.b64decode(re.search('<script class="attached".*?>(.*?)<', page)[1])
    assert [f"#{ramp[at:at + 3].hex()}" for at in range(0, 3 * 256, 3)] == matrix["ramp"]
    assert re.findall(">([^<>]+)</text>", re.search('<div class="scale">.*?</div>', page)[0]) == matrix["legend"]
    first, second, third = (matrix["shades"][rank * RANKS + rank + 1] for rank in range(3))
    assert (first, third, matrix["shades"][0]) == (0, 255, -1) and second in (127, 128)


def test_the_terminals_heat_map_has_the_same_scale_and_on_a_terminal_the_ramp(ring):
    text = ranksight("matrix", ring, env={"LC_ALL": "C"}).stdout
    assert re.findall(r"(?m)^ ?[012]  (?:\. )+(\S\S)", text) == ["--", "++", "##"] and "-- 100 B  ++ 1000 B" in text
    legend = on_a_terminal("matrix", ring).decode().splitlines()[-1]
    assert re.findall(r"48;5;(\d+)m", legend) == ["149", "36", "24", "54"]  # light green to dark violet


def test_the_viewer_is_given_the_colours_of_the_pages_timeline(tmp_path):
    legend = re.search('id="timeline".*?</ul>', report_page(tmp_path, ALLREDUCE), re.DOTALL)[0]
    with served(ALLREDUCE) as client:
        viewer = client.send(f"/?{client.url.query}")[1].decode()
    for category in ("compute", "communication"):
        assert re.search(f"--colours-{category}: (#\\w+)", viewer)[1] in re.findall('fill="(.*?)"', legend)


def test_the_timers_page_has_the_shell_of_the_reports(timers_page, tmp_path):
    def shell(page):
        return re.sub("<title>.*</title>", "", page[:page.index("<body>")])

    assert shell(timers_page.read_text()) == shell(report_page(tmp_path, ALLREDUCE))


def test_in_a_browser_the_timers_tables_sort_and_keep_their_totals(timers_page):
    first, last = in_browser(timers_page, """
        const table = document.querySelector("#local table");
        table.tHead.querySelectorAll("button")[1].click();
        return [table.rows[1], table.rows[table.rows.length - 1]].map((row) => row.cells[0].textContent);""")
    assert (first, last) == ("recurse", "The whole run")


def test_the_timers_page_names_its_program_and_has_a_call_tree(timers_page):
    title, paths = in_browser(timers_page, """
        return [document.querySelector("header").textContent, document.querySelector("#tree").textContent];""")
    assert "program" in title and re.search(r"\d{4}-\d\d-\d\d", title) and paths.count("recurse") == 4


@needs_mpi
def test_the_command_of_a_finding_from_timers_alone_works(tmp_path):
    program = compiled(mpis()[0].tool("mpicc"), EXAMPLES / "timers" / "solver.c", *shared("ranksight-mpi"))
    call(*mpis()[0].launch(3), program, env={"RANKSIGHT_OUTPUT": str(tmp_path)})
    (finding, *_) = ask("report", tmp_path)["findings"]
    assert ranksight(*shlex.split(finding["command"])[1:]).stdout
