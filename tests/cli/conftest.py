import os
import re

import pytest


@pytest.fixture(autouse=True)
def own_surroundings(tmp_path_factory, monkeypatch):
    """No test sees the user's cache, settings or terminal."""
    for name in [name for name in os.environ if name.startswith("RANKSIGHT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("RANKSIGHT_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    # Open MPI refuses root and more ranks than cores.
    for name in ("OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "OMPI_MCA_rmaps_base_oversubscribe"):
        monkeypatch.setenv(name, "1")
    for name in ("COLUMNS", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """A test that fails for the lack of libotf2, which is optional, counts as skipped."""
    report = (yield).get_result()
    if report.failed and re.search("built without libotf2|libotf2 is not installed$",
                                   f"{report.longrepr.reprcrash.message}\n{report.capstderr}", re.MULTILINE):
        report.outcome, report.longrepr = "skipped", (report.fspath, 0, "this build has no libotf2")
