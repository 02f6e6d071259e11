"""The page of `ranksight report --html`."""

import base64
import json
import re
from html.parser import HTMLParser

import pytest
from support import EXAMPLES, ask, in_browser, ranksight

STENCIL = EXAMPLES / "gasnet_stencil"
ALLREDUCE = EXAMPLES / "eztrace_allreduce"
HOSTILE = '</script></td><img src=x onerror="document.title=1">&amp;<!--'


class Parsed(HTMLParser):
    """A page's elements as (tag, attributes), and the texts of each section."""

    def __init__(self, text):
        super().__init__()
        self.elements, self.sections, self.current = [], {}, []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        if tag == "section":
            self.current = self.sections[dict(attributes)["id"]] = []

    def handle_endtag(self, tag):
        if tag == "section":
            self.current = []

    def handle_data(self, data):
        self.current.append(data)

    def text(self, section):
        return "".join(self.sections[section])

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]


@pytest.fixture
def page(tmp_path):
    return tmp_path / "report.html"


def written(page, *arguments, **options):
    ranksight("report", *arguments, "--html", page, **options)
    return Parsed(page.read_text())


def lockstep(folder, ranks, steps, slow=None, name=lambda rank: "compute"):
    """A Chrome trace of work and barriers, in which rank `slow` works twice as long."""
    length = 110 if slow is None else 210
    events = []
    for rank in range(ranks):
        work = 200 if rank == slow else 100
        for begin in range(0, steps * length, length):
            events += [{"ph": "X", "name": label, "pid": rank + 1, "tid": 1, "ts": begin + start, "dur": duration}
                       for label, start, duration in ((name(rank), 0, work), ("MPI_Barrier", work, length - work))]
    (folder / "trace.json").write_text(json.dumps(events))
    return folder / "trace.json"


def test_the_page_says_what_the_answer_says(page):
    parsed, answer = written(page, ALLREDUCE), ask("report", ALLREDUCE)
    assert {"verdict", "efficiency", "timeline", "waits", "functions"} <= parsed.sections.keys()
    assert answer["findings"][0]["text"].split(":")[0].replace("`", "") in parsed.text("verdict")
    for value in answer["efficiency"].values():
        assert f"{value:.1%}" in parsed.sections["efficiency"]
    keys = {float(cell["data-key"]) for cell in parsed.all("td") if "data-key" in cell}
    for row in answer["profile"]["rows"]:
        assert row["name"] in parsed.sections["functions"]
        assert {row["exclusive_ns"], row["exclusive"]["min_ns"], row["exclusive"]["max_ns"]} <= keys


def test_the_answer_and_the_page_do_not_depend_on_each_other_or_on_jobs(page):
    assert ranksight("report", STENCIL, "--html", page, "--jobs", 1).stdout == ranksight("report", STENCIL).stdout
    first = page.read_bytes()
    ranksight("report", STENCIL, "--html", page, "--jobs", 3, "--format", "json")
    assert page.read_bytes() == first


def test_nothing_is_loaded_from_elsewhere(page):
    parsed = written(page, STENCIL)
    assert {"sites", "traffic"} <= parsed.sections.keys()
    assert any(meta.get("content", "").startswith("default-src 'none'") for meta in parsed.all("meta"))
    for _, attributes in parsed.elements:
        assert attributes.get("href", "#verdict")[1:] in parsed.sections
        if "src" in attributes:
            picture = base64.b64decode(attributes["src"].removeprefix("data:image/png;base64,"), validate=True)
            assert picture.startswith(b"\x89PNG") and picture.endswith(b"IEND\xaeB`\x82")
    assert not re.search(r"url\(|@import|https?:", page.read_text())


def test_a_healthy_run(page, tmp_path):
    verdict = written(page, lockstep(tmp_path, 4, 10)).text("verdict")
    assert "useful 91%" in verdict and "Nothing stands out." in verdict


def test_many_ranks_are_grouped_and_the_culprit_gets_a_close_up(page, tmp_path):
    parsed = written(page, lockstep(tmp_path, 256, 12, slow=101))
    assert "Rank 101" in parsed.text("verdict")
    assert "101" in parsed.sections["waits"]
    assert "101" in parsed.sections["verdict"] and "0-1" in parsed.sections["timeline"]
    pictures = [base64.b64decode(image["src"].split(",")[1]) for image in parsed.all("img")]
    heights = [int.from_bytes(picture[20:24], "big") for picture in pictures]
    assert heights[0] < 32 and heights[1] == 128


def test_size_is_bounded_with_4096_ranks_and_as_many_long_names(page, tmp_path):
    parsed = written(page, lockstep(tmp_path, 4096, 1, name=lambda rank: f"{rank}" + "<" * 600))
    assert "of 4,097 functions" in parsed.text("functions")
    assert page.stat().st_size < 2_000_000


def test_names_stay_text(page, tmp_path):
    plain = written(page, lockstep(tmp_path, 4, 10, slow=2, name=lambda rank: "x" * len(HOSTILE)))
    trace = lockstep(tmp_path, 4, 10, slow=2, name=lambda rank: HOSTILE).rename(tmp_path / "<b>.json")
    parsed = written(page, trace)
    assert [tag for tag, _ in parsed.elements] == [tag for tag, _ in plain.elements]
    assert HOSTILE in parsed.text("verdict") and HOSTILE in [name["title"] for name in parsed.all("abbr")]


@pytest.mark.parametrize("arguments", [[STENCIL / "mem-%"], [STENCIL, "--ranks", "99"], [STENCIL, "--from", "99s"]])
def test_with_nothing_to_judge_the_page_does_not_call_the_run_healthy(page, arguments):
    parsed = written(page, *arguments)
    assert "timeline" not in parsed.sections
    assert "finding healthy" not in [article["class"] for article in parsed.all("article")]


def test_no_other_file_is_lost(page, tmp_path):
    trace = lockstep(tmp_path, 2, 2)
    kept = trace.read_bytes()
    for arguments in (["--html", trace], ["--html", "-"], ["--html", page, "-o", f"{tmp_path}/./{page.name}"]):
        ranksight("report", trace, *arguments, status=2)
    assert trace.read_bytes() == kept
    done = ranksight("report", trace, "--html", tmp_path / "no" / "page.html", status=1)
    assert "cannot write" in done.stderr and "compute" in done.stdout


PROBE = """
const totals = () => Array.from(document.querySelectorAll(".beside tbody tr"), (row) => +row.cells[3].dataset.key);
const button = document.querySelectorAll("#traffic th button")[3];
const sorted = [1, 2].map(() => (button.click(), totals()));
const cells = document.querySelector(".cells"), box = cells.getBoundingClientRect();
const readouts = [0, 1, 2, 3].map((row) => [0, 1, 2, 3].map((column) => {
  const place = { clientX: box.left + box.width * (column + 0.5) / 4, clientY: box.top + box.height * (row + 0.5) / 4 };
  cells.dispatchEvent(new PointerEvent("pointermove", place));
  return document.querySelector("output").textContent;
}));
return { sorted, readouts };
"""


def test_in_a_browser_tables_sort_and_the_heat_map_reads_out(page, tmp_path):
    written(page, STENCIL)
    seen = in_browser(page, PROBE)
    sizes = {(flow["from"], flow["to"]): flow["bytes"] for flow in ask("matrix", STENCIL)["traffic"]}
    assert seen["sorted"] == [sorted(sizes.values(), reverse=True), sorted(sizes.values())]
    for row, readouts in enumerate(seen["readouts"]):
        for column, readout in enumerate(readouts):
            size = sizes.get((row, column))
            assert readout == f"From rank {row} to {column}: " + (f"{size:,} bytes" if size else "nothing")
