"""Worker processes that have a timeout, and that never outlive their parent."""

import contextlib
import ctypes
import faulthandler
import multiprocessing
import os
import pkgutil
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterator
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
lazy from multiprocessing import forkserver

WORKER_ENVIRONMENT = {
    # Pages run in parallel, and single-threaded BLAS sums in the same order everywhere.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    # A page's output must not depend on the terminal, the locale or the run.
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # Assertions and warnings are checks.
    "PYTHONOPTIMIZE": "",
    "PYTHONWARNINGS": "",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
}
IMPORT_TIMEOUT_SECONDS = 300


class WorkerExitError(Exception):
    """The worker exited with `status`, or timed out (None), before it had responded."""

    def __init__(self, status: int | None) -> None:
        super().__init__(status)
        self.status = status


@cache
def start_fork_server() -> Any:
    """Start importing the libraries in the background, and return the multiprocessing context."""
    os.environ.update(WORKER_ENVIRONMENT)  # multiprocessing has no parameter for the environment
    # It also passes this interpreter's -O and -W options on, even if they came from variables.
    ctypes.pythonapi.PyConfig_Set(b"optimization_level", ctypes.py_object(0))
    sys.warnoptions.clear()
    method = os.environ.get("REGBOOK_START_METHOD", "spawn" if os.name == "nt" else "forkserver")
    context = multiprocessing.get_context(method)
    if method == "forkserver":
        context.set_forkserver_preload(["regbook.execute.kernel.preload"])
        # Undocumented, so it has a test. `Process.start` would block until the imports finish.
        forkserver.ensure_running()
    return context


class Worker:
    """A new process that calls functions on request, one at a time."""

    def __init__(self, is_preloaded: bool = True) -> None:
        context = start_fork_server() if is_preloaded else multiprocessing.get_context("spawn")
        self._connection: Connection
        self._connection, child_connection = context.Pipe()
        self._process: Any = context.Process(target=_serve_requests, args=(child_connection,))
        self._process.start()
        self._kill_lock = threading.Lock()
        child_connection.close()

    def stream_results(self, function_name: str, *arguments: Any, timeout: float) -> Iterator[Any]:
        """Yield what `module:function` returns, or each item it yields, each within `timeout`.

        The function is passed by name so that only the worker has to import it. If it is a
        class, the worker keeps the instance, and a name without a module is one of its methods.
        """
        try:
            self._connection.send((function_name, arguments, timeout))
            current_timeout: float = IMPORT_TIMEOUT_SECONDS
            while self._connection.poll(current_timeout):
                message_type, payload = self._connection.recv()
                current_timeout = timeout
                if message_type == "end":
                    return
                if message_type == "error":
                    raise payload
                if message_type == "item":
                    yield payload
        except EOFError, ConnectionError:
            self._process.join(5)
            raise WorkerExitError(self._process.exitcode or 0) from None
        self.kill()
        raise WorkerExitError(None)

    def kill(self) -> None:
        """Kill the process and its descendants."""
        with self._kill_lock:
            if sys.platform != "win32":
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
            self._process.join()


class RemoteObject:
    """A proxy that calls the methods of the instance that a worker holds."""

    def __init__(self, worker: Worker, timeout: float) -> None:
        self._worker, self._timeout = worker, timeout

    def __getattr__(self, method_name: str) -> Callable[..., Any]:
        def call_method(*arguments: Any) -> Any:
            [result] = self._worker.stream_results(method_name, *arguments, timeout=self._timeout)
            return result

        return call_method


def _serve_requests(connection: Connection) -> None:
    if sys.platform != "win32":
        os.setsid()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        handler = _RequestHandler(connection)
        while True:
            handler.handle_request(*connection.recv())
    _kill_process_group()


class _RequestHandler:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._devnull = Path(os.devnull).open("wb")  # noqa: SIM115
        self._instance: object = None

    def handle_request(self, name: str, arguments: tuple[Any, ...], timeout: float) -> None:
        def send_message(message_type: str, payload: Any = None) -> None:
            self._connection.send((message_type, payload))
            # This exits even if the parent is killed while C code holds the interpreter lock.
            faulthandler.dump_traceback_later(2 * timeout + 10, file=self._devnull, exit=True)

        try:
            function = pkgutil.resolve_name(name) if ":" in name else getattr(self._instance, name)
            send_message("ready")
            result = function(*arguments)
            if isinstance(function, type):
                self._instance, result = result, None
            for item in result if isinstance(result, Generator) else [result]:
                send_message("item", item)
            send_message("end")
        except Exception as error:
            error.add_note(f"In the worker process:\n{traceback.format_exc()}")  # pickle drops it
            send_message("error", error)
        faulthandler.cancel_dump_traceback_later()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _kill_process_group()


def _kill_process_group() -> None:
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)
