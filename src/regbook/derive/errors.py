"""Exceptions for rejected derivations."""

from collections.abc import Iterator
from contextlib import contextmanager


class DerivationError(Exception):
    """A line is invalid, false or uncheckable."""

    line = 0


class FalseStepError(DerivationError):
    """The checker found a counterexample, which is the argument."""

    def __str__(self) -> str:
        return f"this step is false: {self.args[0]}"


class UncheckableError(DerivationError):
    """The checker cannot decide whether the step is true."""

    def __str__(self) -> str:
        return f"cannot check this step: {self.args[0]}"


class DivergenceError(UncheckableError):
    """A limit or an integral does not exist. No trial that raises this may be skipped."""


class PrecisionError(UncheckableError):
    """A value spans `digit_count` digits, too many to survive a sum at the current precision."""

    def __init__(self, digit_count: int) -> None:
        super().__init__(f"a value spans {digit_count} digits")
        self.digit_count = digit_count


@contextmanager
def locate_errors(line: int) -> Iterator[None]:
    """Set `line` on any DerivationError raised in the context."""
    try:
        yield
    except DerivationError as error:
        error.line = line
        raise
