"""Each flaw is played with and without its cure, and the prediction must be what the cure saves."""

import random

import pytest
from simulated_gpus import ALL_REDUCE, play, span_ns, write
from support import ask, ranksight

WORLD = range(4)


def ledger(report):
    parts = {part["cause"]: part["ns"] for part in report["ledger"]["parts"]}
    assert sum(parts.values()) == report["ledger"]["total_ns"] and min(parts.values()) >= 0
    return parts


def first_finding(folder, program, ranks=1, within=0.03, **options):
    """program(rank, step, ails)"""
    ailing, cured = (play(lambda rank, step: program(rank, step, ails), ranks, **options) for ails in (True, False))
    report = ask("report", write(folder, ailing))
    assert not report["warnings"] and ledger(report)["unexplained"] == 0
    finding = report["findings"][0]
    assert finding["saving_ns"] == pytest.approx(span_ns(ailing) - span_ns(cured), rel=within)
    return finding


def test_busy_gpus_are_said_to_be_so_and_with_what(tmp_path):
    def program(rank, _step):
        rank.kernel(3000, "sm90_xmma_gemm_bf16")
        rank.kernel(1000, "void flash_fwd_kernel<cutlass::gemm>()", "aten::scaled_dot_product_attention")
        rank.all_reduce(100, WORLD)

    report = ask("report", write(tmp_path, play(program, 4)))
    assert (report["findings"], report["summary"]) == ([], "Nothing stands out.")
    assert "matrix products 73%, attention 24%, communication 2%" in report["notes"][0]
    assert [(row["name"], row["launches"], row["time_ns"]) for row in report["gpu_operators"][:2]] == [
        ("aten::linear", 24, 72_000_000), ("aten::scaled_dot_product_attention", 24, 24_000_000)]
    assert ledger(report)["useful"] == 96_000_000 and report["iterations"]["count"] == 6


@pytest.mark.parametrize("synchronises", [True, False])
def test_a_slow_loader(tmp_path, synchronises):
    def program(rank, _step, ails):
        with rank.python("train.py(40): main"):
            rank.load(9000 if ails else 0)
            rank.kernel(3000)
            rank.all_reduce(100, WORLD)
            if synchronises:
                rank.item()

    finding = first_finding(tmp_path, program, 4)
    assert (finding["kind"], finding["ranks"], finding["place"]) == ("input_bound", [], "train.py:40")
    assert "DataLoader" in finding["function"] and "num_workers" in finding["advice"]


def test_a_loader_that_the_gpu_never_waits_for_is_no_finding(tmp_path):
    def program(rank, _step):
        rank.kernel(5000)
        rank.load(4000)

    assert ask("report", write(tmp_path, play(program)))["findings"] == []


def test_a_scripts_name_does_not_make_it_a_loader(tmp_path):
    def program(rank, _step):
        with rank.python("bench_dataloader.py(3): tokenize"):
            rank.now += 5000
        rank.kernel(1000)

    finding = ask("report", write(tmp_path, play(program)))["findings"][0]
    assert (finding["kind"], finding["function"], finding["place"]) == (
        "launch_bound", "tokenize", "bench_dataloader.py:3")


def test_many_small_kernels(tmp_path):
    def program(rank, _step, ails):
        for _ in range(100):
            rank.work("aten::view", 30 if ails else 0)
            rank.kernel(8, operator="aten::add")

    finding = first_finding(tmp_path, program, within=0.05)
    assert (finding["kind"], finding["function"]) == ("launch_bound", "aten::view")
    assert "cannot launch" in finding["text"] and "CUDA graphs" in finding["advice"]


def test_long_work_of_the_host_is_not_blamed_on_small_kernels(tmp_path):
    def program(rank, _step, ails):
        for name in ("aten::mm", "aten::sort", "aten::cat"):
            rank.work(name, 2000 if ails else 0)
        for _ in range(20):
            rank.kernel(100)
        rank.item()

    finding = first_finding(tmp_path, program)
    assert "long stretches" in finding["text"] and "CUDA graphs" not in finding["advice"]


@pytest.mark.parametrize("is_traced", [True, False])
def test_work_from_before_the_first_step_is_set_aside(tmp_path, is_traced):
    def program(rank, step):
        if step == 0:
            rank.free[7] = 9000
            if is_traced:
                rank.event("kernel", "older", 0, 9000, 0, 7)
            else:
                rank.launch("tiny", 3, lambda begin: begin + 2)
        rank.kernel(3000)

    report = ask("report", write(tmp_path, play(program)))
    assert report["findings"] == [] and report["iterations"]["mean_ns"] == pytest.approx(3_000_000, rel=0.01)


def test_a_synchronisation_is_named_with_its_line(tmp_path):
    def program(rank, _step, ails):
        for _ in range(10):
            rank.work("aten::empty", 200)
            rank.kernel(300)
            if ails:
                with rank.python("model.py(77): check"), rank.python("torch/_tensor.py(5): __bool__"):
                    rank.item()

    finding = first_finding(tmp_path, program)
    assert (finding["kind"], finding["function"], finding["place"]) == ("launch_bound", "aten::item", "model.py:77")
    assert "`aten::item` in `check` (model.py:77)" in finding["text"]


@pytest.mark.parametrize("memory, kind", [("Pageable", "launch_bound"), ("Pinned", "exposed_copies")])
def test_copies_that_nothing_hides(tmp_path, memory, kind):
    def program(rank, _step, ails):
        if ails:
            rank.copy(2000, f"Memcpy HtoD ({memory} -> Device)")
        rank.kernel(3000)

    finding = first_finding(tmp_path, program)
    assert (finding["kind"], finding["function"]) == (kind, "aten::to")
    assert ("pageable" in finding["text"]) == (memory == "Pageable")


def test_saving_a_checkpoint(tmp_path):
    def program(rank, step, ails):
        rank.kernel(3000)
        rank.item()
        if ails and step % 2:
            rank.work("torch/serialization.py(900): save", 8000, "python_function")

    assert first_finding(tmp_path, program)["kind"] == "io_bound"


def test_communication_is_split_and_has_its_bus_bandwidth(tmp_path):
    def program(rank, _step, ails):
        rank.kernel(1000 + 10 * rank.rank)
        rank.all_reduce(4000 if ails else 0, WORLD)
        rank.item()

    finding = first_finding(tmp_path, program, 4)
    assert (finding["kind"], finding["function"], finding["weak"]) == ("exposed_communication", ALL_REDUCE, False)
    assert "Overlap alone gains at most 1.0" in finding["text"]
    [row] = ask("report", tmp_path)["gpu_communication"]
    assert (row["calls"], row["bytes"], row["waiting_ns"], row["moving_ns"]) == (24, 24 << 22, 360_000, 96_000_000)
    assert row["bus_bandwidth"] == pytest.approx(4 * 1.5 / 0.004)


def test_only_what_computing_does_not_hide_is_lost(tmp_path):
    def program(rank, _step, ails):
        rank.kernel(1000)
        rank.all_reduce(5000 if ails else 0, WORLD, stream=20)
        rank.kernel(2000)
        rank.wait_for(20)
        rank.kernel(100, "multi_tensor_apply_kernel")

    assert first_finding(tmp_path, program, 4)["kind"] == "exposed_communication"
    [row] = ask("report", tmp_path)["gpu_communication"]
    assert row["exposed_moving_ns"] == pytest.approx(0.6 * row["moving_ns"], rel=0.01)


@pytest.mark.parametrize("length, blocks, count, words", [
    (1500, 132, 4, "points at the device"), (1500, 198, 4, "1.50x as many threads"),
    (1000, 132, 6, "1.50x as many kernels")])
def test_a_slow_gpu_is_told_from_one_with_more_data(tmp_path, length, blocks, count, words):
    def program(rank, _step, ails):
        is_slow = ails and rank.rank == 2
        for _ in range(count if is_slow else 4):
            rank.kernel(length if is_slow else 1000, blocks=blocks if is_slow else 132)
        rank.all_reduce(200, WORLD)

    finding = first_finding(tmp_path, program, 4)
    assert (finding["kind"], finding["ranks"], finding["function"]) == ("slow_rank", [2], "gemm")
    assert words in finding["text"] and len(ask("report", tmp_path)["findings"]) == 1


@pytest.mark.parametrize("ranks", [2, 4])
def test_a_slow_host_is_accused_and_not_its_victims(tmp_path, ranks):
    def program(rank, _step, ails):
        if ails and rank.rank == 1:
            rank.work("train.py(9): log", 2500, "python_function")
        rank.kernel(4000)
        rank.all_reduce(200, range(ranks))
        rank.item()

    finding = first_finding(tmp_path, program, ranks)
    assert (finding["kind"], finding["ranks"], finding["function"]) == ("slow_rank", [1], "log")
    report = ask("report", tmp_path)
    assert len(report["findings"]) == 1 and report["critical_path"]["rows"][0]["rank"] == 1


def test_a_faster_gpu_saves_only_what_its_host_allows(tmp_path):
    def program(rank, _step, ails):
        rank.work("aten::empty", 2500)
        rank.kernel(3000 if ails and rank.rank == 3 else 1000)
        rank.all_reduce(10, WORLD)

    ailing, cured = (play(lambda rank, step: program(rank, step, ails), 4, 30) for ails in (True, False))
    [slow] = [one for one in ask("report", write(tmp_path, ailing))["findings"] if one["kind"] == "slow_rank"]
    assert slow["ranks"] == [3] and slow["saving_ns"] == pytest.approx(span_ns(ailing) - span_ns(cured), rel=0.05)


def test_a_full_queue_of_launches_does_not_hide_the_saving(tmp_path):
    def program(rank, _step, ails):
        for _ in range(200):
            ends = [event["ts"] + event["dur"] for event in rank.events[-1600:] if event["cat"] == "kernel"]
            rank.kernel(150 if ails and rank.rank == 0 else 100)
            if len(ends) >= 300:
                launch = next(event for event in reversed(rank.events) if event["cat"] == "cuda_runtime")
                more = max(0, ends[-300] - launch["ts"] - launch["dur"])
                for event in rank.events[-4:-1]:
                    event["dur"] += more
                rank.now += more
        rank.all_reduce(10, range(2))

    assert first_finding(tmp_path, program, 2, steps=8)["ranks"] == [0]


@pytest.mark.parametrize("seed", range(4))
def test_a_load_that_moves_accuses_nobody(tmp_path, seed):
    draw = random.Random(seed)
    loads = [draw.sample([1000, 1500, 2500, 3000], 4) for _ in range(4)]
    loads = [row[turn:] + row[:turn] for row in loads for turn in range(4)]

    def program(rank, step, ails):
        rank.kernel(loads[step][rank.rank] if ails else 2000)
        rank.all_reduce(50, WORLD)

    finding = first_finding(tmp_path, program, 4, steps=16)
    assert (finding["kind"], finding["ranks"]) == ("imbalance", [])


@pytest.mark.parametrize("has_fields", [True, False])
def test_groups_that_never_meet_are_not_matched(tmp_path, has_fields):
    def program(rank, _step, ails):
        rank.kernel({2: 1300, 3: 2000 if ails else 1300}.get(rank.rank, 1270))
        rank.all_reduce(50, (0, 1) if rank.rank < 2 else (2, 3))

    assert first_finding(tmp_path, program, 4, 0.06, has_fields=has_fields, steps=12)["ranks"] == [3]
    assert [row["collective_ns"] for row in ask("report", tmp_path)["waits"]["by_rank"]] == [0, 0, 8_400_000, 0]


@pytest.mark.parametrize("has_fields", [True, False])
def test_a_pipelines_bubble_and_its_traffic(tmp_path, has_fields):
    def program(rank, _step):
        for direction in (1, -1):
            for _ in range(2):
                if rank.rank - direction in WORLD:
                    rank.exchange("recv", rank.rank - direction)
                rank.kernel(1000)
                if rank.rank + direction in WORLD:
                    rank.exchange("send", rank.rank + direction)

    report = ask("report", write(tmp_path, play(program, 4, has_fields=has_fields)))
    assert report["findings"][0]["kind"] == "serialisation" and "micro-batches" in report["findings"][0]["advice"]
    assert not report["warnings"] and ledger(report)["serialisation"] > 8 * ledger(report)["transfer"]
    if has_fields:
        assert ask("matrix", tmp_path)["traffic"][0] == {"from": 0, "to": 1, "messages": 12, "bytes": 12 * 8192}


def test_an_index_filters_and_the_page_agree_with_the_trace(tmp_path):
    def program(rank, _step):
        rank.load(500)
        rank.kernel(3000 if rank.rank == 1 else 1000, "<b>gemm")
        rank.all_reduce(100, WORLD)

    run = write(tmp_path / "run", play(program, 4))
    ranksight("index", run, "-o", tmp_path / "run.rsight")
    whole, indexed = ask("report", run), ask("report", tmp_path / "run.rsight", "--jobs", 1)
    assert all(whole[key] == indexed[key] for key in ("ledger", "gpus", "gpu_classes", "gpu_communication"))
    part = ask("report", run, "--ranks", "1-2", "--from", "2ms", "--until", "12ms")
    assert part["ledger"]["total_ns"] == 2 * 10_000_000 == sum(ledger(part).values())
    ranksight("report", run, "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "Bus bandwidth" in page and "&#60;b&#62;gemm" in page and "<b>gemm" not in page
