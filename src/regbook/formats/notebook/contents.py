"""What the notebooks and the wheel of one build contain."""

from dataclasses import dataclass

from sphinx.environment import BuildEnvironment

from regbook.errors import BookError
from regbook.execute.page_execution import PageExecution
from regbook.execute.results import CHART_MIME_TYPE
from regbook.formats.notebook.cell_selection import select_cells
from regbook.formats.notebook.python_source import find_imported_packages, parse_cell
from regbook.formats.notebook.wheel import Wheel, WheelFactory, read_data_files
from regbook.project.cells import Cell
from regbook.publish.build_state import get_build_state


@dataclass(frozen=True)
class NotebookContents:
    code_cells: dict[int, Cell]  # by index in the page
    packages: set[str]  # the top-level packages that the cells import
    has_charts: bool


class DownloadContents:
    def __init__(self) -> None:
        self.pages: dict[str, NotebookContents] = {}
        self.installation_docnames: set[str] = set()  # the pages that have `{installation}`
        self.wheel: Wheel | None = None

    @property
    def notebooks(self) -> dict[str, NotebookContents]:
        return {name: page for name, page in sorted(self.pages.items()) if page.code_cells}

    def update_wheel(self, env: BuildEnvironment) -> None:
        """Call this after all pages are read: the wheel's filename depends on every one."""
        state = get_build_state(env)
        packages = {*notebook.packages for notebook in self.notebooks.values()}
        self.wheel = None
        if not ("regbook" in packages or (self.notebooks and self.installation_docnames)):
            return
        results = [*execution.result.task_results for execution in state.pages.values()]
        filenames = {*result.files_read for result in results}
        # `{data-sets}` links to every data set.
        used_paths = {(state.book.root / name).resolve() for name in {*filenames, *env.dlfiles}}
        try:
            data_files = read_data_files(state.book.root, used_paths)
        except BookError as error:
            state.add_diagnostics(error.diagnostics)
        else:
            self.wheel = state.get_store(WheelFactory).create_wheel(data_files, packages)


def analyze_page(execution: PageExecution) -> NotebookContents:
    mime_types = {
        index: {*output.get("data", ()) for output in outputs}
        for index, outputs in execution.outputs.items()
    }
    cells = {i: cell for i, cell in enumerate(execution.page.cells) if cell.kind == "code"}
    cells = select_cells(cells, displaying={index for index, types in mime_types.items() if types})
    imported = {*find_imported_packages(parse_cell(cell.source)) for cell in cells.values()}
    # A module beside the page shadows any distribution of the same name.
    directory = execution.page.path.parent
    packages = {
        name
        for name in imported
        if not any((directory / path).is_file() for path in (f"{name}.py", f"{name}/__init__.py"))
    }
    has_charts = any(CHART_MIME_TYPE in mime_types.get(index, ()) for index in cells)
    return NotebookContents(cells, packages, has_charts)
