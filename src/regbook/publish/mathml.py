"""Converts LaTeX to MathML."""

import re
from functools import cache

from lxml import etree
from math_core import LatexError, LatexToMathML

# Environments that make a whole display, and the equivalent for use inside one.
INNER_ENVIRONMENTS = {
    "align": "aligned",
    "flalign": "aligned",
    "gather": "gathered",
    "multline": "gathered",
    "equation": "gathered",
}
DISPLAY_ENVIRONMENT = re.compile(rf"\\(begin|end)\s*\{{({'|'.join(INNER_ENVIRONMENTS)})\*?\}}")
INNERMOST_ENVIRONMENT = re.compile(r"\\begin\s*\{(?:(?!\\begin\b).)*?\\end\s*\{[^}]*\}", re.DOTALL)
SUBSTACK = re.compile(r"\\substack\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
ROW_BREAK = re.compile(r"\\\\(?!\s*(?:\[[^]]*\]\s*)?(?:\\hline\s*)?\\end\b)")

# What math-core would drop, misnumber or explain badly.
UNSUPPORTED_SYNTAX = {
    r"\{\w+\} ?`": "the only roles that work inside a formula are {eval}`...` and {given}`...`",
    r"(?m)^[ \t]*[^%\s].*(?<!\\)%": r"% hides the rest of its line; write \% for per cent",
    r"\\(tag|label)\b": r"\tag and \label are not supported; number it with $$ ... $$ (label)",
    r"\\(eq)?ref\b": "a formula cannot hold a reference; write {eq}`label` in the sentence",
    r"(?<!\\)\$": r"$ cannot appear inside a formula; close \text{...} before the maths",
    r"\\begin\s*\{(alignat|eqnarray)": "alignat and eqnarray are not supported; use aligned",
}

OVERLINE = "\N{COMBINING LOW LINE}"
# Where Chromium would misdraw math-core's output. The site's style sheet has the rest.
BROWSER_FIXES = {
    "&ApplyFunction;": "\N{FUNCTION APPLICATION}",  # XML has no such entity
    "<mo>(?=[′″‴⁗]<)": '<mo class="prime">',
    ">\N{COMBINING RIGHT ARROW ABOVE}<": ' class="vector">→<',
    '<mo stretchy="true"(?= lspace)': '<mo stretchy="true" symmetric="true"',  # \middle
    r"(<msub>|<msup>|<msubsup>)(<mo [^>]*minsize.*?</mo>)": r"\1<mrow>\2</mrow>",  # \bigr)^2
    '<mspace width="3.5em"/>(?=</mover></m)': "<mspace/>",  # the slack of \xrightarrow
}


class MathError(ValueError):
    """The formula cannot be typeset as it was written."""


@cache
def _create_converter(macros: frozendict[str, str]) -> LatexToMathML:
    return LatexToMathML(
        macros={"mbox": r"\text{#1}", **macros}, fancy_error=False, allow_unreliable_rendering=True
    )


@cache
def convert_to_mathml(tex: str, display: bool, macros: frozendict[str, str]) -> str:
    """Return one `<math>` element as well-formed XML, or raise `MathError`."""
    if environment := DISPLAY_ENVIRONMENT.search(tex):
        name = environment[2]
        raise MathError(
            f"{name} makes a display of its own, so it cannot go inside dollars; "
            f"use \\begin{{{INNER_ENVIRONMENTS[name]}}}"
        )
    for pattern, cause in UNSUPPORTED_SYNTAX.items():
        if re.search(pattern, tex):
            raise MathError(cause)
    tex = re.sub(r"\\(begin|end)\s*\{split\}", r"\\\1{aligned}", tex)
    tex = re.sub(r"(?<!\\)\\(newline|cr)\b", r"\\\\", tex)
    tex = SUBSTACK.sub(r"\\begin{subarray}{c}\1\\end{subarray}", tex)
    if display:
        tex = _wrap_rows(tex)
    try:
        mathml = _create_converter(macros).convert_with_local_state(tex, displaystyle=display)
    except LatexError as error:
        raise MathError(re.sub(r"^\d+: ", "", str(error)).rstrip(".")) from None
    if len(ROW_BREAK.findall(tex)) > mathml.count("<mtr") - mathml.count("<mtable"):
        raise MathError(r"\\ cannot break a line here; put the lines in \begin{aligned}")
    return _adapt_for_browsers(mathml)


def _wrap_rows(tex: str) -> str:
    r"""Sphinx lets a display use `\\` and `&` with no environment around them."""
    outside = tex = tex.strip().removesuffix("\\\\")
    match_count = 1
    while match_count:
        outside, match_count = INNERMOST_ENVIRONMENT.subn("", outside)
    if re.search(r"(?<!\\)&", outside):
        return f"\\begin{{aligned}}{tex}\n\\end{{aligned}}"
    if "\\\\" in outside:
        return f"\\begin{{gathered}}{tex}\n\\end{{gathered}}"
    return tex


def _adapt_for_browsers(mathml: str) -> str:
    for pattern, replacement in BROWSER_FIXES.items():
        mathml = re.sub(pattern, replacement, mathml)
    if OVERLINE not in mathml:
        return mathml
    # Chromium draws \overline over the wrong letters, so the style sheet draws it instead.
    math = etree.fromstring(mathml)
    for operator in math.iter("mo"):
        if operator.text == OVERLINE and (parent := operator.getparent()) is not None:
            parent.set("class", "ruled")
    return etree.tostring(math, encoding="unicode")
