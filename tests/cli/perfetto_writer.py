"""Writes Perfetto's packets, by the field numbers of protos/perfetto/trace/perfetto_trace.proto."""

import struct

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
