"""Resolve one clause, such as `a = b >= c`, into a row and the comparisons that it states."""

from dataclasses import dataclass, field

from regbook.derive.errors import DerivationError
from regbook.derive.semantics.claims import build_approximation, build_proportionality
from regbook.derive.semantics.resolver import Resolver
from regbook.derive.semantics.scope import Scope
from regbook.derive.semantics.term_constructors import build_comparison, build_integer, build_sum
from regbook.derive.semantics.terms import Term, intern_term
from regbook.derive.syntax.expression_parser import RELATIONS, SyntaxNode
from regbook.derive.syntax.statement_parser import QUOTED_RELATIONS, Clause, Statement


@dataclass
class Row:
    line: int
    is_quoted: bool = False
    left: Term | None = None
    links: list[tuple[str, Term]] = field(default_factory=list)
    comparisons: list[Term] = field(default_factory=list)
    introduced: Term | None = None  # the definition or the random symbol that the row introduces
    # The suffixes `for`, `in` and `as`, where the row has them.
    condition: tuple[Term, ...] = ()
    variables: tuple[Term, ...] = ()
    limit: tuple[Term, ...] = ()
    keyword: str = ""  # of the statement: "solve", "assume", "=>" or nothing
    reason: str = ""
    # The state that a following line without a left side continues.
    last_term: Term | None = None
    last_condition: tuple[Term, ...] = ()
    last_variables: tuple[Term, ...] = ()


class ClauseReader:
    def __init__(self, scope: Scope, statement: Statement, line: int) -> None:
        self.scope = scope
        self.resolver = Resolver(scope.names)
        self.statement = statement
        self.line = line

    def read_clause(self, clause: Clause, previous_row: Row | None) -> Row:
        self._validate_relations(clause)
        row = Row(self.line, self.statement.is_quoted, keyword=self.statement.keyword)
        relation, node = clause.links[0]
        if clause.first and relation == "~":
            return self._read_distribution(row, clause.first, node)
        links = [(relation, self._resolve_side(node, clause)) for relation, node in clause.links]
        if clause.first and relation == ":=":
            row.last_term = links.pop(0)[1]
            row.introduced = self.scope.define_name(clause.first, row.last_term)
            row.left = self.scope.resolve_term(clause.first)
            row.links.append(("=", row.last_term))
        elif clause.first:
            row.left = row.last_term = self.scope.resolve_term(clause.first)
        elif previous_row and previous_row.last_term:
            row.last_term = previous_row.last_term
            row.last_condition = previous_row.last_condition
            row.last_variables = previous_row.last_variables
        else:
            raise DerivationError(f"there is no previous line for this `{relation}` to continue")
        sides = [row.last_term, *(term for _, term in links)]
        self._resolve_suffixes(row, clause, sides)
        for left, (relation, right) in zip(sides, links, strict=False):
            self._add_link(row, left, relation, right)
        row.last_term = None if clause.limit else sides[-1]
        return row

    def _validate_relations(self, clause: Clause) -> None:
        relations = [relation for relation, _ in clause.links]
        keyword, is_quoted = self.statement.keyword, self.statement.is_quoted
        if relations[0] == "~" and (relations[1:] or clause.variables or clause.limit):
            raise DerivationError("unexpected text after a distribution")
        if relations[0] in (":=", "~") and (keyword or clause.condition):
            raise DerivationError(f"`{relations[0]}` cannot share a line with `{keyword or 'for'}`")
        if relations[0] == ":=" and (is_quoted or clause.limit):
            raise DerivationError("`:=` cannot share a line with `quote` or `as`")
        if keyword and (clause.limit or not set(relations) <= set(RELATIONS)):
            raise DerivationError(f"`{keyword}` takes only exact equations and inequalities")
        if clause.variables and "propto" not in relations:
            raise DerivationError("`in` names the variables of a `propto`, and this line has none")
        if not is_quoted and not set(relations).isdisjoint(QUOTED_RELATIONS):
            raise DerivationError(
                "`~=` and `->` cannot be tested: state the order, as in "
                "`log(1 + h) = h + O(h^2) as h -> 0`, use lim, or start the line with `quote`"
            )
        has_order = set(relations) == {"="} and _get_order_node(clause.links[-1][1])
        if clause.limit and not (is_quoted or has_order):
            raise DerivationError("`as` needs an equation whose last summand is O(...)")

    def _read_distribution(self, row: Row, left: SyntaxNode, right: SyntaxNode) -> Row:
        distribution = self.scope.resolve_distribution(right)
        row.links.append(("~", distribution))
        if row.is_quoted:
            row.left = self.scope.resolve_term(left)
        else:
            row.introduced = self.scope.declare_distribution(left, distribution)
            row.left = get_distributed_term(row.introduced)
        return row

    def _resolve_side(self, node: SyntaxNode, clause: Clause) -> Term:
        order_node = _get_order_node(node)
        if not (order_node and clause.limit and node is clause.links[-1][1]):
            return self.scope.resolve_term(node)
        order = intern_term("O", self.scope.resolve_term(order_node))
        summands = node.args[:-1] if node.op == "add" else ()
        return build_sum(*map(self.scope.resolve_term, summands), order) if summands else order

    def _resolve_suffixes(self, row: Row, clause: Clause, sides: list[Term]) -> None:
        if clause.condition:
            condition = self.resolver.resolve_condition(clause.condition, *sides)
            row.condition = row.last_condition = (condition,)
        if clause.variables:
            row.variables = row.last_variables = tuple(
                map(self.scope.resolve_term, clause.variables)
            )
        if clause.limit:
            variable, target = clause.limit
            row.limit = (self.scope.resolve_term(variable), self.resolver.resolve_bound(target))

    def _add_link(self, row: Row, left: Term, relation: str, right: Term) -> None:
        if right is left:
            raise DerivationError("the two sides are the same, so there is nothing to check")
        *leading, last = right.args if right.op == "add" else (right,)
        if row.is_quoted and relation not in RELATIONS:
            row.links.append((relation, right))
            return
        if last.op == "O":
            estimate = build_sum(build_integer(0), *leading)
            order = last.args[0]
            comparison = build_approximation(left, estimate, order, row.limit, row.last_condition)
        elif relation == "propto":
            if not row.last_variables:
                raise DerivationError("name the variables of `propto`, as in `f propto g in mu`")
            comparison = build_proportionality(left, right, row.last_variables, row.last_condition)
        else:
            comparison = build_comparison(relation, left, right, *row.last_condition)
            right = comparison.args[1]
        for index in comparison.indices:
            if not index.kind and not row.is_quoted and index.name != "i":
                raise DerivationError(f"unknown name `{index.name}`: declare it or define it")
        row.links.append((relation, right))
        row.comparisons.append(comparison)


def get_distributed_term(symbol: Term) -> Term:
    """Return what stands left of ~: entry i of a vector, unless a parameter is a whole matrix."""
    if symbol.is_scalar or not all(parameter.is_scalar for parameter in symbol.args):
        return symbol
    return intern_term("entry", symbol, intern_term("index", name="i", kind=symbol.shape[0]))


def _get_order_node(node: SyntaxNode) -> SyntaxNode | None:
    """Return the argument of the O(...) that ends `node`, if it has one."""
    last = node.args[-1] if node.op == "add" else node
    return last.args[0] if (last.op, last.text, len(last.args)) == ("call", "O", 1) else None
