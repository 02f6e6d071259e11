"""Writes Perfetto's packets, by the field numbers of protos/perfetto/trace/perfetto_trace.proto."""

import struct
import zlib

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4
CLEARED, NEEDS_STATE = (13, 1), (13, 2)
REAL_TIME, MONOTONIC, BOOT_TIME = 1, 3, 6


class Fixed(int):
    """A fixed64."""


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


def message(*fields):
    """Of pairs of a number and a value. A list is a message of its own."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, (Fixed, float)):
            encoded += varint(number << 3 | 1) + struct.pack("<d" if isinstance(value, float) else "<Q", value)
        elif isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        elif value is not None:
            body = message(*value) if isinstance(value, list) else value.encode() if isinstance(value, str) else value
            encoded += varint(number << 3 | 2) + varint(len(body)) + body
    return encoded


def packet(*fields, sequence=1):
    return message((1, [*fields, (10, sequence)]))


def track(uuid, name=None, parent=None, *more):
    return packet((60, [(1, uuid), (2, name), (5, parent), *more]))


def process(uuid, pid, *more):
    return track(uuid, None, None, (3, [(1, pid), *more]))


def thread(uuid, pid, tid, name=None):
    return track(uuid, None, None, (4, [(1, pid), (2, tid), (5, name)]))


def value_of(value):
    if isinstance(value, dict):
        return [(11, [(10, key), *value_of(inner)]) for key, inner in value.items()]
    if isinstance(value, list):
        return [(12, value_of(inner)) for inner in value]
    return [({bool: 2, int: 4, float: 5, str: 6}[type(value)], value)]


def arguments(**values):
    return [(4, [(10, key), *value_of(value)]) for key, value in values.items()]


def event(time, kind, on=None, name=None, *more, beside=(), sequence=1):
    return packet((8, time), (11, [(9, kind), (11, on), (23, name), *more]), *beside, sequence=sequence)


def call(begin, end, on, name, *more):
    return event(begin, BEGIN, on, name, *more) + event(end, END, on)


def interned(table, texts):
    return 12, [(table, [(1, number), (2, text)]) for number, text in texts.items()]


def snapshot(times, *more):
    return 6, [*((1, [(1, clock), (2, time)]) for clock, time in times.items()), *more]


MAIN = process(1, 100) + thread(2, 100, 100, "main")


def rocprofv3(kernel_track, copy_track):
    """As generatePerfetto.cpp writes: by kind and not by time, each begin with its end."""
    def record(begin, end, on, category, name, correlation, **values):
        return call(begin, end, on, name, (22, category), (47, Fixed(correlation ^ 0xABC)), *arguments(**values))

    return b"".join([
        MAIN, track(3, "THREAD 1 (104)", 1), track(4, kernel_track, 1), track(5, copy_track, 1),
        record(0, 100, 2, "hip_api", "hipMemcpyAsync", 1), record(200, 250, 3, "hip_api", "hipLaunchKernel", 2),
        record(260, 900, 2, "hip_api", "hipDeviceSynchronize", 3),
        record(50, 150, 5, "memory_copy", "MEMORY_COPY_HOST_TO_DEVICE", 1, src_agent="Agent-0", dst_agent="Agent-2",
               copy_bytes=4096),
        record(300, 700, 4, "kernel_dispatch", "gemm(float*) [clone .kd]", 2, agent="Agent-2", grid_size=256),
        record(800, 850, 5, "memory_copy", "MEMORY_COPY_DEVICE_TO_HOST", 4, src_agent="Agent-2", dst_agent="Agent-0")])


def example(path, encode=bytes):
    clocks = packet(snapshot({BOOT_TIME: 10, MONOTONIC: 500, REAL_TIME: 10**18}))
    notes = event(40, INSTANT, 2, "tick", *arguments(shape={"rows": 3})) + event(50, COUNTER, 3, None, (30, 2))
    path.write_bytes(encode(clocks + rocprofv3("STREAM [1]", "COPY to AGENT [2] THREAD [0] (GPU)") + notes))
    return path


EXAMPLES = (example, lambda path: example(path, lambda packets: packet((50, zlib.compress(packets)))))
