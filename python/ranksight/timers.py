"""The timers, for regions of Python."""

import contextlib
import ctypes
import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from .engine import installed

Function = TypeVar("Function", bound=Callable[..., Any])


@functools.cache
def timers() -> ctypes.PyDLL:
    """Its calls are too short to be worth giving up the interpreter's lock."""
    library = ctypes.PyDLL(str(installed("lib/libranksight.so.0")))
    for routine in (library.ranksight_enter, library.ranksight_exit):
        routine.argtypes, routine.restype = [ctypes.c_char_p], None
    return library


class timer(contextlib.ContextDecorator):
    """Times a block, or each call of a function, under a name.

        with ranksight.timer("solve"):
            ...

        @ranksight.timer("load")
        def load(): ...

    Under `ranksight record` the regions land in that recording. Otherwise the process leaves its sums in the folder
    `$RANKSIGHT_OUTPUT` when it exits. The regions of one thread must nest, so none may span an `await` or a `yield`.
    """

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError('a timer needs a name, as in @ranksight.timer("solve").')
        self._name = name.replace("\0", " ").encode(errors="backslashreplace")
        self._enter, self._exit = timers().ranksight_enter, timers().ranksight_exit

    def __enter__(self) -> None:
        self._enter(self._name)

    def __exit__(self, *_failure: object) -> None:
        self._exit(self._name)

    def __call__(self, function: Function) -> Function:
        tests = (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction)
        if any(test(function) for test in tests):
            raise TypeError(f"{function.__name__} returns before it runs. Time the blocks within it instead.")
        return super().__call__(function)
