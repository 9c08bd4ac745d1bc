"""CPU time to read, typeset and check the book's derivations, data comparisons included.

python -m benchmarks.derivations
"""

import sys
import time
from pathlib import Path

from regbook.derive import BlockSource, DataLine, PageScope, audit_page, typeset_block
from regbook.execute.page_execution import start_execution
from regbook.execute.runner import Runner
from regbook.project.book import Book
from regbook.project.expressions import find_data_lines
from regbook.project.pages import read_page
from tests.derive.markdown_sources import find_derivations


def bind_data_lines(source: BlockSource, arrays_by_line: dict[int, object]) -> BlockSource:
    lines, data_lines = source.text.split("\n"), []
    for index, *fields in find_data_lines(source.text):
        lines[index], line = "", source.line + index
        data_lines.append(DataLine(line, *fields, arrays_by_line[line]))
    return source._replace(text="\n".join(lines), data_lines=tuple(data_lines))


def main() -> None:
    book = Book(Path(__file__).parent.parent)
    pages = {}
    with Runner(book.root, book.config.limits) as runner:
        executions = [start_execution(read_page(book, p), runner) for p in book.pages.values()]
        for execution in executions:
            results, path = execution.result.task_results, execution.page.path
            arrays = {r.task.line: r.array for r in results if r.task.kind == "array"}
            sources = find_derivations(path.read_text(), path)
            pages[path.name] = [bind_data_lines(source, arrays) for source in sources]
    durations, blocks = {}, []
    for name, sources in pages.items():
        start, scope = time.process_time(), PageScope()
        for source in sources:
            blocks.append(scope.read_block(source))
            typeset_block(blocks[-1], {})
        if diagnostics := audit_page(sources):
            sys.exit("\n".join(map(str, diagnostics)))
        durations[name] = time.process_time() - start
    step_count = sum(block.step_count for block in blocks)
    print(f"{len(blocks)} blocks, {step_count} steps, {sum(durations.values()):.2f} s of CPU")
    for name in sorted(durations, key=durations.__getitem__, reverse=True)[:3]:
        print(f"{durations[name]:.2f} s  {name}")


if __name__ == "__main__":
    main()
