"""Read a block line by line, into rows to typeset and claims to check."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from regbook.derive.errors import DerivationError, UncheckableError
from regbook.derive.semantics.claims import Claim, Premise
from regbook.derive.semantics.clauses import ClauseReader, Row
from regbook.derive.semantics.scope import Scope
from regbook.derive.semantics.sizes import is_size_constraint
from regbook.derive.semantics.stated_conditions import resolve_stated_item
from regbook.derive.semantics.terms import Term
from regbook.derive.syntax.statement_parser import (
    CITATION,
    DECLARATION_KEYWORDS,
    HIDE_PREFIX,
    SENTENCE_KEYWORD,
    SHOW_STATEMENT,
    STATED_STATEMENT,
    LogicalLine,
    Statement,
    parse_statement,
)


class Sentence(NamedTuple):
    line: int
    text: str  # Markdown


@dataclass
class DerivationBlock:
    scope: Scope
    is_hidden: bool = False
    rows: list[Row] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    claims: list[tuple[int, Claim]] = field(default_factory=list)  # each with its line number
    step_count: int = 0  # of tested steps
    quoted_step_count: int = 0  # one for each `quote` line
    compared_terms: set[Term] = field(default_factory=set)  # all that its `expect` lines evaluate
    last_premise: Premise | None = None  # in force for a line that starts with `=`

    @property
    def is_checked(self) -> bool:
        """Whether the block has steps and every one is tested, so that it may carry the mark."""
        return self.step_count > 0 and not self.quoted_step_count

    @property
    def definitions(self) -> set[Term]:
        return {r.introduced for r in self.rows if r.introduced and r.introduced.op == "definition"}

    @property
    def displayed_terms(self) -> list[Term]:
        left_sides = [row.left for row in self.rows if row.left]
        return left_sides + [term for row in self.rows for _, term in row.links]

    def read_line(self, line: LogicalLine) -> None:
        if show := SHOW_STATEMENT.fullmatch(line.code):
            self.scope.notation[show[1]] = show[2]
        elif stated := STATED_STATEMENT.fullmatch(line.code):
            for item in stated[1].split(","):
                self.scope.stated_conditions.update(resolve_stated_item(item.strip(), self.scope))
        elif hide := HIDE_PREFIX.match(line.code):
            self._read_hidden_declaration(parse_statement(line.code[hide.end() :]), line.number)
        elif line.code == SENTENCE_KEYWORD:
            self._add_sentence(line)
        else:
            self._read_statement(line)

    def _read_hidden_declaration(self, statement: Statement, line_number: int) -> None:
        relations = {clause.links[0][0] for clause in statement.clauses}
        if relations != {"~"} or statement.is_quoted:
            raise DerivationError("`hide` takes only a declaration with `~`")
        for clause in statement.clauses:
            ClauseReader(self.scope, statement, line_number).read_clause(clause, None)

    def _add_sentence(self, line: LogicalLine) -> None:
        if not line.reason:
            raise DerivationError(f"expected a sentence after `{SENTENCE_KEYWORD}`")
        self._resolve_citations(line.reason)
        self.sentences.append(Sentence(line.number, CITATION.sub(r"(\1)", line.reason)))

    def _read_statement(self, line: LogicalLine) -> None:
        statement = parse_statement(line.code)
        if statement.keyword in DECLARATION_KEYWORDS:
            for variable in statement.variables:
                self.scope.declare_variable(statement.keyword, variable)
            return
        reader = ClauseReader(self.scope, statement, line.number)
        rows = []
        for clause in statement.clauses:
            rows.append(reader.read_clause(clause, self.rows[-1] if self.rows else None))
            self.rows.append(rows[-1])
        cited = self._resolve_citations(line.reason)
        rows[0].reason = CITATION.sub(r"(\1)", line.reason)
        if statement.keyword in ("solve", "assume"):
            self._add_premise(statement, rows, cited)
        else:
            self._add_steps(statement, rows, cited)
        if not self.is_hidden:
            for row in rows:
                self.scope.printed_terms.update(row.comparisons, filter(None, [row.introduced]))

    def _resolve_citations(self, reason: str) -> tuple[Premise, ...]:
        names = dict.fromkeys(CITATION.findall(reason))
        for name in names:
            if name not in self.scope.assumptions:
                raise DerivationError(f"unknown assumption @{name}")
        return tuple(self.scope.assumptions[name] for name in names)

    def _add_premise(
        self, statement: Statement, rows: list[Row], cited: tuple[Premise, ...]
    ) -> None:
        name, first_row = statement.name, rows[0]
        chains = tuple(tuple(r.comparisons) for r in rows if _is_equation_chain(r.comparisons))
        premise = Premise(
            name,
            self.scope.resolve_unknowns(statement.variables, statement.keyword),
            tuple(*row.comparisons for row in rows),
            chains,
            cited,
        )
        _validate_premise(premise)
        if name in self.scope.assumptions:
            raise DerivationError(f"there is already an assumption {name}")
        if name:
            self.scope.assumptions[name] = premise
            first_row.reason = f"{first_row.reason} ({name})".strip()
        else:
            _require_equations(premise.comparisons)
            self.scope.premise = premise
        for chain in chains:
            self.claims.append((first_row.line, Claim(chain, premise, is_chain=True)))
            self.step_count += len(chain) - 1
        rows[-1].last_term = self.last_premise = None

    def _add_steps(self, statement: Statement, rows: list[Row], cited: tuple[Premise, ...]) -> None:
        comparisons = tuple(*row.comparisons for row in rows)
        self._update_premise(statement, comparisons)
        if statement.is_quoted:
            self.quoted_step_count += 1
        elif comparisons:
            self.claims.append((rows[0].line, Claim(comparisons, self.last_premise, cited)))
            self.step_count += len(comparisons)

    def _update_premise(self, statement: Statement, comparisons: tuple[Term, ...]) -> None:
        """Track the equations from which the next `=>` follows."""
        previous = self.scope.premise
        if statement.keyword == "=>":
            if previous is None:
                raise DerivationError("`=>` must follow a `solve` line or another `=>`")
            if set(comparisons) == set(previous.comparisons):
                raise DerivationError(
                    "this repeats the previous line, so there is nothing to check"
                )
            _require_equations(comparisons)
            self.last_premise = previous
            self.scope.premise = Premise("", previous.unknowns, comparisons)
        elif statement.clauses[0].first:
            self.last_premise = None
        elif previous and self.last_premise:
            _require_equations(comparisons)
            self.scope.premise = previous._replace(comparisons=previous.comparisons + comparisons)


def _is_equation_chain(comparisons: list[Term]) -> bool:
    is_chain = len(comparisons) > 1 and not any(map(is_size_constraint, comparisons))
    return is_chain and all(comparison.name == "=" for comparison in comparisons)


def _validate_premise(premise: Premise) -> None:
    for unknown in premise.unknowns:
        if not any(unknown in comparison.symbols for comparison in premise.comparisons):
            location = "a moment in " if unknown.kind == "outcomes" else ""
            raise DerivationError(f"`{unknown.name}` is not in {location}these equations")
    for comparison in premise.comparisons:
        if comparison.name != "=" and not comparison.args[0].is_scalar:
            raise UncheckableError("a matrix inequality cannot be assumed: declare a `covariance`")
        if comparison.name == "=" and not premise.unknowns and not is_size_constraint(comparison):
            raise DerivationError(
                f"name the constrained variable: `assume {premise.name} of NAME: ...`"
            )


def _require_equations(comparisons: Iterable[Term]) -> None:
    if any(comparison.name != "=" for comparison in comparisons):
        raise UncheckableError("`solve` and `=>` take equations, not inequalities")
