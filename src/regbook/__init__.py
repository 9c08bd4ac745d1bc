"""The statistics that the book's chapters compute with.

>>> import regbook as rb
>>> rb.lm("vote ~ growth", rb.load("hibbs")).equation()
vote = 46.25 + 3.06 growth
"""

# Lazy, so that the command line starts without NumPy and pandas.
lazy from regbook.stats.anova import f_test
lazy from regbook.stats.cross_validation import cross_validate, cv_error, rmspe
lazy from regbook.stats.datasets import DataSet, catalogue, load
lazy from regbook.stats.likelihood import Maximum, maximise, normal_log_lik
lazy from regbook.stats.linear import Fit, lm
lazy from regbook.stats.rrandom import RRandom
lazy from regbook.stats.simulation import ManyFits, lm_many
lazy from regbook.stats.smoothers import Smooth, loess, smooth_spline

__all__ = [
    "DataSet",
    "Fit",
    "ManyFits",
    "Maximum",
    "RRandom",
    "Smooth",
    "catalogue",
    "cross_validate",
    "cv_error",
    "f_test",
    "lm",
    "lm_many",
    "load",
    "loess",
    "maximise",
    "normal_log_lik",
    "rmspe",
    "smooth_spline",
]
