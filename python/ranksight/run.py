"""One run, and the questions that it answers."""

import html
import os
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Optional, Union

from .engine import Answer, Error, TraceWarning, ask, library

if TYPE_CHECKING:
    from pandas import DataFrame  # type: ignore[import]

Input = Union[str, "os.PathLike[str]"]
Time = Union[str, float]


class Report(dict[str, Any]):
    """The verdict, with the keys of `ranksight report --format json`.

    It prints as the command's text, and shows as its page in Jupyter. `html` is that page.
    """

    def __init__(self, document: dict[str, Any]) -> None:
        super().__init__(document)
        self.text: str = self.pop("as_text")
        self.html: str = self.pop("as_page")

    def __str__(self) -> str:
        return self.text

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self.text)

    def _repr_html_(self) -> str:
        # The frame keeps the page's style and script apart from the notebook's.
        return (f'<iframe sandbox="allow-scripts" title="ranksight report" srcdoc="{html.escape(self.html)}" '
                'style="width: 100%; height: 720px; border: 0; resize: vertical"></iframe>')


def flags(**values: object) -> list[str]:
    options = {"--" + name.rstrip("_").replace("_", "-"): value for name, value in values.items()}
    if empty := [name for name, value in options.items() if value == ""]:
        raise Error(f"{empty[0]} is empty. Leave it out, or give it a value.")
    return [name if value is True else f"{name}={value}" for name, value in options.items()
            if value is not None and value is not False]


class Run:
    """What `open` gives. Each answer equals that of the command of its name, and a table has the columns of its CSV."""

    def __init__(self, inputs: list[str], options: list[str]) -> None:
        self._inputs, self._options, self._folder = inputs, options, os.getcwd()
        self._warned: set[str] = set()
        self._info = self._ask(ask="info", depth=4).header

    def __repr__(self) -> str:
        return f"<ranksight.Run {', '.join(self._inputs)}: {self._info['format']}, {self._info['ranks']} ranks>"

    def _ask(self, depth: int, **question: object) -> Answer:
        """`depth` is that of the user's own call, which a warning names."""
        answer = ask([*self._options, *flags(**question), "--", *self._inputs], self._folder)
        for text in (warning["text"] for warning in answer.header["warnings"]):
            if text not in self._warned:
                self._warned.add(text)
                warnings.warn(text, TraceWarning, stacklevel=depth)
        return answer

    def _table(self, **question: object) -> "DataFrame":
        return library("pandas").DataFrame(self._ask(4, **question).columns, copy=False)

    def info(self) -> dict[str, Any]:
        """What the input holds: its format, ranks, lanes, span and warnings."""
        return self._ask(3, ask="info").header

    def report(self, *, step: Optional[str] = None) -> Report:
        """Why the run is slow. `step` names the function that is called once in each iteration."""
        return Report(self._ask(3, ask="report", step=step).header)

    def profile(self, *, tree: bool = False, by_site: bool = False) -> "DataFrame":
        """Time by function, by call path with `tree`, or by MPI or I/O call and source line with `by_site`."""
        if tree and by_site:
            raise Error("tree and by_site are different tables. Ask for one of them.")
        return self._table(ask="call_sites" if by_site else "profile", tree=tree)

    def sites(self, *, by_thread: bool = False, by_peer: bool = False, internal: bool = False) -> "DataFrame":
        """Transfers, barriers and allocations for each source line. `internal` counts the runtime's own too."""
        return self._table(ask="sites", by_thread=by_thread, by_peer=by_peer, internal=internal)

    def matrix(self, *, internal: bool = False) -> "DataFrame":
        """The traffic between each pair of ranks, or the bandwidth of a fabric test."""
        return self._table(ask="matrix", internal=internal)

    def calls(self, name: Optional[str] = None, *, regex: bool = False) -> "DataFrame":
        """A row for each call, by lane and begin: rank, lane, name, depth, begin_ns and end_ns.

        With `name`, only the calls of that function, or with `regex` of all whose names match it.
        """
        return self._table(ask="calls", name=name, regex=regex)


def open(*inputs: Union[Input, Iterable[Input]], ranks: Union[str, int, Iterable[int], None] = None,
         hosts: Optional[str] = None, from_: Optional[Time] = None, until: Optional[Time] = None,
         clock: Optional[str] = None, jobs: Optional[int] = None, memory: Union[str, int, None] = None,
         cache: Optional[Input] = None) -> Run:
    """Reads the files, folders or patterns of one run, and keeps its index in the cache. Raises `Error`.

    The options are the commands': `ranks="0-3,8"` or a list of numbers, `hosts="cn0*"`, `from_="200ms"`, `until=1.5`
    in seconds, `clock="raw"`, `jobs=4`, `memory="2G"`. Damage in the input gives a `TraceWarning`.
    """
    paths = [os.fspath(path) for one in inputs for path in ([one] if isinstance(one, (str, os.PathLike)) else one)]
    if not paths:
        raise Error('name a trace, as in ranksight.open("run").')
    if isinstance(ranks, Iterable) and not isinstance(ranks, str):
        ranks = ",".join(map(str, ranks))
    from_, until = (f"{time:.9f}" if isinstance(time, float) else time for time in (from_, until))
    return Run(paths, flags(ranks=ranks, hosts=hosts, from_=from_, until=until, clock=clock, jobs=jobs, memory=memory,
                            cache=cache and os.fspath(cache)))
