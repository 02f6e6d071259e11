"""gasnet_trace and upc_trace."""

import gzip
import re

import pytest
from support import EXAMPLES, FIXTURES, run

DATA = FIXTURES / "gasnet"
STENCIL = EXAMPLES / "gasnet_stencil"


def gasnet_trace(*arguments, **options):
    return run("gasnet_trace", *arguments, **options)


def rows(done):
    """The lines of all tables, with single blanks."""
    tables = re.findall(r"=====+ +\t\n(.*?)(?:\n\n|\Z)", done.stdout, re.S)
    return [" ".join(line.split()) for table in tables for line in table.splitlines() if line != "NONE"]


def once(value):
    return f"{value} {value} {value} {value} 1"


def magic(thread, threads=1, node=0, nodes=1, job="UPC:j"):
    text = f"I am thread {thread} of {threads}, on node {node} of {nodes}, in job <{job}>"
    return f"{node}({thread}) 0.000001s> (U) GASNET_TRACE_MAGIC: {text}\n"


def put(size, site="[a.c:5] ", tail=",  node = 1"):
    return f"0(0) 0.001000s> {site}(P) PUT: sz = {size:6}{tail}\n"


def wait(microseconds):
    return f"0(0) 99.000000s> [a.c:9] (B) BARRIER_WAIT: waittime = {microseconds}us\n"


def summarise(text, *flags):
    return gasnet_trace(*flags, "-", stdin=text.encode())


PUT_8 = f"a.c 5 GLOBAL {once('8 B')}"
WAIT_10 = f"a.c 9 WAIT {once('10.0 us')}"
DEFECTS = {
    "d01_no_magic": [PUT_8],
    "-p d02_ex_peer": [f"a.c 5 GLOBAL@1 {once('8 B')}", f"a.c 5 GLOBAL@2 {once('16 B')}"],
    "d03_single_phase": [f"a.c 9 SINGLE {once('500.0 us')}"],
    "d04_concatenated": ["a.c 9 WAIT 10.0 us 100.0 us 55.0 us 220.0 us 2"],
    "d05_unknown_thread": [WAIT_10],
    "d06_region": ["a.c 5 GLOBAL 8 B 64 B 36 B 72 B 2"],
    "d07_zero_min": ["a.c 5 LOCAL 0 B 8 B 4 B 8 B 2"],
    "-p d08_columns": [
        f"a.c 123456 GLOBAL@1234 {once('8 B')}",
        f"north/solver/update.c 7 GLOBAL@1 {once('8 B')}",
        f"south/solver/update.c 7 GLOBAL@1 {once('16 B')}",
    ],
    "-filter WAITNOTIFY d09_filter": [WAIT_10],
    "-report PUTBARRIER d10_report_list": [PUT_8, WAIT_10],
    "-t d11_thread_range": ["a.c 9 WAIT 10.0 us 10.0 us 10.0 us 40.0 us", f"Thread 8..11 {once('10.0 us')}"],
    "d12_missing_node": [PUT_8],
    "d13_gap-%": ["a.c 5 GLOBAL 8 B 16 B 12 B 24 B 2"],
    "d14_cut_line": [f"a.c 5 GLOBAL {once('4.00 K')}"],
    "d15_mem_date": [f"a.c 3 {once('300 B')}"],
    "d16_mem_star": [f"a.c 3 {once('100 B')}", f"b.c 4 {once('200 B')}"],
    "d17_mem_paths": [f"app/gasnet_glue.c 4 {once('200 B')}", f"my app/a.c 3 {once('100 B')}"],
    "d18_ties": [PUT_8, f"a.c 5 LOCAL {once('8 B')}"],
    "d19_ti_remote": [f"remote.ti 5 LOCAL {once('80 B')}", "contig copy"],
}


@pytest.mark.parametrize("arguments", DEFECTS)
def test_right_where_the_script_is_wrong(arguments):
    assert rows(gasnet_trace(*arguments.split(), cwd=DATA)) == DEFECTS[arguments]


@pytest.mark.parametrize(
    "arguments, text",
    [
        ("d12_missing_node", "1 out of 2 nodes"),
        ("d13_gap-%", "2 out of 3 nodes"),
        ("d14_cut_line", "cut short; all before the cut is kept (d14_cut_line:3)"),
        ("d09_filter d18_ties", "1 thread found more than once"),
    ],
)
def test_warnings(arguments, text):
    assert text in gasnet_trace(*arguments.split(), cwd=DATA).stderr


@pytest.mark.parametrize(
    "expected, arguments",
    [
        ("stencil_all_flags.txt", ["-t", "-p", "-f", "-i", STENCIL / "trace-%"]),
        ("stencil_mixed.txt", [STENCIL / "trace-%", STENCIL / "mem-%"]),
        ("titanium_by_thread.txt", ["-t", DATA / "titanium-%"]),
    ],
)
def test_same_bytes_as_the_script(expected, arguments):
    done = gasnet_trace("-filter", "SINGLE", *arguments)
    assert (done.stdout, done.stderr) == ((DATA / expected).read_text(), "")


def prefixed(prefix):
    return lambda text: re.sub(r"(?m)^(?=.)", prefix, text)


VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "title": lambda text: "Run 7, second try\n\n" + text,
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "trailing blanks": lambda text: text.replace("\n", " \t\n"),
    "no last newline": lambda text: text.rstrip("\n"),
    "tabs": lambda text: re.sub(r"(?m)^\s*\d.*", lambda line: re.sub(" +", "\t", line[0]), text),
    "lower case": lambda text: re.sub(r"\(\w\) \w+", lambda name: name[0].lower(), text),
    "indented": prefixed("  "),
    "srun": prefixed(" 0: "),
    "mpich": prefixed("[0] "),
    "open mpi": prefixed("[1,0]<stdout>:"),
    "host": prefixed("node-7: "),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_users_save_it(variant, tmp_path):
    for path in STENCIL.glob("*-?"):
        (tmp_path / path.name).write_bytes(VARIANTS[variant](path.read_text()).encode())
    done = gasnet_trace("-t", "-p", "-i", tmp_path)
    assert (done.stdout, done.stderr) == (gasnet_trace("-t", "-p", "-i", STENCIL).stdout, "")


def test_everything_in_one_gzipped_pipe():
    joined = gzip.compress(b"".join(path.read_bytes() for path in sorted(STENCIL.glob("*-?"))))
    assert gasnet_trace("-t", "-i", "-", stdin=joined).stdout == gasnet_trace("-t", "-i", STENCIL).stdout


@pytest.mark.parametrize(
    "spelling",
    ["--THREAD -sort TOTAL", "-th -s total", "--sort=TOTAL -T", "-t -p -nopeer -full --no-f -so MIN -so TOTAL,SRC"],
)
def test_spellings_of_flags(spelling):
    wanted = gasnet_trace("-t", "-sort", "TOTAL", "--", STENCIL).stdout
    assert gasnet_trace(STENCIL, *spelling.split()).stdout == wanted != gasnet_trace("-t", STENCIL).stdout


@pytest.mark.parametrize("flags", ["-x", "-no", "-t=1", "-sort SIZE", "-report PUTS", "-filter ALL", "-o"])
def test_a_wrong_flag_is_refused_before_reading(flags):
    assert flags.split("=")[0] in gasnet_trace("missing", *flags.split(), status=2).stderr


def test_help_and_names():
    unset = {"TOOL_PREFIX": "", "VERSION": ""}
    assert "Usage:  gasnet_trace" in gasnet_trace("-?", env=unset).stdout
    assert "Usage:  upc_trace" in run("upc_trace", "-h2mhelp", env=unset).stdout
    assert re.match(r"Ti .*v9\.1", gasnet_trace("-h", env={"TOOL_PREFIX": "ti", "VERSION": "9.1"}).stdout)
    assert run("upc_trace", "-h2mversion=2.5", env=unset).stdout == "upc_trace 2.5\n"
    assert "no trace file" in gasnet_trace(status=2).stderr


def test_debug_lists_threads():
    assert "Node 2 has threads: 8[2(80)] 9[2(90)]" in gasnet_trace("-d", DATA / "d11_thread_range").stderr


def test_output_file(tmp_path):
    trace = tmp_path / "trace"
    trace.write_text(put(8))
    assert gasnet_trace("-o", tmp_path / "out", trace).stdout == ""
    assert (tmp_path / "out").read_text() == gasnet_trace(trace).stdout
    assert "is an input" in gasnet_trace("-o", "./trace", trace, cwd=tmp_path, status=1).stderr
    assert trace.read_text() == put(8)
    assert "cannot write" in gasnet_trace("-o", tmp_path / "no" / "out", trace, status=1).stderr


@pytest.mark.parametrize("content, cause", [("", "empty"), ("3> 2 is true\n", "not a recognised trace")])
def test_no_trace(content, cause):
    assert cause in gasnet_trace("-", stdin=content.encode(), status=1).stderr


def test_fractional_calls():
    text = "".join(magic(node, 3, node, 3) for node in range(3)) + wait("10.000")
    assert rows(summarise(text)) == ["a.c 9 WAIT 10.0 us 10.0 us 10.0 us 10.0 us 0.3333"]


def test_large_units_and_counts():
    text = put(3 << 40) + put(1 << 20) + wait("1500000.000") + wait("90000000.000") + put(1, "[b.c:1] ") * 1_000_001
    assert rows(summarise(text)) == [
        "a.c 5 GLOBAL 1.00 M 3.00 T 1.50 T 3.00 T 2",
        "b.c 1 GLOBAL 1 B 1 B 1 B 976.56 K 1000001",
        "a.c 9 WAIT 1.5 s 1.5min 45.8 s 1.5min 2",
    ]


def test_events_without_a_location():
    text = put(8, "") + magic(0) + put(16, "")
    unknown = f"UNKNOWN 0 GLOBAL {once('16 B')}"
    assert rows(summarise(text)) == [unknown]
    assert rows(summarise(text, "-i")) == [unknown, f"_STARTUP 0 GLOBAL {once('8 B')}"]
    assert "--internal" in summarise(put(8, "")).stderr
    assert summarise(put(8, ""), "-i").stderr == ""


def test_torn_lines_count_by_their_first_number():
    done = summarise(magic(0) + put(8, tail=",  no0(0) 0.2s> (S) X") + "0(0) 0.101] (P) PUT_NB: sz = 512,  node = 1\n")
    assert rows(done) == [f"UNKNOWN 0 GLOBAL {once('512 B')}", PUT_8]
    assert re.search("2 torn lines .*input:2", done.stderr)


def test_a_whole_last_line_needs_no_newline():
    done = summarise(put(8).rstrip())
    assert (rows(done), done.stderr) == ([PUT_8], "")


def test_a_clients_own_words_are_no_transfer():
    done = summarise(put(8) + "0(0) 0.002000s> [a.c:6] (H) Getting block: 5\n")
    assert (rows(done), done.stderr) == ([PUT_8], "")


def test_any_magic_line_ends_start_up_in_a_shared_file():
    assert rows(summarise(magic(1, 2, 1, 2) + put(8, ""))) == [f"UNKNOWN 0 GLOBAL {once('8 B')}"]


def test_paths_stay_text():
    assert rows(summarise(put(8, "[\x1b[2Ja.c:5] "))) == ["\\x1b[2J" + PUT_8]
