"""A small training job with one flaw, or with that flaw cured. It writes a trace for each rank.

    python3 training.py FLAW OUT [--cured] [--stacks]
    torchrun --nproc-per-node 4 training.py slow_rank OUT

It runs on a GPU if there is one, and else on the CPU with gloo.
"""
import argparse
import os
import time
from pathlib import Path
from typing import Callable, Iterator

import torch  # type: ignore[import]
import torch.distributed as dist  # type: ignore[import]
from torch.profiler import profile, schedule  # type: ignore[import]
from torch.utils.data import DataLoader, TensorDataset  # type: ignore[import]

FLAWS = ["none", "loader", "small_kernels", "item", "pageable", "checkpoint", "slow_rank", "slow_host"]
WARM_STEPS = 12
STEPS = 8
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
WIDTH = 4096 if DEVICE == "cuda" else 384
TYPE = torch.bfloat16 if DEVICE == "cuda" else torch.float32
Step = Callable[[], None]
Train = Callable[[torch.Tensor], None]


def decode(rows: list[tuple[torch.Tensor]]) -> torch.Tensor:
    time.sleep(0.02)
    return rows[0][0]


def log_metrics() -> None:
    time.sleep(0.02)


def training(width: int, layers: int, after_layer: Callable[[torch.Tensor], object] = id) -> Train:
    blocks = [torch.nn.Sequential(torch.nn.Linear(width, width), torch.nn.GELU()) for _ in range(layers)]
    model = torch.nn.Sequential(*blocks)
    model.to(DEVICE, TYPE)
    for layer in model:
        layer.register_forward_hook(lambda _layer, _input, output: after_layer(output) and None)
    whole = torch.nn.parallel.DistributedDataParallel(model) if dist.is_initialized() else model
    optimizer = torch.optim.SGD(whole.parameters(), lr=1e-3)

    def train(batch: torch.Tensor) -> None:
        optimizer.zero_grad()
        whole(batch).square().mean().backward()
        optimizer.step()
    return train


def batch_of(rows: int, width: int = WIDTH) -> torch.Tensor:
    return torch.randn(rows, width, device=DEVICE, dtype=TYPE)


def with_loader(cured: bool) -> Step:
    train, batch = training(WIDTH, 8), batch_of(2 * WIDTH)
    loader = DataLoader(TensorDataset(torch.zeros(1000, 16)), collate_fn=decode, num_workers=6 if cured else 0)
    samples: Iterator[torch.Tensor] = iter(loader)
    return lambda: train(batch + next(samples).to(DEVICE)[0].to(TYPE))


def with_small_kernels(cured: bool) -> Step:
    train, batch = training(512, 32), batch_of(1024, 512)
    if not cured:
        return lambda: train(batch)
    with torch.cuda.stream(torch.cuda.Stream()):
        train(batch)
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        train(batch)
    replay: Step = graph.replay
    return replay


def with_item(cured: bool) -> Step:
    def check_activations(output: torch.Tensor) -> None:
        for part in output.chunk(8):
            largest = part.max()
            if not cured:
                largest.item()
    train, batch = training(WIDTH, 16, check_activations), batch_of(WIDTH)
    return lambda: train(batch)


def with_pageable(cured: bool) -> Step:
    train, on_host = training(WIDTH, 8), batch_of(2 * WIDTH).cpu()
    if not cured:
        return lambda: train(on_host.to(DEVICE))
    pinned, copier, batches = on_host.pin_memory(), torch.cuda.Stream(), [on_host.to(DEVICE), on_host.to(DEVICE)]

    def step() -> None:
        torch.cuda.current_stream().wait_stream(copier)
        copier.wait_stream(torch.cuda.current_stream())
        batches.reverse()
        with torch.cuda.stream(copier):
            batches[1].copy_(pinned, non_blocking=True)
        train(batches[0])
    return step


def step_of(flaw: str, cured: bool, out: Path) -> Step:
    special = {"loader": with_loader, "small_kernels": with_small_kernels, "item": with_item, "pageable": with_pageable}
    if flaw in special:
        return special[flaw](cured)
    ails = not cured and (not dist.is_initialized() or dist.get_rank() == 1)
    train, batch = training(WIDTH, 8), batch_of((4 if ails and flaw == "slow_rank" else 2) * WIDTH)

    def step() -> None:
        train(batch)
        if ails and flaw == "slow_host":
            batch.sum().item()
            log_metrics()
        if ails and flaw == "checkpoint":
            torch.save(batch, out / "checkpoint")
            (out / "checkpoint").unlink()
    return step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flaw", choices=FLAWS)
    parser.add_argument("out", type=Path)
    parser.add_argument("--cured", action="store_true")
    parser.add_argument("--stacks", action="store_true")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    if "RANK" in os.environ:
        dist.init_process_group("nccl" if DEVICE == "cuda" else "gloo")
        if DEVICE == "cuda":
            torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
    rank = dist.get_rank() if dist.is_initialized() else 0
    step = step_of(options.flaw, options.cured, options.out)
    plan = schedule(wait=0, warmup=WARM_STEPS, active=STEPS, repeat=1)
    with profile(schedule=plan, with_stack=options.stacks) as profiler:
        for number in range(WARM_STEPS + STEPS):
            step()
            if DEVICE == "cuda" and number == WARM_STEPS - 1:
                torch.cuda.synchronize()
            profiler.step()
    profiler.export_chrome_trace(str(options.out / f"rank{rank}.json.gz"))
    if dist.is_initialized():
        dist.destroy_process_group()


if __name__ == "__main__":
    main()
