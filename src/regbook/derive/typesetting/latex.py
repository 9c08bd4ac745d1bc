"""Convert a term to LaTeX, with brackets only where precedence requires them."""

import re
from collections.abc import Iterable, Mapping
from itertools import batched

from regbook.derive.semantics.sizes import add_sizes
from regbook.derive.semantics.terms import Term, split_moment_arguments
from regbook.derive.typesetting import brackets
from regbook.derive.typesetting.brackets import (
    ATOMIC_OPS,
    NAMED_OPS,
    unwrap_sized,
    wrap_in_brackets,
    wrap_in_delimiters,
)
from regbook.derive.typesetting.notation import Glyph, format_script, format_size, resolve_glyph

RELATION_LATEX = {"=": "=", ">=": r"\ge", "<=": r"\le", ">": ">", "<": "<", "!=": r"\ne"}
RELATION_LATEX |= {"~": r"\sim", "propto": r"\propto", "~=": r"\approx", "->": r"\to"}
MATRIX_RELATION_LATEX = {">=": r"\succeq", "<=": r"\preceq", ">": r"\succ", "<": r"\prec"}
CONSTANT_LATEX = {"pi": r"\pi", "inf": r"\infty", "zeros": r"\mathbf{0}", "ones": r"\mathbf{1}"}
FUNCTION_LATEX = {name: f"\\{name}" for name in ("log", "exp", "det", "max", "min", "Phi", "phi")}
FUNCTION_LATEX |= {name: rf"\operatorname{{{name}}}" for name in ("tr", "sign", "diag")} | {
    "O": "O"
}
TRANSPOSED = r"\top"
OPENING_BRACKET = re.compile(r"(\\left)?[(\[]")
UPRIGHT_NAME = re.compile(r"\\(mathrm|widehat)")


def format_relation(relation: str, operand: Term) -> str:
    """An inequality between matrices is in the positive semidefinite order."""
    overrides = {} if operand.is_scalar else MATRIX_RELATION_LATEX
    return (RELATION_LATEX | overrides)[relation]


class LatexPrinter:
    def __init__(self, notation: Mapping[str, str]) -> None:
        self.notation = notation

    def format_summands(self, term: Term) -> list[str]:
        """Split the LaTeX before each top-level + and -, where a line may break."""
        if term.op != "add":
            return [self.format_standalone(term)]
        first, *rest = term.args
        fragments = [self._format_summand(first)]
        for summand in map(unwrap_sized, rest):
            text = self._format_summand(summand.args[0] if summand.op == "neg" else summand)
            text = wrap_in_brackets(text) if text.startswith("-") else text
            fragments.append(f"- {text}" if summand.op == "neg" else f"+ {text}")
        return fragments

    def format_standalone(self, term: Term) -> str:
        """Format a term that its context delimits, so that a compound name needs no brackets."""
        is_plain_name = _is_name(term) and term.is_scalar
        return (is_plain_name and self._get_glyph(term).bare) or self.format_term(term)

    def format_term(self, term: Term) -> str:
        args = term.args
        match term.op:
            case "number" | "index":
                return term.name
            case "position":
                return format_size(term.name, self.notation)
            case "shift" | "index_value":
                return args[0].name + term.name
            case "symbol" | "size" | "use" | "function":
                return self._format_name(term, args[1:] if term.op == "use" else ())
            case "entry" | "without" if _is_name(args[0]):
                return self._format_name(term, args[1:])
            case "entry":
                subscript = format_script("_", self._format_indices(args[1:]))
                return wrap_in_delimiters(self.format_term(args[0]), "[", "]") + subscript
            case "without":
                subscript = format_script("_", f"({self._format_indices(args[1].args)})")
                return wrap_in_brackets(self.format_term(args[0])) + subscript
            case "add":
                return " ".join(self.format_summands(term))
            case "neg":
                return "-" + self._format_operand(args[0])
            case "mul":
                return self._format_product(term)
            case "div":
                return r"\frac" + "".join(f"{{{self.format_standalone(arg)}}}" for arg in args)
            case "pow":
                return self._format_power(args[0], self._format_exponent(args[1]))
            case "transpose":
                return self._format_power(args[0], TRANSPOSED)
            case "condition" | "event" | "compare":
                relation = format_relation(term.name, args[0])
                return f" {relation} ".join(map(self.format_standalone, args[:2]))
            case "matrix":
                cells = batched(map(self.format_standalone, args), int(term.kind), strict=True)
                rows = r" \\ ".join(map(" & ".join, cells))
                return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"
            case "sized":
                return self.format_term(args[0])
            case "I":
                return r"\mathbf{I}" + format_script("_", format_size(term.name, self.notation))
            case "D":
                return self._format_derivative(term)
            case op if op in brackets.PREFIX_OPS:
                return self._format_prefix_operator(term)
        return CONSTANT_LATEX.get(term.op) or self._format_function(term)

    def format_list(self, terms: Iterable[Term]) -> str:
        return ", ".join(map(self.format_standalone, terms))

    def _format_function(self, term: Term) -> str:
        args = term.args
        match term.op:
            case "sqrt":
                return rf"\sqrt{{{self.format_list(args)}}}"
            case "abs":
                return wrap_in_delimiters(f" {self.format_list(args)}", r"\lvert", r"\rvert")
            case "norm":
                text = wrap_in_delimiters(f" {self.format_list(args)}", r"\lVert", r"\rVert")
                return text + format_script("_", term.name)
            case "factorial":
                return self._format_atom(args[0]) + "!"
            case "log" if brackets.is_bare_log_argument(args[0]):
                return rf"\log {self.format_term(args[0])}"
            case "E" | "Var" | "Cov" | "Pr":
                groups = filter(None, split_moment_arguments(term))
                text = r" \mid ".join(map(self.format_list, groups))
                delimiters = "[]" if term.op == "E" else "()"
                return rf"\operatorname{{{term.op}}}" + wrap_in_delimiters(text, *delimiters)
            case "Corr":
                name, args = r"\operatorname{Corr}", args[1:]
            case "call":
                name, args = self._format_name(term, ()), args[1:]
            case "apply":
                glyph = resolve_glyph(term.name, self.notation)
                primes = r"\prime " * int(term.kind)
                name = glyph._replace(superscript=glyph.superscript + primes).format_latex()
            case "distribution":
                name = term.name and resolve_glyph(term.name, {}).format_latex()
            case _:
                name = FUNCTION_LATEX[term.op]
        return name + wrap_in_delimiters(self.format_list(args))

    def _format_prefix_operator(self, term: Term) -> str:
        body, variable, *bounds = term.args
        operand, name = self._format_operand(body), self.format_term(variable)
        match term.op:
            case "Sum" | "Prod":
                return f"\\{term.op.lower()}{self._format_index_range(term)} {operand}"
            case "Integral":
                lower, upper = map(self.format_standalone, bounds)
                operand = (
                    wrap_in_brackets(operand) if brackets.is_prefix_operator(body) else operand
                )
                return rf"\int_{{{lower}}}^{{{upper}}} {operand} \, d{name}"
            case "lim":
                return rf"\lim_{{{name} \to {self.format_list(bounds)}}} {operand}"
        return rf"\operatorname*{{arg\,{term.op.removeprefix('arg')}}}_{{{name}}} {operand}"

    def _get_glyph(self, term: Term) -> Glyph:
        named = term.args[0] if term.op in ("entry", "without") else term
        is_named = named.op in (*NAMED_OPS, "call", "function")
        return resolve_glyph(named.name, self.notation) if is_named else Glyph("")

    def _format_name(self, term: Term, indices: tuple[Term, ...]) -> str:
        glyph = self._get_glyph(term)
        if term.op == "entry" and not term.is_scalar and len(glyph.letter) == 1:
            glyph = glyph._replace(letter=glyph.letter.lower())  # a row of X is x_i
        retained = self._format_indices(index for index in indices if index.op != "omit")
        omitted = self._format_indices(index.args[0] for index in indices if index.op == "omit")
        return glyph.format_latex(not term.is_scalar, retained, omitted and f"({omitted})")

    def _format_indices(self, indices: Iterable[Term]) -> str:
        names = list(map(self.format_term, indices))
        return ("" if all(len(name) == 1 for name in names) else ",").join(names)

    def _format_summand(self, term: Term) -> str:
        """A sum within a sum keeps its brackets: the grouping is part of the argument."""
        text = self.format_term(term)
        return wrap_in_brackets(text) if unwrap_sized(term).op == "add" else text

    def _format_operand(self, term: Term) -> str:
        text = self.format_term(term)
        return wrap_in_brackets(text) if unwrap_sized(term).op in ("add", "neg") else text

    def _format_atom(self, term: Term) -> str:
        text = self.format_term(term)
        is_atomic = term.op in ATOMIC_OPS and not self._get_glyph(term).is_product
        return text if is_atomic else wrap_in_brackets(text)

    def _format_product(self, term: Term) -> str:
        factors = brackets.flatten_factors(term)
        text, previous = "", ""
        for position, factor in enumerate(factors):
            is_last = position == len(factors) - 1
            # A sum or a log would include the following factors. Paired sums are both bracketed.
            is_paired = factor.op == "Sum" and any(f.op == "Sum" for f in factors[:position])
            needs_brackets = brackets.is_prefix_operator(factor) and (is_paired or not is_last)
            fragment = self.format_term(factor)
            if needs_brackets and factor.op == "log":
                fragment = r"\log" + wrap_in_delimiters(self.format_list(factor.args))
            elif needs_brackets or factor.op in ("add", "neg", "mul"):
                fragment = wrap_in_brackets(fragment)
            if previous:
                text += _choose_separator(factors[position - 1], previous, fragment)
            text, previous = text + fragment, fragment
        return text

    def _format_power(self, base: Term, exponent: str) -> str:
        base = unwrap_sized(base)
        text, glyph = self.format_term(base), self._get_glyph(base)
        superscript = "" if base.op == "call" else glyph.superscript
        if (
            superscript == "2"
            and exponent.isdigit()
            and text.endswith("^2")
            and not glyph.is_product
        ):
            return text.removesuffix("^2") + format_script("^", str(2 * int(exponent)))
        if base.op == "E":  # E[x]^2 is too easily read as E[x^2]
            text = wrap_in_delimiters(text)
        else:
            text = wrap_in_brackets(text) if superscript else self._format_atom(base)
        return text + format_script("^", exponent)

    def _format_exponent(self, term: Term) -> str:
        if term.op == "neg" and term.args[0].op == "div":
            return "-" + self._format_exponent(term.args[0])
        if term.op != "div":
            return self.format_standalone(term)
        return "/".join(map(self._format_atom, term.args))

    def _format_index_range(self, term: Term) -> str:
        _, index, *conditions = term.args
        lower, upper = "1", index.kind
        for condition in conditions:
            subject, bound = condition.args
            is_range = subject is index and bound.op == "position"
            is_strict = "=" not in condition.name
            if is_range and ">" in condition.name and bound.name.isdigit():
                lower = str(int(bound.name) + is_strict)
            elif is_range and "<" in condition.name and not bound.name.isdigit():
                upper = add_sizes(bound.name, str(-is_strict))
            else:
                prefix = "" if subject is index else rf"{index.name}:\,"
                return f"_{{{prefix}{self.format_term(condition)}}}"
        return f"_{{{index.name}={lower}}}" + format_script("^", format_size(upper, self.notation))

    def _format_derivative(self, term: Term) -> str:
        body, derivatives = brackets.unwrap_derivatives(term)
        variables, order = [derivative.args[1] for derivative in derivatives], len(derivatives)
        if order > 1 and len(set(variables)) == 1 and variables[0].is_scalar:
            text = self.format_term(variables[0])
            denominators = [f"({text})^{order}" if "^" in text else f"{text}^{order}"]
        else:
            denominators = [
                self.format_term(variable)
                if variable.is_scalar or derivative.args[0].is_scalar
                else self._format_power(variable, TRANSPOSED)
                for derivative, variable in zip(derivatives, variables, strict=True)
            ]
        upper = r"\partial" + format_script("^", str(order) if order > 1 else "")
        lower = r"\,".join(rf"\partial {denominator}" for denominator in denominators)
        text = self.format_term(body)
        if brackets.fits_in_numerator(body):
            return rf"\frac{{{upper} {text}}}{{{lower}}}"
        text = wrap_in_brackets(text) if unwrap_sized(body).op in ("add", "neg", "mul") else text
        return rf"\frac{{{upper}}}{{{lower}}} {text}"


def _choose_separator(factor: Term, left: str, right: str) -> str:
    """Return the separator of two factors: a dot only if juxtaposition is ambiguous."""
    is_mixed_number = left[0].isdigit() and right.startswith(r"\frac{") and right[6].isdigit()
    are_fractions = factor.op == "div" and right.startswith(r"\frac")
    is_function = factor.op == "use" and factor.args[0].kind == "function"
    looks_like_call = is_function and OPENING_BRACKET.match(right)
    are_acronyms = all(re.fullmatch(r"\\mathrm\{\w{2,}\}", text) for text in (left, right))
    if right[0].isdigit() or is_mixed_number or are_fractions or looks_like_call or are_acronyms:
        return r" \cdot "
    needs_space = UPRIGHT_NAME.match(left) or UPRIGHT_NAME.match(right) or factor.op == "factorial"
    return r"\," if needs_space else " "


def _is_name(term: Term) -> bool:
    return term.op in ("symbol", "size") or (term.op == "use" and len(term.args) == 1)
