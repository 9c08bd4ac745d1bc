"""The benchmark's book: the same generated chapters, for Jupyter Book 1 or for Quarto."""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

type Flavor = Literal["jb1", "quarto"]

WORDS = """the a of and to in is that we for with model residual estimate variance
predictor response slope intercept sample error least squares fitted value leverage
design matrix column space projection interval test hypothesis normal independent
constant assumption bias coefficient observation data mean linear unbiased""".split()  # noqa: SIM905

EQUATIONS = (
    r"y_i = \beta_0 + \beta_1 x_{i} + \varepsilon_i",
    r"\hat\beta = (X^\top X)^{-1} X^\top y",
    r"\operatorname{Var}(\hat\beta) = \sigma^2 (X^\top X)^{-1}",
    r"R^2 = 1 - \frac{\sum_i (y_i - \hat y_i)^2}{\sum_i (y_i - \bar y)^2}",
    r"t_j = \frac{\hat\beta_j}{s \sqrt{[(X^\top X)^{-1}]_{jj}}}",
)

# Twelve cells: three tables, three charts, six that compute or print.
CELLS = (
    (
        "import altair as alt\nimport numpy as np\nimport pandas as pd\n"
        "from scipy import stats\n\nrng = np.random.default_rng(SEED)"
    ),
    (
        "n = 120\ndf = pd.DataFrame({'x': rng.normal(size=n), 'z': rng.uniform(size=n)})\n"
        "df['y'] = 1 + 2 * df.x - df.z + rng.normal(size=n)\ndf.head()"
    ),
    "alt.Chart(df, description='y against x').mark_point().encode(x='x', y='y', color='z')",
    (
        "X = np.column_stack([np.ones(n), df.x, df.z])\n"
        "beta, *_ = np.linalg.lstsq(X, df.y, rcond=None)\nbeta"
    ),
    (
        "df['fit'] = X @ beta\ndf['resid'] = df.y - df.fit\n"
        "s2 = (df.resid**2).sum() / (n - 3)\nprint(f'variance = {s2:.4f}')"
    ),
    (
        "se = np.sqrt(s2 * np.diag(np.linalg.inv(X.T @ X)))\n"
        "p = 2 * stats.t.sf(abs(beta / se), n - 3)\n"
        "pd.DataFrame({'estimate': beta, 'se': se, 'p': p}).round(4)"
    ),
    (
        "points = alt.Chart(df).mark_circle().encode(x='fit', y='resid')\n"
        "trend = points.transform_loess('fit', 'resid').mark_line(color='red')\n"
        "(points + trend).properties(description='Residuals against fitted values')"
    ),
    "print(stats.shapiro(df.resid))",
    (
        "rows = rng.integers(n, size=(200, n))\ny = df.y.to_numpy()\n"
        "boot = pd.DataFrame(\n"
        "    [np.linalg.lstsq(X[i], y[i], rcond=None)[0] for i in rows],\n"
        "    columns=['b0', 'b1', 'b2'],\n)"
    ),
    "boot.describe().round(3)",
    (
        "bars = alt.Chart(boot, description='Bootstrap slopes').mark_bar()\n"
        "bars.encode(alt.X('b1').bin(maxbins=20), y='count()')"
    ),
    "print('marker 0', round(stats.linregress(df.x, df.y).slope, 4))",
)
SECTIONS, EQUATIONS_PER_SECTION, WORDS_PER_PARAGRAPH = 5, 3, 80


@dataclass(frozen=True)
class Syntax:
    """The markup that differs between MyST and Quarto."""

    quarto: bool

    def format_heading(self, level: int, title: str, label: str) -> str:
        line = f"{'#' * level} {title}"
        return f"{line} {{#{label}}}" if self.quarto else f"({label})=\n{line}"

    def format_equation(self, tex: str, label: str) -> str:
        return f"$$\n{tex}\n$$ " + (f"{{#{label}}}" if self.quarto else f"({label})")

    def format_cell(self, code: str) -> str:
        info_string = "{python}" if self.quarto else "{code-cell} ipython3"
        return f"```{info_string}\n{code}\n```"

    def format_reference(self, role: str, label: str) -> str:
        return f"@{label}" if self.quarto else f"{{{role}}}`{label}`"

    def format_front_matter(self) -> str:
        if self.quarto:
            return "---\njupyter: python3\n---\n\n"
        return (
            "---\njupytext:\n  text_representation:\n    extension: .md\n"
            "    format_name: myst\nkernelspec:\n  display_name: Python 3\n"
            "  language: python\n  name: python3\n---\n\n"
        )


def generate_paragraph(rng: random.Random) -> str:
    sentences = (
        " ".join(rng.choices(WORDS, k=16)).capitalize() + "."
        for _ in range(WORDS_PER_PARAGRAPH // 16)
    )
    return " ".join(sentences) + r" Here $\hat\beta_1$ estimates $\beta_1$."


def generate_chapter(number: int, chapter_count: int, syntax: Syntax) -> str:
    rng = random.Random(number)
    cells = [code.replace("SEED", str(number)) for code in CELLS]
    next_chapter = number % chapter_count + 1
    blocks = [syntax.format_heading(1, f"Chapter {number}", f"sec-c{number}")]
    for section_index in range(SECTIONS):
        blocks.append(
            syntax.format_heading(
                2, f"Topic {number}-{section_index}", f"sec-c{number}-{section_index}"
            )
        )
        for equation_index in range(EQUATIONS_PER_SECTION):
            blocks.append(generate_paragraph(rng))
            blocks.append(
                syntax.format_equation(
                    rng.choice(EQUATIONS), f"eq-c{number}-{section_index}-{equation_index}"
                )
            )
            if cells:
                blocks.append(syntax.format_cell(cells.pop(0)))
        section = syntax.format_reference("ref", f"sec-c{next_chapter}-{section_index}")
        equation = syntax.format_reference("eq", f"eq-c{next_chapter}-{section_index}-0")
        blocks.append(f"See {section} and {equation}.")
    blocks.append("Prose revision 0.")
    return syntax.format_front_matter() + "\n\n".join(blocks) + "\n"


def create_config_files(flavor: Flavor, names: list[str]) -> dict[str, object]:
    """Configuration files by name; they are written as JSON, which is valid YAML."""
    if flavor == "quarto":
        chapters = [f"{name}.qmd" for name in ["index", *names]]
        return {
            "_quarto.yml": {
                "project": {"type": "book"},
                "book": {"title": "Synthetic", "chapters": chapters},
                "format": "html",
                "execute": {"freeze": False},
            }
        }
    return {
        "_config.yml": {"title": "Synthetic", "execute": {"execute_notebooks": "auto"}},
        "_toc.yml": {
            "format": "jb-book",
            "root": "index",
            "chapters": [{"file": name} for name in names],
        },
    }


def write_book(book_directory: Path, flavor: Flavor, chapters: int) -> None:
    syntax = Syntax(quarto=flavor == "quarto")
    suffix = ".qmd" if syntax.quarto else ".md"
    names = [f"ch{number:03d}" for number in range(1, chapters + 1)]
    files = {f"index{suffix}": "# Preface\n\nA synthetic book.\n"}
    for number, name in enumerate(names, start=1):
        files[name + suffix] = generate_chapter(number, chapters, syntax)
    for name, config in create_config_files(flavor, names).items():
        files[name] = json.dumps(config, indent=2) + "\n"
    for name, text in files.items():
        path = book_directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
