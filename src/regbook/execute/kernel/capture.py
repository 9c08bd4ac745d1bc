"""Collects what a task prints and displays, in order, up to a limit."""

import ctypes
import json
import os
import re
import sys
import tempfile

from regbook.execute.results import Output

ANSI_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
CURSOR_MOVEMENT = re.compile(r"(\r(?!\n)|\r?\n|\x1b\[1?A)")


class OutputCapture:
    """Redirects file descriptors 1 and 2 to temporary files, to capture C code and subprocesses."""

    def __init__(self) -> None:
        self._outputs: list[Output] = []
        self._collected_bytes = 0
        self._files = {}
        for descriptor, name in ((1, "stdout"), (2, "stderr")):
            self._files[name] = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            os.dup2(self._files[name].fileno(), descriptor)
            setattr(sys, name, open(descriptor, "w", newline="\n", closefd=False))  # noqa: SIM115
        self._streams = (sys.stdout, sys.stderr)
        self._c_library = ctypes.CDLL(None) if os.name == "posix" else None

    @property
    def byte_count(self) -> int:
        """The size of the output since `pop_outputs` was last called."""
        pending = sum(os.fstat(file.fileno()).st_size for file in self._files.values())
        return self._collected_bytes + pending

    def add_output(self, output: Output) -> None:
        self.collect_streams()
        self._outputs.append(output)
        self._collected_bytes += len(json.dumps(output, default=str))

    def pop_outputs(self) -> list[Output]:
        self.collect_streams()
        outputs, self._outputs, self._collected_bytes = self._outputs, [], 0
        _apply_cursor_movements(outputs)
        return [output for output in outputs if output.get("text") != ""]

    def collect_streams(self) -> None:
        for stream in self._streams:
            stream.flush()
        if self._c_library:
            self._c_library.fflush(None)
        for name, file in self._files.items():
            file.seek(0)
            if data := file.read():
                file.seek(0)
                file.truncate()
                self._collected_bytes += len(data)
                text = data.decode(errors="replace")
                self._outputs.append({"output_type": "stream", "name": name, "text": text})


def _apply_cursor_movements(outputs: list[Output]) -> None:
    """Leave in each stream only the text that a terminal would end up showing."""
    for name in ("stdout", "stderr"):
        streams = [output for output in outputs if output.get("name") == name]
        # The fragments of each line, with the index of the output that wrote them.
        lines: list[list[tuple[int, str]]] = [[]]
        line_break_owners: list[int] = []
        row = 0
        for index, output in enumerate(streams):
            for token in filter(None, CURSOR_MOVEMENT.split(output["text"])):
                if token == "\r":
                    lines[row] = []
                elif token.endswith("\n"):
                    row += 1
                    if row == len(lines):
                        lines.append([])
                        line_break_owners.append(index)
                elif CURSOR_MOVEMENT.fullmatch(token):
                    row = max(row - 1, 0)
                else:
                    lines[row].append((index, ANSI_ESCAPE.sub("", token)))
        fragments: list[list[str]] = [[] for _ in streams]
        for row, line in enumerate(lines):
            for index, text in line:
                fragments[index].append(text)
            if row < len(line_break_owners):
                owner = max([line_break_owners[row], *(index for index, _ in line)])
                fragments[owner].append("\n")
        for output, texts in zip(streams, fragments, strict=True):
            output["text"] = "".join(texts)
