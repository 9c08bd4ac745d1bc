"""Format a fit as text, as an HTML table and as an equation."""

import math
from dataclasses import dataclass
from html import escape

LATEX_ESCAPES = str.maketrans(
    {character: "{\\" + character + "}" for character in "_%&#${}"}
    | {"\\": "∖", "^": "ˆ", "~": "∼"}  # homoglyphs, as these three have no portable escape
)


@dataclass(frozen=True, repr=False)
class Equation:
    response: str
    coefficients: dict[str, float]
    digits: int

    def __repr__(self) -> str:
        return f"{self.response} = {self._format_right_side(latex=False)}"

    def _repr_latex_(self) -> str:
        return (
            rf"$\widehat{{{_escape_latex(self.response)}}} = {self._format_right_side(latex=True)}$"
        )

    def _format_right_side(self, *, latex: bool) -> str:
        text = ""
        for term, value in self.coefficients.items():
            decimal_places = self.digits
            if 0 < abs(value) < 1:
                decimal_places = max(
                    decimal_places, min(decimal_places, 2) - 1 - math.floor(math.log10(abs(value)))
                )
            text += f" {'-' if value < 0 else '+'} {abs(value):.{decimal_places}f}"
            if term != "Intercept":
                text += rf"\,{_escape_latex(term)}" if latex else f" {term}"
        return text[3:] if text.startswith(" +") else "-" + text[3:]


def _escape_latex(name: str) -> str:
    return rf"\text{{{name.translate(LATEX_ESCAPES)}}}"


@dataclass(frozen=True)
class FitSummary:
    """The values that a fit displays. `std_errors` and `p_values` are ordered like `estimates`."""

    formula: str
    row_description: str
    estimates: dict[str, float]
    std_errors: list[float]
    p_values: list[float]
    has_intercept: bool
    r_squared: float
    sigma: float
    df_residual: int

    def format_text(self) -> str:
        rows = self._format_rows()
        term_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = [
            "  ".join([term.ljust(term_width), *map(str.rjust, cells, widths, strict=False)])
            for term, *cells in rows
        ]
        return "\n".join([self._title, *lines, *self._format_notes()])

    def format_html(self) -> str:
        header, *rows = self._format_rows()
        notes = " ".join(self._format_notes())
        return (
            f"<table><caption>{escape(self._title)}</caption>"
            f"<thead>{_format_html_row('th', header)}</thead>"
            f"<tbody>{''.join(_format_html_row('td', cells) for cells in rows)}</tbody>"
            f'<tfoot><tr><td colspan="{len(header)}">{escape(notes)}</td></tr></tfoot>'
            "</table>"
        )

    @property
    def _title(self) -> str:
        return f"Least squares fit of {self.formula}"

    def _format_rows(self) -> list[list[str]]:
        estimates = self.estimates.items()
        if self.sigma == 0:
            return [["term", "estimate"], *([term, _format_number(b)] for term, b in estimates)]
        rows = [["term", "estimate", "std_error", "statistic", "p_value"]]
        for (term, b), se, p in zip(estimates, self.std_errors, self.p_values, strict=True):
            p_value = "<0.001" if p < 0.001 else f"{p:.3f}"
            rows.append([term, _format_number(b), _format_number(se), f"{b / se:z.2f}", p_value])
        return rows

    def _format_notes(self) -> list[str]:
        if self.sigma == 0:
            return [f"{self.row_description}. The fit is exact, so there is no error to estimate."]
        label = "R-squared" if self.has_intercept else "Uncentred R-squared (no intercept)"
        degrees = "1 degree" if self.df_residual == 1 else f"{self.df_residual} degrees"
        return [
            f"{self.row_description}. {label} {self.r_squared:.3f}.",
            f"Residual standard deviation {_format_number(self.sigma)} on {degrees} of freedom.",
        ]


def _format_html_row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _format_number(value: float) -> str:
    """Four significant figures. Rounding twice makes a tie such as 1.0625 reproducible."""
    value = float(f"{value:.10g}")
    return f"{value:.0f}" if value == 0 or 1e3 <= abs(value) < 1e9 else f"{value:#.4g}".rstrip(".")
