"""Imports that the fork server does once for all workers."""

import atexit
import contextlib
import gc
import os
import signal

signal.signal(signal.SIGINT, signal.SIG_IGN)  # the build's main process handles Ctrl-C
atexit.register(os._exit, 0)  # there is nothing to save, and finalisation is slow
gc.disable()

# An error in the package is reported by the page that imports it.
with contextlib.suppress(Exception):
    import altair as alt
    import pandas as pd
    import scipy.stats  # noqa: F401

    from regbook.execute.kernel import session  # noqa: F401
    from regbook.execute.kernel.shell import get_shell

    # The first table and the first chart load templates and schemas.
    for sample in (pd.DataFrame({"x": [0.5]}), alt.Chart().mark_point().encode(x="x:Q")):
        get_shell().display_formatter.format(sample)

    import regbook.derive.checking.page_checker

    for name in dir(regbook):
        getattr(regbook, name)

gc.freeze()  # so that the children's collections leave these pages of memory shared
gc.enable()
