"""Run the trials of a plan, and raise on the first counterexample."""

import decimal
from collections.abc import Iterator
from itertools import islice

from regbook.derive.checking.counterexamples import Trial
from regbook.derive.checking.trial_plan import TrialPlan
from regbook.derive.errors import DivergenceError, FalseStepError, PrecisionError, UncheckableError
from regbook.derive.numerics.evaluate import create_point
from regbook.derive.numerics.point import MAX_OPERATIONS, Point
from regbook.derive.numerics.sampling import DECIMAL_CONTEXT, INSTANCES_PER_ROUND, Instance
from regbook.derive.semantics.terms import Term

MAX_SOLVER_FAILURES = 6
MAX_REJECTED_SAMPLES = 100
MAX_SUPPLEMENTARY_OPERATIONS = 20_000
MAX_SUPPLEMENTARY_QUADRATURE_OPERATIONS = 100_000
MAX_PRECISION = 2500


class TrialRunner:
    """Caches points and solutions, because the steps of a page share most subterms."""

    def __init__(self) -> None:
        self._points: dict[tuple[Instance, int], Point] = {}
        self._trials: dict[tuple[object, ...], Trial | None] = {}

    def run_trials(self, comparisons: tuple[Term, ...], plan: TrialPlan) -> None:
        untested = set(comparisons)
        for trial in self._generate_regular_trials(plan):
            _test_comparisons(trial, comparisons)
            untested -= {c for c in untested if any(True for _ in trial.point.iterate_bindings(c))}
        if untested:
            raise UncheckableError("no index satisfies its `for` condition")
        for instance in plan.generate_supplementary_instances():
            self._run_supplementary_trial(instance, comparisons, plan)

    def _generate_regular_trials(self, plan: TrialPlan) -> Iterator[Trial]:
        """Yield trials that satisfy the premises, at every size."""
        candidates = list(map(plan.generate_regular_instances, range(INSTANCES_PER_ROUND)))
        for trial_count, instances in enumerate(candidates * plan.round_count):
            unsolved_count = 0
            for instance in islice(instances, MAX_REJECTED_SAMPLES):
                trial = self._get_trial(instance, plan, MAX_OPERATIONS)
                if trial and not any(map(trial.find_counterexample, plan.inequalities)):
                    yield trial
                    break
                unsolved_count += trial is None
                if unsolved_count == MAX_SOLVER_FAILURES * (4 if trial_count else 1):
                    names = plan.system.unknown_names
                    raise UncheckableError(f"no solution was found to the equations for {names}")
            else:
                raise UncheckableError("too few instances satisfy the assumed inequalities")

    def _run_supplementary_trial(
        self, instance: Instance, comparisons: tuple[Term, ...], plan: TrialPlan
    ) -> None:
        """Skip `instance` if it violates a premise or cannot be evaluated."""
        precision, operation_limit = DECIMAL_CONTEXT.prec, MAX_SUPPLEMENTARY_OPERATIONS
        if plan.uses_quadrature:
            operation_limit = MAX_SUPPLEMENTARY_QUADRATURE_OPERATIONS
        while precision <= MAX_PRECISION:
            try:
                with decimal.localcontext(prec=precision):
                    trial = self._get_trial(instance, plan, operation_limit)
                    if not trial or any(map(trial.find_counterexample, plan.inequalities)):
                        return
                    _test_comparisons(trial, comparisons)
                    return
            except PrecisionError as error:
                if not plan.is_exact:
                    return
                precision = DECIMAL_CONTEXT.prec + error.digit_count * 3 // 2
            except DivergenceError:
                if instance.zero_symbol:
                    return
                raise
            except UncheckableError, ArithmeticError:
                return

    def _get_trial(self, instance: Instance, plan: TrialPlan, operation_limit: int) -> Trial | None:
        """Return None if the plan's equations have no solution in `instance`."""
        if (point_key := (instance, decimal.getcontext().prec)) not in self._points:
            self._points[point_key] = create_point(instance)
        base, system = self._points[point_key], plan.system
        base.context.operation_count, base.context.operation_limit = 0, operation_limit
        if (key := (base, system.equations, system.unknowns, plan.is_exact)) not in self._trials:
            point = system.find_solution(base) if system.equations else base
            trial = Trial(point, plan.is_exact) if point else None
            is_solved = trial and not any(map(trial.find_counterexample, system.equations))
            self._trials[key] = trial if is_solved else None
        return self._trials[key]


def _test_comparisons(trial: Trial, comparisons: tuple[Term, ...]) -> None:
    for comparison in comparisons:
        try:
            counterexample = trial.find_counterexample(comparison)
        except UncheckableError as error:
            if sizes := trial.describe_sizes(comparison):
                error.args = (f"with {', '.join(sizes)} {error.args[0]}",)
            raise
        if counterexample:
            raise FalseStepError(counterexample)
