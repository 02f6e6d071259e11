"""Python code that calls native code, which calls Python code."""

import time


def größe(value):
    end = time.monotonic() + 0.02
    while time.monotonic() < end:
        value = sum([value % 7 for _ in range(3000)]) + max(range(20000))  # busy
    return value


def order():
    return sorted(range(30), key=größe)  # order


def save():
    with open("result.txt", "w") as file:
        file.write("0123456789")
        file.flush()  # save


order()
save()
