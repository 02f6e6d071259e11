import os
import re

import pytest
from support import LEAK_OPTIONS

MPI_SETTINGS = {
    # Open MPI refuses root and more ranks than cores.
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    # Jobs that run side by side would all be bound to the first cores, and spin there.
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    # It would look for network cards for 0.2 s at each start, and sleep for 2 s when a rank fails.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    # hwloc's plug-ins leak, and are unloaded before a suppression could name them.
    "HWLOC_PLUGINS_PATH": os.devnull,
}


@pytest.fixture(scope="session")
def mpi_sessions(tmp_path_factory):
    """One for each worker: a launcher that ends removes the folder in which another may just be starting."""
    return tmp_path_factory.mktemp("mpi")


@pytest.fixture(autouse=True)
def own_surroundings(tmp_path_factory, monkeypatch, mpi_sessions):
    """No test sees the user's cache, settings or terminal."""
    for name in [name for name in os.environ if name.startswith("RANKSIGHT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("RANKSIGHT_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("LSAN_OPTIONS", LEAK_OPTIONS)
    # Some tests preload a library into a build that has the sanitizer.
    monkeypatch.setenv("ASAN_OPTIONS", "verify_asan_link_order=0:" + os.environ.get("ASAN_OPTIONS", ""))
    monkeypatch.setenv("OMPI_MCA_orte_tmpdir_base", str(mpi_sessions))
    for name, value in MPI_SETTINGS.items():
        monkeypatch.setenv(name, value)
    for name in ("COLUMNS", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """A test that fails for the lack of libotf2, which is optional, counts as skipped."""
    report = (yield).get_result()
    if report.failed and re.search("built without libotf2|libotf2 is not installed$",
                                   f"{report.longrepr.reprcrash.message}\n{report.capstderr}", re.MULTILINE):
        report.outcome, report.longrepr = "skipped", (report.fspath, 0, "this build has no libotf2")
