"""The stand-in for crunch_mpiGraph, on each kind of input that the script gets wrong."""

import struct

import pytest
from fabrics import SEND, mpigraph_text, plain, saved
from support import run


def crunched(path, *arguments, **options):
    done = run("crunch_mpiGraph", path, *arguments, **options)
    return path.with_name(path.name + "_html"), done


def greys(bitmap, size):
    """A grey for each cell, from the top."""
    content = bitmap.read_bytes()
    length, _, start, _, width = struct.unpack_from("<5I", content, 2)
    stride, factor = (3 * width + 3) // 4 * 4, width // size
    assert length == len(content) == start + width * stride
    return [[content[start + (width - 1 - row * factor) * stride + 3 * column * factor] for column in range(size)]
            for row in range(size)]


def scaled(table, white):
    return [[min(255, int(cell / white * 255)) if cell else 255 for cell in row] for row in table]


def test_the_folder_has_the_scripts_files_whatever_the_name(tmp_path):
    folder, done = crunched(saved(tmp_path, plain(), "a b;$(x).out"), "-html")
    assert sorted(path.name for path in folder.iterdir()) == [
        "index.html", "map.txt", "recv.bmp", "recv_hist.png", "send.bmp", "send_hist.png"]
    assert len(list(tmp_path.iterdir())) == 2 and not done.stderr
    assert greys(folder / "send.bmp", 3) == scaled(SEND, 320)
    assert greys(folder / "recv.bmp", 3) == scaled(zip(*SEND), 320)
    assert (folder / "send_hist.png").read_bytes().startswith(b"\x89PNG")
    assert all(figure in (folder / "index.html").read_text() for figure in (">120.000<", ">320.000<", ">220.000<"))


@pytest.mark.parametrize("hosts", ["cn-01 cn-02 cn-03", "compute-0-1 compute-0-2 compute-1-1", "r1n1 r1n2 node1-ib",
                                   "c.site b.site a.site", "node3 node1 node2"])
def test_hosts_keep_their_names_and_their_order(tmp_path, hosts):
    folder, _ = crunched(saved(tmp_path, plain(hosts.split())))
    assert (folder / "map.txt").read_text().split() == ["Rank", "Node", *" ".join(
        f"{rank} {host}" for rank, host in enumerate(hosts.split())).split()]
    assert greys(folder / "send.bmp", 3) == scaled(SEND, 320)


def test_ranks_of_a_host_merge_without_the_diagonal_unless_there_is_one_host(tmp_path):
    path = saved(tmp_path, plain(["a", "a", "b"]))
    assert greys(crunched(path)[0] / "send.bmp", 2) == scaled([[0, 180], [315, 0]], 315)
    assert (crunched(path)[0] / "map.txt").read_text() == "Rank\tNode\n0\ta\n2\tb\n"
    assert greys(crunched(path, "-mpirank")[0] / "send.bmp", 3) == scaled(SEND, 320)
    folder, done = crunched(saved(tmp_path, plain("aaa")))
    assert "one host" in done.stderr and greys(folder / "send.bmp", 3) == scaled(SEND, 320)


@pytest.mark.parametrize("white", [200, 640])
def test_max_scales_and_clamps_quietly(tmp_path, white):
    folder, done = crunched(saved(tmp_path, plain()), "-max", white)
    assert greys(folder / "send.bmp", 3) == scaled(SEND, white) and not done.stderr


def test_dist_turns_each_row_and_nz_drops_the_values(tmp_path):
    path = saved(tmp_path, plain())
    folder, _ = crunched(path, "-dist")
    assert greys(folder / "send.bmp", 3) == scaled([row[at:] + row[:at] for at, row in enumerate(SEND)], 320)
    assert "data-by-distance" in (folder / "index.html").read_text()
    assert "<data" not in (crunched(path, "-nz")[0] / "index.html").read_text()


def test_the_size_field_counts_padding(tmp_path):
    table = [[0 if row == column else 50 + column for column in range(101)] for row in range(101)]
    folder, _ = crunched(saved(tmp_path, mpigraph_text([f"n{rank}" for rank in range(101)], table)))
    assert greys(folder / "send.bmp", 101) == scaled(table, 150) and (folder / "send.bmp").stat().st_size == 30758


def test_header_values_stay_text(tmp_path):
    page = (crunched(saved(tmp_path, plain(size="<i>8</i>")))[0] / "index.html").read_text()
    assert "<i>" not in page and "&#60;i&#62;8" in page


@pytest.mark.parametrize("text, status, words", [
    ("", 1, "empty"),
    (plain().split("Gathering")[0], 1, "ended early"),
    (plain().split("\nRecv max")[0], 0, "lacks the Recv table"),
    (plain().split("node3:2 from")[0], 0, "lacks 1 of the 3 rows"),
    (plain().replace("\t230.000", "\tinf", 1), 0, "no finite number"),
], ids=["empty", "no table", "no Recv", "cut in Recv", "inf"])
def test_a_flaw_is_named(tmp_path, text, status, words):
    assert words in crunched(saved(tmp_path, text), status=status)[1].stderr


def test_what_cannot_be_done_fails(tmp_path):
    path = saved(tmp_path, plain())
    crunched(tmp_path / "missing", status=1)
    assert "cannot be averaged" in crunched(path, saved(tmp_path, plain(size="8"), "other"), status=1)[1].stderr
    for flags in (["-max"], ["-max", "0"], ["-what"]):
        crunched(path, *flags, status=2)


def test_a_table_that_is_missing_gets_no_picture(tmp_path):
    folder, _ = crunched(saved(tmp_path, plain().partition("Recv")[0]))
    assert (folder / "send.bmp").exists() and not (folder / "recv.bmp").exists()
    assert "recv.bmp" not in (folder / "index.html").read_text()
