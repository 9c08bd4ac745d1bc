"""Decide on which instances a set of comparisons is tested.

Every regular instance must evaluate. Supplementary instances have extreme sizes or values: a
counterexample there counts, but one that cannot be evaluated is skipped.
"""

from collections.abc import Iterator
from itertools import count

from regbook.derive.checking import size_selection
from regbook.derive.errors import UncheckableError
from regbook.derive.numerics.moments import uses_quadrature
from regbook.derive.numerics.sampling import INSTANCES_PER_ROUND, Instance, Sizes
from regbook.derive.numerics.solver import EquationSystem
from regbook.derive.semantics.claims import Premise
from regbook.derive.semantics.properties import (
    EXPONENTIAL_OPS,
    has_branches,
    has_exponential_summand,
)
from regbook.derive.semantics.sizes import collect_size_names, is_size_constraint
from regbook.derive.semantics.terms import (
    JOINT_KINDS,
    MOMENTS,
    Term,
    collect_subterms,
    split_moment_arguments,
)

# An identity between smooth terms that holds at a random point holds almost everywhere. One with
# roots, several solutions or indicators can hold on part of the space only, and needs more rounds.
ROUNDS_WITH_BRANCHES = 6
ROUNDS_WITH_ROOTS = 4
SUPPLEMENTARY_SCALES = (10.0, 1e5, 1e-4)
BRANCH_SCALE = 1000.0
SOLVER_SCALES = (30.0, 30.0, 1000.0, 1000.0)
BRANCH_SIZES = (1, 2, 3, 150, 2500)
MAX_ZERO_TRIALS = 4


class TrialPlan:
    def __init__(self, comparisons: tuple[Term, ...], premises: tuple[Premise, ...]) -> None:
        hypotheses = [*premise.comparisons for premise in premises]
        self.size_constraints = [term for term in hypotheses if is_size_constraint(term)]
        others = [term for term in hypotheses if not is_size_constraint(term)]
        self.inequalities = [term for term in others if term.name != "="]
        unknowns = tuple(dict.fromkeys(*premise.unknowns for premise in premises))
        self.system = EquationSystem(tuple(term for term in others if term.name == "="), unknowns)
        self.terms = collect_subterms(*comparisons, *hypotheses)
        self.ops = {term.op for term in self.terms}
        self.size_names = collect_size_names(self.terms)
        self.branches = [term for term in self.terms if has_branches(term)]
        self.regular_sizes = size_selection.select_regular_sizes(
            self.size_constraints, self.size_names
        )
        self.uses_quadrature = any(map(uses_quadrature, (*comparisons, *hypotheses)))
        self.template = self._create_template()
        if any(comparison.ops & MOMENTS for comparison in comparisons):
            self._validate_random_hypotheses(others)

    @property
    def round_count(self) -> int:
        if self.inequalities or (self.branches and not self.uses_quadrature):
            return ROUNDS_WITH_BRANCHES
        return 1 if self.system.is_linear else ROUNDS_WITH_ROOTS

    @property
    def is_exact(self) -> bool:
        """Whether a higher precision makes every value more accurate."""
        return not self.system.equations and self.ops.isdisjoint({"D", "Integral", "lim", *MOMENTS})

    def generate_regular_instances(self, size_index: int) -> Iterator[Instance]:
        # Odd rounds have larger values, which an exponential can take beyond the precision.
        skips_odd_rounds = not self.ops.isdisjoint({*EXPONENTIAL_OPS, "Integral", "Pr"})
        for seed in count(size_index, INSTANCES_PER_ROUND * (1 + skips_odd_rounds)):
            yield self.template._replace(seed=seed, sizes=self.regular_sizes[size_index])

    def generate_supplementary_instances(self) -> Iterator[Instance]:
        is_range_checked = has_exponential_summand(*self.terms)
        template = self.template._replace(scale=1.0, is_range_checked=is_range_checked)
        for sizes in self._generate_extreme_sizes():
            if sizes and size_selection.satisfies_constraints(sizes, self.size_constraints):
                yield template._replace(sizes=sizes)
        if is_range_checked:
            yield template
        for scale_index, (scale, symbols) in enumerate(self._generate_scales()):
            for position in range(INSTANCES_PER_ROUND):
                seed = scale_index * INSTANCES_PER_ROUND + position
                yield template._replace(seed=seed, scale=scale, scaled_symbols=symbols)
        # Distant starts lead to distant roots.
        for seed, scale in enumerate(() if self.system.is_linear else SOLVER_SCALES):
            unknowns = frozenset(self.system.unknowns)
            yield template._replace(seed=seed, scale=scale, scaled_symbols=unknowns)
        # A zero coefficient is where an equation gains solutions, and where `sign` is special.
        if self.system.equations or "sign" in self.ops:
            scalars = [
                t for t in self.terms if t.op == "symbol" and t.kind == "real" and t.is_scalar
            ]
            coefficients = [symbol for symbol in scalars if symbol not in self.system.unknowns]
            yield from (template._replace(zero_symbol=s) for s in coefficients[:MAX_ZERO_TRIALS])

    def _generate_extreme_sizes(self) -> Iterator[Sizes | None]:
        if self.size_names:
            is_costly = self.ops & MOMENTS or not self.system.is_linear
            yield size_selection.MEDIUM_SIZES if is_costly else size_selection.LARGE_SIZES
        # `abs(n - 100)` can switch at any size. Sizes inside a sum or a mean only divide it.
        operands = collect_subterms(*self.branches, opaque_ops=("Sum", "Prod", "symbol"))
        for name in sorted(term.name for term in operands if term.op == "size"):
            for value in BRANCH_SIZES:
                yield size_selection.override_sizes({name: value}, self.size_names)

    def _generate_scales(self) -> Iterator[tuple[float, frozenset[Term]]]:
        """Yield a scale and the symbols that it applies to, where none stands for all."""
        if self.branches:
            scales = SUPPLEMENTARY_SCALES[:1] if self.uses_quadrature else SUPPLEMENTARY_SCALES
            yield from ((scale, frozenset()) for scale in scales)
            # Scaling only the arguments of the branches keeps other exponentials in range.
            yield BRANCH_SCALE, frozenset(*branch.symbols for branch in self.branches)

    def _create_template(self) -> Instance:
        symbols = [term for term in self.terms if term.op == "symbol" and term.kind in JOINT_KINDS]
        symbols.sort(key=lambda symbol: symbol.name)
        given = {*split_moment_arguments(term)[1] for term in self.terms if term.op in MOMENTS}
        constrains_moments = any(unknown.kind == "outcomes" for unknown in self.system.unknowns)
        return Instance(
            seed=0,
            sizes=self.regular_sizes[0],
            joint_symbols=tuple(symbols),
            conditioned_symbols=tuple(symbol for symbol in symbols if symbol in given),
            extra_outcome_count=len(self.system.equations) * constrains_moments,
        )

    def _validate_random_hypotheses(self, hypotheses: list[Term]) -> None:
        conditioned = self.template.conditioned_symbols
        for hypothesis in hypotheses:
            allowed = conditioned if hypothesis.name == "=" and hypothesis.ops & MOMENTS else ()
            for symbol in hypothesis.symbols:
                if symbol.is_random and symbol not in allowed:
                    raise UncheckableError(
                        "it takes an expectation under a premise about random values"
                    )
        for unknown in self.system.unknowns:
            if any(unknown.name == symbol.name for symbol in conditioned):
                raise UncheckableError(
                    f"it conditions on `{unknown.name}`, whose moments an assumption constrains"
                )
