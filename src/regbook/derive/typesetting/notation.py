"""How a name is typeset: `beta1hat` is a hatted beta with the subscript 1."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from regbook.derive.errors import DerivationError, locate_errors
from regbook.derive.syntax.statement_parser import SHOW_STATEMENT
from regbook.derive.typesetting.brackets import wrap_in_delimiters

GREEK = (
    "alpha beta gamma delta zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega ell"
)
LETTERS = {name: f"\\{name}" for name in GREEK.split()}
LETTERS |= {"eps": r"\varepsilon", "epsilon": r"\varepsilon"}
SQUARED_STEM = re.compile(r"sigma|tau|rho|chi|[rRs]|[rs][xyzuvw]{1,2}")
DECORATIONS = "hat|bar|tilde|star|prime"
NAME = re.compile(rf"([A-Za-z]+?)(\d[\dxyz]*)?((?:{DECORATIONS})*)(\d*)(?:_(\w+))?")
SCRIPT = re.compile(r"(.+?)\s*([_^])(?:\{((?:[^{}]|\{[^{}]*\})*)\}|(\\[A-Za-z]+|[^\\{}]))")
GROUP = re.compile(r"\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]")
OPERATOR = re.compile(r"[-+/=<>,*]|\\(pm|mp|cdot|times|div|circ|mid|sum|prod|int|log|ln)(?![a-z])")
ACCENT = r"\\(hat|bar|tilde|dot|vec|wide[a-z]+|overline|math[a-z]+|boldsymbol) *"
SINGLE_SYMBOL = re.compile(rf"({ACCENT})*(?!\\[dt]?frac)(\\[A-Za-z]+#*|[^\\])'*")


class Glyph(NamedTuple):
    letter: str
    accents: tuple[str, ...] = ()
    subscript: str = ""
    superscript: str = ""
    is_product: bool = False  # several symbols side by side, which a power must bracket
    bare: str = ""  # of a `letter` that is an expression in brackets: the same without them

    def format_latex(self, is_bold: bool = False, index: str = "", omitted: str = "") -> str:
        text = self.letter
        if is_bold and not re.search(r"\\(mathbf|boldsymbol|mathrm)", text):
            text = rf"\mathbf{{{text}}}" if text.isalpha() else rf"\boldsymbol{{{text}}}"
        for accent in self.accents:
            text = rf"\{accent}{{{text}}}"
        needs_no_comma = self.subscript.isdigit() or not (index and self.subscript)
        subscript = (
            index + self.subscript if needs_no_comma else f"{self.subscript},{index}"
        ) + omitted
        return text + format_script("_", subscript) + format_script("^", self.superscript)


def format_script(mark: str, text: str) -> str:
    return text and (mark + text if len(text) == 1 else f"{mark}{{{text}}}")


def resolve_glyph(name: str, notation: Mapping[str, str]) -> Glyph:
    if name in notation:
        return _parse_latex_glyph(notation[name])
    if not (match := NAME.fullmatch(name)):
        return Glyph(_format_word(name.replace("_", r"\_")))
    stem, before, decorations, after, suffix = match.groups("")
    letter, _, subscript, superscript, *_ = (
        _parse_latex_glyph(notation[stem]) if stem in notation else _parse_stem(stem)
    )
    digits = before + after
    if digits == "2" and SQUARED_STEM.fullmatch(stem):
        digits, superscript = "", "2"
    accents = []
    for mark in re.findall(DECORATIONS, decorations):
        if mark in ("star", "prime"):
            superscript = ("*" if mark == "star" else r"\prime ") + superscript
        else:
            accents.append("widehat" if mark == "hat" and "mathrm" in letter else mark)
    labels = [_format_label(part) for part in suffix.split("_") if part]
    return Glyph(
        letter, tuple(accents), ",".join(filter(None, [subscript + digits, *labels])), superscript
    )


def _parse_stem(stem: str) -> Glyph:
    if re.fullmatch(r"[Ssr][xyzuvw]{1,2}", stem):
        return Glyph(stem[0], subscript=stem[1:])
    return Glyph(_format_word(stem))


def _format_word(word: str) -> str:
    return LETTERS.get(word) or (word if len(word) == 1 else rf"\mathrm{{{word}}}")


def _format_label(label: str) -> str:
    return label if re.fullmatch(r"[\dxyzuvwXYZ]+", label) else _format_word(label)


def _parse_latex_glyph(latex: str) -> Glyph:
    """Split the scripts from `latex`, so that an index or a power can be merged into them."""
    skeleton = re.sub(r"\\(left|right)(?![a-z])|\\[,;! ]|\s", " ", latex)
    while GROUP.search(skeleton):
        skeleton = GROUP.sub("#", skeleton)
    skeleton = re.sub(r"\s*[_^]\s*(\\[A-Za-z]+|.)", "", skeleton).strip()
    if OPERATOR.search(skeleton):
        return Glyph(wrap_in_delimiters(latex), bare=latex)
    scripts = {"_": "", "^": ""}
    while (match := SCRIPT.fullmatch(latex)) and not scripts[match[2]]:
        latex, scripts[match[2]] = match[1], match[3] or match[4] or ""
    is_product = not SINGLE_SYMBOL.fullmatch(skeleton)
    return Glyph(latex, (), scripts["_"], scripts["^"], is_product)


def format_size(size: str, notation: Mapping[str, str]) -> str:
    return re.sub(
        r"[A-Za-z]\w*", lambda name: resolve_glyph(name[0], notation).format_latex(), size
    )


def infer_subscript_notation(names: Collection[str], notation: Mapping[str, str]) -> dict[str, str]:
    """Beside `s1`, the 2 of `s2` is a subscript and not a square."""
    inferred = {}
    for name in names:
        sibling = name.replace("2", "1", 1)
        has_sibling = sibling != name and sibling in names and name not in notation
        if has_sibling and resolve_glyph(name, notation).superscript.endswith("2"):
            glyph = resolve_glyph(sibling, {})
            subscript = glyph.subscript.replace("1", "2", 1)
            inferred[name] = glyph._replace(subscript=subscript).format_latex()
    return inferred


def parse_notation(text: str) -> dict[str, str]:
    """Parse a file of `show` lines into a mapping from names to LaTeX."""
    notation: dict[str, str] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not (code := line.partition("#")[0].strip()):
            continue
        with locate_errors(number):
            if not (show := SHOW_STATEMENT.fullmatch(code)):
                raise DerivationError(r"expected `show NAME as \LaTeX`")
            if show[1] in notation:
                raise DerivationError(f"`{show[1]}` already has a `show` line")
            notation[show[1]] = show[2]
    return notation
