"""Starts the preview's threads, and restarts the builder whenever a change requires it."""

import contextlib
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from regbook.commands.serve.scheduler import BuildScheduler
from regbook.commands.serve.server import PreviewServer
from regbook.commands.serve.state import PreviewState
from regbook.commands.serve.watcher import watch_files


def serve_book(root: Path, port: int) -> None:
    state, stop_event = PreviewState(), threading.Event()
    try:
        server = PreviewServer(port, state)
    except OSError as error:
        message = f"cannot use port {port} ({error.strerror}); choose another with --port"
        raise OSError(error.errno, message) from None

    def forward_changes() -> None:
        for paths in watch_files(root, stop_event):
            state.add_changed_paths(paths)

    watcher = ThreadPoolExecutor(1).submit(forward_changes)
    # A failed watcher stops the scheduler, as the site would otherwise go stale silently.
    watcher.add_done_callback(lambda _: state.add_changed_paths({root / "_config.yml"}))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        print(f"Serving on http://127.0.0.1:{server.server_port}/ (Ctrl-C stops)")
        with contextlib.suppress(KeyboardInterrupt):
            while True:
                state.pop_changed_paths()  # a new builder reads every file
                if watcher.done():
                    break
                with tempfile.TemporaryDirectory(prefix="regbook-") as output_directory:
                    BuildScheduler(
                        root, Path(output_directory).resolve(), state
                    ).run_until_restart()
    finally:
        stop_event.set()
        watcher.result()
