"""Writes small HPCToolkit databases of both generations.

A line's records are pairs of a time and a stack, outermost first. The empty stack is idleness, a name that starts with
"~" is inlined, and an integer in place of a stack is written as the raw id. In version 4, an integer in place of a name
is a call to that address in code without symbols.
"""

import struct
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax.saxutils import quoteattr

EPOCH = 1_700_000_000_000_000_000
HOST = 0xA8C01A67
KINDS = ["SUMMARY", "NODE", "RANK", "THREAD", "GPUDEVICE", "GPUCONTEXT", "GPUSTREAM", "CORE"]


@dataclass
class Line:
    rank: int | None
    thread: int
    records: list = field(default_factory=list)  # times count from EPOCH
    gpu: bool = False
    host: int = HOST


SAMPLE = [
    Line(1, 0, [(1000, ("main",)), (3000, ("main", "MPI_Barrier")), (9000, ("main",))]),
    Line(0, 0, [(0, ("main", "solve")), (4000, ("main", "solve", "~dot")), (6000, ()), (7000, ("main",)), (8000, ())]),
    Line(0, 2, [(2000, ("kernel<a&b>",)), (5000, ())], gpu=True),
    Line(0, 1),
]


def numbered_stacks(lines, first_id):
    """An id for each stack that a record has, and each of their prefixes. Callers come first."""
    ids = {}
    for stack in dict.fromkeys(stack for line in lines for _, stack in line.records if not isinstance(stack, int)):
        for depth in range(1, len(stack) + 1):
            ids.setdefault(stack[:depth], first_id + len(ids))
    return ids


def callees(ids):
    below = {(): [], **{stack: [] for stack in ids}}
    for stack in ids:
        below[stack[:-1]].append(stack)
    return below


def declared_range(lines):
    times = [EPOCH + time for line in lines for time, _ in line.records]
    return min(times, default=0), max(times, default=0)


def experiment_xml(ids, idle_id, unit, declared):
    names = list(dict.fromkeys(["<no activity>", *(stack[-1].lstrip("~") for stack in ids)]))
    below = callees(ids)

    def frame(stack):
        tag = "Pr" if stack[-1].startswith("~") else "PF"
        inner = "".join(f'<C i="1" l="3">{frame(callee)}</C>' for callee in below[stack])
        number = names.index(stack[-1].lstrip("~"))
        own = f'<L i="1" l="8"><S i="1" l="9" it="{ids[stack]}"><M n="0" v="1"/></S></L>'
        return f'<{tag} i="1" l="7" f="3" n="{number}">{own}{inner}</{tag}>\n'

    rate = "" if unit is None else f'u="{unit}" '
    procedures = "".join(f'<Procedure i="{number}" n={quoteattr(name)}/>\n' for number, name in enumerate(names))
    return (
        '<?xml version="1.0"?>\n<HPCToolkitExperiment version="2.2"><SecCallPathProfile><SecHeader>\n'
        f'<TraceDBTable><TraceDB i="0" {rate}db-min-time="{declared[0]}" db-max-time="{declared[1]}"/></TraceDBTable>\n'
        f'<FileTable><File i="3" n="solver.c"/></FileTable>\n<ProcedureTable>{procedures}</ProcedureTable>\n'
        f'</SecHeader><SecCallPathProfileData>\n<PF i="1" n="0"><S i="1" it="{idle_id}"/></PF>\n'
        f'{"".join(map(frame, below[()]))}</SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>\n'
    )


def write_legacy(folder, lines=SAMPLE, *, merged=True, unit=10**9, flags=0, first_id=11):
    """`unit` is ticks a second. None gives the oldest layout: microseconds, and headers without flags."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    ids, idle_id = numbered_stacks(lines, first_id), first_id - 1

    def ticks(time):
        return time * (unit or 10**6) // 10**9

    def stored(line):
        header = b"HPCRUN-trace______" + (b"01.00b" if unit is None else b"01.01b" + struct.pack(">Q", flags))
        return header + b"".join(
            struct.pack(">QI", ticks(EPOCH + time), stack if isinstance(stack, int) else ids.get(stack, idle_id))
            + bytes(4 * (flags & 1))
            for time, stack in line.records
        )

    declared = [ticks(time) for time in declared_range(lines)]
    (folder / "experiment.xml").write_text(experiment_xml(ids, idle_id, unit, declared), encoding="utf-8")
    index, data = struct.pack(">ii", 3, len(lines)), b""
    for line in lines:
        rank, thread = line.rank or 0, line.thread + 500 * line.gpu
        index += struct.pack(">iiq", rank, thread, 8 + 16 * len(lines) + len(data))
        data += stored(line)
        if not merged:
            (folder / f"my-app-{rank:06}-{thread:03}-{line.host:08x}-42-0.hpctrace").write_bytes(stored(line))
    if merged:
        (folder / "experiment.mt").write_bytes(index + data + bytes.fromhex("ffffffffdeadf00d"))
    return folder


class DbFile:
    def __init__(self, tag, sections):
        self.data = bytearray(b"HPCTOOLKIT" + tag + b"\4\0" + bytes(16 * sections))

    def add(self, data):
        """Where the bytes were put."""
        self.data += bytes(-len(self.data) % 8) + data
        return len(self.data) - len(data)

    def text(self, text):
        return self.add(text.encode() + b"\0")

    def section(self, number, data):
        pointer = self.add(data)
        struct.pack_into("<QQ", self.data, 16 + 16 * number, len(data), pointer)
        return pointer


def meta_db(ids):
    """A stack's outermost name is an entry point. Each id is that of a source line in a loop of its frame."""
    meta, below = DbFile(b"meta", 8), callees(ids)
    kinds = meta.add(b"".join(struct.pack("<Q", meta.text(kind)) for kind in KINDS))
    meta.section(1, struct.pack("<QB", kinds, len(KINDS)))
    source = meta.add(struct.pack("<QQ", 0, meta.text("solver.c")))
    module = meta.add(struct.pack("<QQ", 0, meta.text("/lib/libblas.so")))
    spare_ids = iter(range(min(ids.values(), default=1) + len(ids), 2**32))

    def node(children, number):
        return struct.pack("<QQI", len(children), meta.add(children), number)

    def context(children, number, flags, relation, kind, *words):
        return node(children, number) + struct.pack(f"<4B8x{len(words)}Q", flags, relation, kind, len(words), *words)

    def body(stack):
        line = context(b"".join(map(frame, below[stack])), ids[stack], 2, 0, 2, source, 9)
        return context(line, next(spare_ids), 2, 0, 1, source, 8)

    def frame(stack):
        name = stack[-1]
        if isinstance(name, int):
            return context(body(stack), next(spare_ids), 6, 1, 3, source, 1, module, name)
        function = meta.add(struct.pack("<QQQQI4x", meta.text(name.lstrip("~")), module, 0, source, 7))
        return context(body(stack), next(spare_ids), 1, 2 if name.startswith("~") else 1, 0, function)

    entries = [node(body(top), next(spare_ids)) + struct.pack("<H2xQ", 1, meta.text(top[0])) for top in below[()]]
    meta.section(3, struct.pack("<QHB", meta.add(b"".join(entries)), len(entries), 32))
    return meta.data + b"_meta.db"


def profile_db(lines):
    profiles, tuples = DbFile(b"prof", 2), [0]
    for line in lines:
        ids = [("NODE", 1, 0, line.host)] + ([] if line.rank is None else [("RANK", 0, line.rank, 0)])
        ids += [("GPUCONTEXT", 0, 1, 0)] * line.gpu + [("GPUSTREAM" if line.gpu else "THREAD", 0, line.thread, 0)]
        packed = b"".join(struct.pack("<BxHIQ", KINDS.index(kind), *rest) for kind, *rest in ids)
        tuples.append(profiles.add(struct.pack("<H6x", len(ids)) + packed))
    table = profiles.add(b"".join(struct.pack("<32xQ8x", pointer) for pointer in tuples))
    profiles.section(0, struct.pack("<QIB", table, len(tuples), 48))
    return profiles.data + b"_prof.db"


def trace_db(lines, ids):
    """The headers of the lines are at 64, 88 and so on."""
    traces = DbFile(b"trce", 1)
    traces.section(0, struct.pack("<QIB3xQQ", 64, len(lines), 24, *declared_range(lines)))
    traces.add(bytes(24 * len(lines)))
    for number, line in enumerate(lines):
        records = b"".join(
            struct.pack("<QI", EPOCH + time, stack if isinstance(stack, int) else ids.get(stack, 0))
            for time, stack in line.records
        )
        begin = traces.add(records)
        struct.pack_into("<I4xQQ", traces.data, 64 + 24 * number, number + 1, begin, begin + len(records))
    return traces.data + b"trace.db"


def write_v4(folder, lines=SAMPLE, *, first_id=11):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    ids = numbered_stacks(lines, first_id)
    (folder / "meta.db").write_bytes(meta_db(ids))
    (folder / "profile.db").write_bytes(profile_db(lines))
    (folder / "trace.db").write_bytes(trace_db(lines, ids))
    return folder
