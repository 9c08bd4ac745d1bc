"""Masks the dates and durations in common outputs, since they differ in every run."""

import re

from regbook.execute.progress_bars import PROGRESS_BAR

MODEL_SUMMARY = re.compile(r"No\. Observations:|Dep(\.|endent) [Vv]ariable:|No\. of Equations:")
# In the text, HTML and LaTeX summaries of statsmodels and linearmodels.
SUMMARY_CLOCK = re.compile(
    r"\b((?:Date|Time):[ |}&]+)(?:\w{3}, \d\d,? \w{3},? \d{4}|\w{3}, \w{3} \d\d \d{4}"
    r"|\d{4}-\d\d-\d\d \d\d:\d\d|\d\d:\d\d:\d\d)"
)
DURATION = r"(?:(?:\d+(?:\.\d+)?(?:e[-+]\d+)? ?(?:[nμµum]?s|min|h|d) ?){1,4})"
TIMER = re.compile(
    rf"(CPU times: )(?:user {DURATION}, sys: {DURATION}, )?total: {DURATION}$"
    rf"|(Wall time: ){DURATION}$"
    rf"|^{DURATION}(?:±|\+-) {DURATION}(per loop )\(mean .* loops? each\)$"
)
# IPython prints these only when a run happens to be slow.
OCCASIONAL_LINE = re.compile(r"(Compiler |Parser   ): [\d.]+ s$|The slowest run took [\d.]+ times")


def mask_clocks(lines: list[str]) -> list[str]:
    if any(map(MODEL_SUMMARY.search, lines)):
        lines = [SUMMARY_CLOCK.sub(r"\1<clock>", line) for line in lines]
    return [
        PROGRESS_BAR.sub(r"\g<progress>[<clock>", TIMER.sub(r"\1\2\3<clock>", line))
        for line in lines
        if not OCCASIONAL_LINE.match(line)
    ]
