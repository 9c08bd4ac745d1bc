import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from regbook.errors import Diagnostic
from regbook.execute import worker
from regbook.execute.runner import Runner
from regbook.project.limits import Limits


@pytest.fixture(autouse=True)
def restore_environment(monkeypatch):
    """The fork server's variables would otherwise reach the subprocesses of later tests."""
    for name, value in worker.WORKER_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def runner():
    with Runner(Path(), Limits()) as runner:
        yield runner


def test_an_exception_keeps_its_traceback(runner):
    with runner.open_worker() as process, pytest.raises(ValueError, match=r"statistics\.py"):
        list(process.stream_results("statistics:mean", [], timeout=60))


def test_a_check_whose_worker_exits_is_reported_at_its_own_location(runner):
    on_exit = Diagnostic(Path("page.md"), 7, "the check", "worker-exit")
    [diagnostic] = runner.submit_check(on_exit, "os:_exit", 3).result(timeout=120)
    assert str(diagnostic) == "page.md:7: the check terminated its process (exit status 3)"


def test_an_import_that_hangs_times_out(monkeypatch, tmp_path):
    (tmp_path / "hanging.py").write_text("import time\ntime.sleep(100)\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(worker, "IMPORT_TIMEOUT_SECONDS", 1)
    deadline = time.monotonic() + 60
    with pytest.raises(worker.WorkerExitError) as error:
        list(worker.Worker(is_preloaded=False).stream_results("hanging:main", timeout=100))
    assert error.value.status is None and time.monotonic() < deadline


@pytest.mark.skipif(os.name != "posix", reason="Windows has no fork server")
def test_the_fork_server_starts_before_any_worker():
    code = (
        "import psutil; from regbook.execute.worker import start_fork_server; start_fork_server()\n"
        "import time; time.sleep(0.5)\n"
        "print([child.cmdline() for child in psutil.Process().children()])"
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120)
    assert "regbook.execute.kernel.preload" in output
