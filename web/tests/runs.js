// Runs for the tests. Made-up times are microseconds.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { program, root, scratch } from "./support.js";

export const allreduce = join(root, "examples/eztrace_allreduce");
export const stencil = join(root, "examples/gasnet_stencil");
export const fixture = (name) => join(root, "tests/fixtures", name);
export const hostile = '</script><img src=x onerror="document.title=1">';

export const range = (count) => [...Array(count).keys()];
export const call = (pid, name, ts, dur, more = {}) => ({ ph: "X", name, pid, tid: 1, ts, dur, ...more });

export function saved(name, events) {
  writeFileSync(join(scratch, `${name}.json`), JSON.stringify(events));
  return join(scratch, `${name}.json`);
}

// Ten seconds of 40 ranks, with one call of 250 ns on rank 23.
export const madeUp = () => saved("made_up", [
  ...range(40).flatMap((rank) => range(500).map((step) => call(rank, step % 2 ? "work" : hostile, 2e4 * step, 2e4))),
  call(23, "planted", 7_654_321, 0.25, { args: { note: hostile } }),
]);

// A file for each rank, on three hosts in turn. All meet after each step, and nothing tells of their work.
export function inLockstep(name, ranks, steps, workOf) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  const events = range(ranks).map(() => []);
  for (let step = 0, now = 0; step < steps; step++) {
    const length = Math.max(...range(ranks).map((rank) => workOf(rank, step))) + 2;
    events.forEach((own, rank) => own.push(call(1, "MPI_Allreduce", now + workOf(rank, step), length - workOf(rank, step))));
    now += length;
  }
  events.forEach((traceEvents, rank) => writeFileSync(join(folder, `rank${rank}.json`), JSON.stringify({ host_name: `node${rank % 3}`, traceEvents })));
  return folder;
}

export const kernelName = (variant) =>
  `void at::native::vectorized_elementwise_kernel<4, at::native::BinaryFunctor<float, float, float, at::native::${variant}<float>>, std::array<char*, 3ul>>(int)`;

// Three operators, each of which launches a kernel 50 us later.
export const gpuRun = () => saved("gpu", { distributedInfo: { rank: 0 }, traceEvents: ["MulFunctor", "DivFunctor", "AddFunctor"].flatMap((variant, step) => [
  call(7, "aten::linear", 200 * step, 100, { cat: "cpu_op", tid: 7, args: { "Input Dims": [[step, 64]] } }),
  call(7, "aten::addmm", 200 * step + 10, 80, { cat: "cpu_op", tid: 7, args: { inner: "only" } }),
  call(7, "cudaLaunchKernel", 200 * step + 30, 40, { cat: "cuda_runtime", tid: 7, args: { correlation: step + 1 } }),
  call(0, kernelName(variant), 200 * step + 80, 60, { cat: "kernel", tid: 9, args: { correlation: step + 1, stream: 9, device: 0 } }),
]) });

// Each rank puts to every other but the last, which is silent. The most go from rank 17 to rank 5.
export function allToAll(ranks) {
  const folder = join(scratch, "all_to_all");
  mkdirSync(folder, { recursive: true });
  for (const rank of range(ranks)) {
    const peers = rank + 1 < ranks ? range(ranks - 1).filter((peer) => peer !== rank) : [];
    const puts = [...peers, ...(rank === 17 ? [5, 5] : [])].map((peer, at) =>
      `${rank} 0.${String(200 + 10 * at).padStart(6, "0")}s> [a.c:5] (P) PUT: sz = ${rank === 17 ? 1 : 100},  node = ${peer}\n`);
    const magic = `(U) GASNET_TRACE_MAGIC: I am thread ${rank} of ${ranks}, on node ${rank} of ${ranks}, in job <UPC:j>`;
    writeFileSync(join(folder, `trace-${rank}`), `${rank} 0.000100s> ${magic}\n${puts.join("")}`);
  }
  return folder;
}

// Of a program of tests/programs. With a `prefix` to each rank's command, it may fail.
export function recorded(source, ranks, words = [], prefix = []) {
  const [built, run] = [join(scratch, source.replace(".", "_")), join(scratch, `${source}.run`)];
  execFileSync("mpicc.mpich", ["-g", "-w", "-pthread", join(root, "tests/programs", source), "-o", built]);
  const command = ["record", "-o", run, "--", "mpiexec.mpich", "-n", String(ranks), ...prefix, built, ...words];
  try {
    execFileSync(program, command, { stdio: "ignore" });
  } catch (error) {
    if (prefix.length === 0) throw error;
  }
  return run;
}

export function sampled() {
  const folder = join(scratch, "sampled");
  execFileSync("python3", ["-B", "-c", "import sys, hpctoolkit_writer; hpctoolkit_writer.write_v4(sys.argv[1])", folder], { cwd: join(root, "tests/cli") });
  return folder;
}

export function fabricTest() {
  const rows = (word) => ["a:0", "b:1"].map((label, row) => `${label} ${word}\t${row ? "17000.250\t0.000" : "0.000\t15000.500"}\t\n`).join("");
  writeFileSync(join(scratch, "fabric.out"), `Send\ta:0\tb:1\t\n${rows("to")}\nRecv\ta:0\tb:1\t\n${rows("from")}`);
  return join(scratch, "fabric.out");
}
