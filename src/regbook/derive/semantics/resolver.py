"""Resolve syntax trees into terms."""

import re
from collections.abc import Callable, Mapping

from regbook.derive.errors import DerivationError, UncheckableError
from regbook.derive.semantics import term_constructors
from regbook.derive.semantics.builtin_functions import RESERVED_FUNCTIONS, SIGNATURES
from regbook.derive.semantics.indices import (
    INDEX_NAMES,
    get_definition_key,
    get_index_size,
    is_index_name,
    resolve_index,
)
from regbook.derive.semantics.matrix_constructors import build_matrix
from regbook.derive.semantics.sizes import add_sizes
from regbook.derive.semantics.term_constructors import require_shape
from regbook.derive.semantics.terms import (
    MOMENTS,
    SCALAR,
    UNSIZED_SQUARE,
    Term,
    collect_subterms,
    intern_term,
)
from regbook.derive.syntax.expression_parser import SyntaxNode

OPERATORS: dict[str, Callable[..., Term]] = {
    "add": term_constructors.build_sum,
    "neg": term_constructors.build_negation,
    "mul": term_constructors.build_product,
    "div": term_constructors.build_quotient,
    "pow": term_constructors.build_power,
    "transpose": term_constructors.build_transpose,
}
REDUCTIONS = ("Sum", "Prod")
MISPLACED_NAMES = {
    "inf": "`inf` can be only a bound of an Integral or the target of a limit",
    "O": "O(...) must be the last summand of a step that ends with `as h -> 0` or `as n -> inf`",
}


class Resolver:
    def __init__(self, names: Mapping[str, Term]) -> None:
        self.names = names

    def resolve_term(self, node: SyntaxNode) -> Term:
        match node.op:
            case "number":
                return intern_term("number", name=node.text)
            case "name":
                return self._resolve_name(node.text)
            case "subscript":
                return self._resolve_subscript(node.args[0], node.args[1:])
            case "call":
                return self._resolve_call(node.text, node.args)
            case "list":
                rows = [row.args if row.op == "list" else (row,) for row in node.args]
                return build_matrix([list(map(self.resolve_term, row)) for row in rows])
            case op if op in OPERATORS:
                return OPERATORS[op](*map(self.resolve_term, node.args))
        raise DerivationError("unexpected comma, comparison or | inside brackets")

    def resolve_bound(self, node: SyntaxNode) -> Term:
        """Resolve an expression, `inf` or `-inf`."""
        if node == SyntaxNode("name", text="inf"):
            return intern_term("inf")
        if node.op == "neg":
            return term_constructors.build_negation(self.resolve_bound(node.args[0]))
        return self.resolve_term(node)

    def resolve_condition(self, node: SyntaxNode, *context: Term) -> Term:
        """`j != i`, `t > 1`, or `d[i] = 1` for an indicator."""
        if node.op == "compare":
            left, right = node.args
            if is_index_name(left, self.names) and right.op != "neg":
                size = get_index_size(left.text, *context)
                indices = [resolve_index(side, size, self.names) for side in node.args]
                return intern_term("condition", *indices, name=node.text)
            entry, value = map(self.resolve_term, node.args)
            is_indicator = entry.op == "entry" and entry.args[0].kind == "indicator"
            is_binary = node.text == "=" and value.integer_value in (0, 1)
            if is_indicator and entry.is_scalar and is_binary:
                return intern_term("condition", entry, value, name="=")
        raise UncheckableError(
            "a condition compares indices (j != i) or tests an indicator (d[i] = 1)"
        )

    def _resolve_name(self, name: str) -> Term:
        if name not in self.names:
            if name in ("pi", "I"):
                return intern_term(name, shape=UNSIZED_SQUARE if name == "I" else SCALAR)
            if name in INDEX_NAMES:
                return intern_term("index_value", intern_term("index", name=name))
            advice = "declare it, define it, or name its block in :using:"
            raise DerivationError(MISPLACED_NAMES.get(name, f"unknown name `{name}`: {advice}"))
        target = self.names[name]
        if target.op == "function":
            raise DerivationError(f"the function `{name}` needs an argument")
        if target.op != "definition":
            return target
        if target.kind != "indexed":
            return intern_term("use", target, name=name, shape=target.shape)
        if not target.is_scalar:
            raise DerivationError(f"`{name}` needs its index")
        rows, columns = [*(index.kind for index in target.args[1:]), "1"][:2]
        return intern_term("use", target, name=name, shape=(rows, columns))

    def _resolve_subscript(self, base: SyntaxNode, subscripts: tuple[SyntaxNode, ...]) -> Term:
        key = get_definition_key(base.text, subscripts)
        target = self.names.get(key) if base.op == "name" else None
        if target and target.kind == "indexed" and len(target.args) == len(subscripts) + 1:
            indices = [
                resolve_index(subscript, formal.indices[0].kind, self.names)
                for subscript, formal in zip(subscripts, target.args[1:], strict=True)
            ]
            return intern_term("use", target, *indices, name=target.name, shape=target.shape)
        operand = self.resolve_term(base)
        can_index = operand.shape not in (SCALAR, UNSIZED_SQUARE) and len(subscripts) <= 2
        require_shape(can_index, "indices are one or two, on a vector or a matrix", operand)
        first, *second = (
            resolve_index(subscript, size, self.names)
            for subscript, size in zip(subscripts, operand.shape, strict=False)
        )
        rows, columns = operand.shape
        if first.op != "omit" and second and second[0].op != "omit":
            return intern_term("entry", operand, first, *second)
        is_named = operand.op in ("symbol", "use")
        if second or (not is_named and (first.op == "omit" or columns != "1")):
            raise UncheckableError("X[i] and X[-i] need a named matrix and a single index")
        if first.op == "omit":
            require_shape(rows != "1", "X[-i] needs at least two rows", operand)
            return intern_term("without", operand, first, shape=(add_sizes(rows, "-1"), columns))
        return intern_term("entry", operand, first, shape=(columns, "1"))

    def _resolve_call(self, name: str, nodes: tuple[SyntaxNode, ...]) -> Term:
        if name in REDUCTIONS:
            _require_argument_count(name, len(nodes), 1, 2)
            return self._resolve_reduction(name, self.resolve_term(nodes[0]), nodes[1:])
        if name not in SIGNATURES or (name in self.names and name not in RESERVED_FUNCTIONS):
            return self._resolve_user_call(name, nodes)
        keywords = {}
        if name in MOMENTS and nodes[-1].op == "given":
            nodes, keywords["given"] = nodes[:-1], tuple(map(self._resolve_event, nodes[-1].args))
        build, minimum, maximum = SIGNATURES[name]
        _require_argument_count(name, len(nodes), minimum, maximum)
        resolve = self._resolve_event if name == "Pr" else self.resolve_term
        if name in ("Integral", "lim"):
            return build(*map(resolve, nodes[:2]), *map(self.resolve_bound, nodes[2:]))
        return build(*map(resolve, nodes), **keywords)

    def _resolve_user_call(self, name: str, nodes: tuple[SyntaxNode, ...]) -> Term:
        stem = name if name in self.names else re.sub(r"(prime){1,3}$", "", name)
        target = self.names.get(stem)
        if target and target.op == "function":
            _require_argument_count(name, len(nodes), 1, 1)
            argument = self.resolve_term(nodes[0])
            require_shape(argument.is_scalar, f"{name} takes a number", argument)
            order = name.removeprefix(stem).count("prime")
            return intern_term("apply", argument, name=stem, kind=str(order))
        if name not in self.names:
            advice = f"use {', '.join([*SIGNATURES, *REDUCTIONS])}, or declare `function {name}`"
            raise DerivationError(MISPLACED_NAMES.get(name, f"unknown function `{name}`: {advice}"))
        if self.names[name].kind != "function":
            raise DerivationError(f"`{name}` is not a function (write a product with *)")
        return term_constructors.build_call(self.names[name], list(map(self.resolve_term, nodes)))

    def _resolve_event(self, node: SyntaxNode) -> Term:
        """Resolve a comparison of numbers, or else an expression."""
        if node.op != "compare":
            return self.resolve_term(node)
        sides = list(map(self.resolve_term, node.args))
        for side in sides:
            require_shape(side.is_scalar, "an event compares numbers", side)
        return intern_term("event", *sides, name=node.text)

    def _resolve_reduction(self, name: str, body: Term, nodes: tuple[SyntaxNode, ...]) -> Term:
        require_shape(name == "Sum" or body.is_scalar, "Prod multiplies numbers", body)
        conditions = [self.resolve_condition(node, body) for node in nodes if node.op == "compare"]
        if conditions:
            index_names = [index.name for index in conditions[0].args[0].indices]
        elif nodes:
            index_names = [nodes[0].text] if is_index_name(nodes[0], self.names) else []
        else:
            index_names = [index.name for index in body.indices] or ["i"]
        if len(index_names) != 1:
            raise DerivationError(f"specify which index the {name} runs over, as in {name}(..., j)")
        (index_name,) = index_names
        for term in collect_subterms(body, opaque_ops=("definition", "symbol")):
            is_name = term.op == "symbol" or (term.op == "use" and not term.args[1:])
            if is_name and term.is_scalar and term.name == index_name:
                raise DerivationError(f"`{index_name}` is both a variable and this {name}'s index")
        size = get_index_size(index_name, body, *conditions)
        index = intern_term("index", name=index_name, kind=size)
        return intern_term(name, body, index, *conditions, shape=body.shape)


def _require_argument_count(name: str, count: int, minimum: int, maximum: int) -> None:
    if not minimum <= count <= maximum:
        raise DerivationError(f"{name} cannot take {count} argument(s)")
