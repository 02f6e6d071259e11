"""Writes a simulated run as an OTF2 archive, through libotf2."""

import ctypes
import ctypes.util
from collections.abc import Callable, Sequence
from ctypes import c_uint8 as u8
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64
from ctypes import c_void_p as pointer
from functools import cache
from pathlib import Path
from typing import Any

from .mpi import OPERATIONS, World
from .plan import Clock

EPOCH = 10**12  # what a true clock reads at time 0
CHUNK = 256 * 1024
UNDEFINED = 2**32 - 1
USER, MPI = 1, 4
FUNCTION, POINT_TO_POINT = 1, 28
COLLECTIVE_ROLES = dict(zip(OPERATIONS, (15, 23, 25)))
COMM_LOCATIONS, COMM_GROUP = 4, 5

# What follows the writer, the attributes and the time.
EVENT_FIELDS: dict[str, Sequence[Any]] = {
    "Enter": (u32,),
    "Leave": (u32,),
    "MpiSend": (u32, u32, u32, u64),
    "MpiRecv": (u32, u32, u32, u64),
    "MpiIsend": (u32, u32, u32, u64, u64),
    "MpiIrecv": (u32, u32, u32, u64, u64),
    "MpiIsendComplete": (u64,),
    "MpiIrecvRequest": (u64,),
    "MpiCollectiveBegin": (),
    "MpiCollectiveEnd": (u8, u32, u32, u64, u64),
}
DEFINITION_FIELDS: dict[str, Sequence[Any]] = {
    "ClockProperties": (u64, u64, u64, u64),
    "String": (u32, ctypes.c_char_p),
    "Region": (u32, u32, u32, u32, u8, u8, u32, u32, u32, u32),
    "SystemTreeNode": (u32, u32, u32, u32),
    "LocationGroup": (u32, u32, u8, u32, u32),
    "Location": (u64, u32, u8, u64, u32),
    "Group": (u32, u32, u8, u8, u32, u32, pointer),
    "Comm": (u32, u32, u32, u32, u32),
}

ALWAYS_FLUSH = ctypes.CFUNCTYPE(u8)(lambda: 1)
FLUSH_CALLBACKS = (pointer * 2)(ctypes.cast(ALWAYS_FLUSH, pointer), None)


@cache
def library() -> ctypes.CDLL | None:
    name = ctypes.util.find_library("open-trace-format2") or ctypes.util.find_library("otf2")
    return ctypes.CDLL(name) if name else None


def function(name: str, *fields: Any, result: Any = ctypes.c_int) -> Callable[..., int]:
    if not (otf2 := library()):
        raise OSError("libotf2 is not installed")
    found = otf2[f"OTF2_{name}"]
    found.argtypes, found.restype = fields, result
    return found


def check(status: int) -> None:
    if status:
        raise OSError(f"libotf2 failed with code {status}")


def handle(address: int) -> int:
    if not address:
        raise OSError("libotf2 cannot write the archive")
    return address


def reading(clock: Clock, time: int) -> int:
    return EPOCH + time + clock.offset + round(clock.drift * time)


def write_events(archive: int, world: World, clocks: Sequence[Clock]) -> None:
    write = {name: function(f"EvtWriter_{name}", pointer, pointer, u64, *rest) for name, rest in EVENT_FIELDS.items()}
    for kind in ("Evt", "Def"):
        check(function(f"Archive_Open{kind}Files", pointer)(archive))
        for process, clock in zip(world.processes, clocks):
            writer = handle(function(f"Archive_Get{kind}Writer", pointer, u64, result=pointer)(archive, process.rank))
            if kind == "Evt":
                for name, time, fields in process.records:
                    check(write[name](writer, None, reading(clock, time), *fields))
            check(function(f"Archive_Close{kind}Writer", pointer, pointer)(archive, writer))
        check(function(f"Archive_Close{kind}Files", pointer)(archive))


def write_definitions(archive: int, world: World, clocks: Sequence[Clock]) -> None:
    writer = handle(function("Archive_GetGlobalDefWriter", pointer, result=pointer)(archive))
    strings: dict[str, int] = {}

    def define(name: str, *fields: object) -> None:
        check(function(f"GlobalDefWriter_Write{name}", pointer, *DEFINITION_FIELDS[name])(writer, *fields))

    def string(text: str) -> int:
        if text not in strings:
            define("String", len(strings), text.encode())
        return strings.setdefault(text, len(strings))

    def group(number: int, kind: int, members: Sequence[int]) -> None:
        define("Group", number, string(""), kind, MPI, 0, len(members), (u64 * len(members))(*members))

    ends = [reading(clock, each.records[end][1]) for each, clock in zip(world.processes, clocks) for end in (0, -1)]
    define("ClockProperties", 10**9, min(ends), max(ends) - min(ends), 2**64 - 1)
    for name, number in world.regions.items():
        kind = (COLLECTIVE_ROLES.get(name, POINT_TO_POINT), MPI) if name.startswith("MPI_") else (FUNCTION, USER)
        define("Region", number, string(name), string(name), string(""), *kind, 0, string(""), 0, 0)
    define("SystemTreeNode", 0, string("node"), string("node"), UNDEFINED)
    for process in world.processes:
        define("LocationGroup", process.rank, string(f"MPI Rank {process.rank}"), 1, 0, UNDEFINED)
        define("Location", process.rank, string("Master thread"), 1, len(process.records), process.rank)
    group(0, COMM_LOCATIONS, world.communicators[0].members)
    for comm in world.communicators:
        group(comm.number + 1, COMM_GROUP, comm.members)
        name = f"group {comm.number}" if comm.number else "MPI_COMM_WORLD"
        define("Comm", comm.number, string(name), comm.number + 1, 0 if comm.number else UNDEFINED, 0)


def write_archive(folder: Path, world: World, clocks: Sequence[Clock] = ()) -> Path:
    """Returns the anchor file. The archive declares nothing of how wrong its clocks are."""
    clocks = clocks or [Clock()] * len(world.processes)
    create = function("Archive_Open", ctypes.c_char_p, ctypes.c_char_p, u8, u64, u64, u8, u8, result=pointer)
    archive = handle(create(bytes(folder), b"traces", 0, CHUNK, CHUNK, 1, 1))
    check(function("Archive_SetFlushCallbacks", pointer, pointer, pointer)(archive, FLUSH_CALLBACKS, None))
    check(function("Archive_SetSerialCollectiveCallbacks", pointer)(archive))
    write_events(archive, world, clocks)
    write_definitions(archive, world, clocks)
    check(function("Archive_Close", pointer)(archive))
    return folder / "traces.otf2"
