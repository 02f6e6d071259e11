"""Tells why a parallel job is slow.

    run = ranksight.open("run")
    run.report()     # the verdict; in Jupyter it shows as its page
    run.profile()    # a pandas DataFrame
"""

from .engine import Error, TraceWarning
from .run import Report, Run, open
from .timers import timer

__all__ = ["Error", "Report", "Run", "TraceWarning", "open", "timer"]
