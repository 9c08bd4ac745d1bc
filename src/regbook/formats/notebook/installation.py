"""The instructions for running the notebooks, for `{installation}` and for each notebook."""

from docutils import nodes

from regbook.formats.notebook.wheel import read_python_version

ARCHIVE_FILENAME = "notebooks.zip"
ENVIRONMENT = "env"  # not .venv, which is a contributor's environment
WORKING_DIRECTORY = "../book-notebooks"  # outside _build/, which every build replaces


def create_instructions(wheel_filename: str, base_url: str) -> list[nodes.Node]:
    """`base_url` is the site's URL, or "" if it is unknown."""
    version = read_python_version()
    site_url = base_url and base_url.rstrip("/") + "/"
    # Quoted, because a shell gives `&` and parentheses in a URL a meaning.
    wheel = f'"{site_url}{wheel_filename}"' if site_url else wheel_filename

    def create_commands(python: str, scripts: str) -> nodes.literal_block:
        return _create_listing(
            f"{python} -m venv {ENVIRONMENT}",
            f"{scripts}pip install jupyterlab",
            f"{scripts}pip install --only-binary :all: {wheel}",
            f"{scripts}jupyter-lab",
        )

    requirements = _create_paragraph(
        "You need ",
        _create_link(f"Python {version}", "https://www.python.org/downloads/"),
        " (on Debian and Ubuntu, with the package ",
        nodes.literal(text="python3-venv"),
        "). ",
    )
    if site_url:
        requirements += _create_paragraph(
            "Download ",
            _create_link("the notebooks", site_url + ARCHIVE_FILENAME),
            ", unpack them, and open a terminal in their folder.",
        ).children
    else:
        requirements += _create_paragraph(
            "From the Download menu of the book’s site, save ",
            nodes.emphasis(text="All notebooks"),
            " and unpack it. Open a terminal in the folder that holds the ",
            nodes.literal(text=".whl"),
            " file.",
        ).children
    instructions: list[nodes.Node] = [
        requirements,
        _create_paragraph("On Linux or macOS, type:"),
        create_commands(f"python{version}", f"{ENVIRONMENT}/bin/"),
        _create_paragraph("On Windows, in Command Prompt or PowerShell:"),
        create_commands(f"py -{version}", f".\\{ENVIRONMENT}\\Scripts\\"),
        _create_paragraph(
            "The last line opens JupyterLab. Next time, it is the only one you need."
        ),
    ]
    if not site_url:
        instructions += [
            _create_paragraph(
                "If you have built the book from its repository, there is nothing to download. "
                "Begin there with these two lines (on Windows, type ",
                nodes.literal(text="py"),
                " for ",
                nodes.literal(text="python3"),
                "):",
            ),
            _create_listing(
                f"python3 -m zipfile -e _build/html/{ARCHIVE_FILENAME} {WORKING_DIRECTORY}",
                f"cd {WORKING_DIRECTORY}",
            ),
        ]
    return instructions


def _create_paragraph(*parts: str | nodes.Element) -> nodes.paragraph:
    children = (part if isinstance(part, nodes.Element) else nodes.Text(part) for part in parts)
    return nodes.paragraph("", "", *children)


def _create_link(text: str, url: str) -> nodes.reference:
    return nodes.reference("", text, refuri=url)


def _create_listing(*commands: str) -> nodes.literal_block:
    text = "\n".join(commands)
    return nodes.literal_block(text, text, language="text")
