"""Each case is a cell and an edit to it. One book holds them all, before and after the edits."""

import re

import pytest

SETUP = """
import io, time, altair as alt, numpy as np, pandas as pd, matplotlib.pyplot as plt, PIL.Image
import statsmodels.formula.api as smf
from IPython.display import HTML, SVG, Image, Markdown
from tqdm import tqdm
import regbook as rb
plt.rcParams["figure.figsize"] = (2, 2)
d = pd.DataFrame({"x": [1, 2, 3, 4], "y": [1.0, 5, 20, 90], "g": list("abab")})
base = alt.Chart(d).mark_point().encode(x="x", y="y")
def plot(y, **columns):
    table = pd.DataFrame({"x": range(len(y)), "y": y, **columns})
    return alt.Chart(table).mark_point().encode(x="x", y="y")
def draw_bitmap(color, level=6):
    file = io.BytesIO()
    PIL.Image.new("RGB", (9, 9), color).save(file, "png", compress_level=level)
    return Image(file.getvalue())
def draw_svg(body):
    return SVG(f'<svg xmlns="http://www.w3.org/2000/svg" width="99" height="40">{body}</svg>')
"""
# In each cell, «before¦after» marks the edit. The second item is text that the diff must show.
CHANGES = {
    "axis-titles": ('base.encode(alt.X("x", title="«Speed¦Distance»"))', "Distance"),
    "title": ('base.properties(title="r = «0.91¦-0.12»")', "r = -0.12"),
    "domain": ('base.encode(alt.Y("y").scale(domain=[0, «100¦10»]))', "[0, 10]"),
    "scale-type": ('base.encode(alt.Y("y").scale(type="«linear¦log»"))', '"log"'),
    "text-mark": ('base.mark_text(text="slope «3.06¦-7.5»")', "slope -7.5"),
    "color": ('base.mark_point(color="«red¦blue»")', "blue"),
    "config": ("base.configure_axis(labels=«True¦False»)", "labels false"),
    "link": ('base.encode(href=alt.value("https://example.org/«a¦b»"))', "org/b"),
    "parameter": ('base.add_params(alt.param(name="s", expr="«3¦-3»"))', '"-3"'),
    "transform": ('base.transform_filter("datum.x «>¦<» 2")', "datum.x < 2"),
    "sort": ('base.encode(alt.X("g").sort("«ascending¦descending»"))', "descending"),
    "group-pairing": ('plot(range(9), g=list("ab«aaabbb¦bbbaaa»a")).encode(x="g")', "digest"),
    "label-13": ('plot(range(14), g=list("abcdefghijkl«FS¦SF»")).encode(x="g")', '"S", "F"'),
    "xy-pairing": ("plot([«9, 4, 1, 1, 4, 9¦1, 4, 9, 9, 4, 1»] * 2)", "checksum"),
    "row-order": ("alt.Chart(d[::«1¦-1»]).mark_line().encode(x='x', y='y')", "4, 3, 2, 1"),
    "one-of-many": ("plot([*range(4000), «7.0¦7.001», 3])", "checksum"),
    "missing-value": ("plot([*range(9), «0, None¦None, 0»])", "digest"),
    "tiny-values": ("plot([«1e-12, 2e-12¦1e-30, 2e-30»])", "1e-30"),
    "far-from-zero": ("plot([1e6, 1e6 + «0.001¦0.002»])", "1000000.002"),
    "log-axis": ('plot([1, «1e-15¦1e-16»]).encode(alt.Y("y").scale(type="log"))', "logarithms"),
    "tooltip": ('plot([1, 2], p=[0.5, «1e-12¦1e-30»]).encode(tooltip="p")', "logarithms"),
    "printed": ('plot([1, 1234567890.«12¦13»]).mark_text().encode(text="y")', "1234567890.13"),
    "dates": ('plot(pd.to_datetime(["2020-01-01", "2020-«02¦03»-01"]))', "2020-03-01"),
    "nested": ('plot([1], v=[[1, «2¦3»]]).transform_flatten(["v"]).encode(y="v:Q")', "1, 3"),
    "small-p": ('pd.DataFrame({"p": [«9e-11¦1e-300»]})', "e-300"),
    "infinity": ("np.array([1, «np.inf¦-np.inf»])", "-inf"),
    "captioned-rows": (
        ":caption: Rows.\npd.DataFrame({'y': [*range(50), «50¦-999», *range(50)]})",
        "50 | -999",
    ),
    "captioned-columns": (
        ":caption: Columns.\npd.DataFrame([[*range(20), «5¦-999», *range(20)]])",
        "-999",
    ),
    "captioned-series": (":caption: Series.\npd.Series([0] * 50 + [«1¦7»] + [0] * 50)", "7"),
    "captioned-text": (":caption: Text.\npd.DataFrame(['a' * 80 + '«b¦c»'])", "ac"),
    "styler": ("d[['y']].style.highlight_«max¦min»(color='yellow')", "row0_col0"),
    "bold": ("HTML('<p>«<b>a</b> b¦a <b>b</b>»</p>')", "a <b>b</b>"),
    "superscript": ("HTML('10«<sup>2</sup>¦2»')", "<sup>"),
    "html-link": ("HTML('<a href=\"https://example.org/«a¦b»\">x</a>')", "org/b"),
    "html-span": ("HTML('<table><tr><td colspan=«2¦3»>a</td></tr></table>')", 'colspan="3"'),
    "html-cells": ("HTML('<table><tr><td>a« | ¦</td><td>»b</td></tr></table>')", "a | b"),
    "preformatted": ("HTML('<pre>a«\\n¦ »b</pre>')", "a b"),
    "markdown": ("«Markdown¦print»('*a*')", "text/markdown"),
    "svg-text": ("draw_svg('<text y=\"20\">b = «3¦-7»</text>')", "b = -7"),
    "svg-geometry": ("draw_svg('<circle r=\"«3¦4»\"/>')", 'r="4"'),
    "bitmap": ("draw_bitmap('«red¦blue»')", "9 × 9 pixels"),
    "mpl-line": ("plt.plot([1, 2], [3, «4¦3.5»], 'o-');", "3, 3.5"),
    "mpl-title": ("plt.title('r = «0.91¦-0.12»');", "r = -0.12"),
    "mpl-scatter": ("plt.scatter([1, 2, 3], [«1, 2¦2, 1», 3]);", "2, 1, 3"),
    "mpl-bars": ("plt.bar(list('«ab¦ba»'), [1, 2]);", '["b", "a"]'),
    "mpl-histogram": ("plt.hist([0, 9, «2¦5»]);", "checksum"),
    "mpl-image": ("plt.imshow([[0, «1¦2»], [2, 3]]); plt.colorbar();", "0, 2, 2, 3"),
    "mpl-legend": ("plt.plot([1, 2], label='«men¦women»'); plt.legend();", "women"),
    "mpl-band": ("plt.fill_between([0, 1, 2], [0, «1¦2», 3]);", "checksum"),
    "mpl-contour": ("plt.contour([[0, «1¦2»], [2, 3]]);", "checksum"),
    "mpl-annotation": ("plt.annotate('a', (0.5, «0.25¦0.75»), (0, 0), arrowprops={});", "0.75"),
    "mpl-arrow": ("plt.annotate('', (0.5, «0.25¦0.75»), (0, 0), arrowprops={});", "0.75"),
    "mpl-text": ("plt.text(0.5, «0.25¦0.75», 'a');", "0.75"),
    "mpl-log": ("plt.semilogy([1, «1e-15¦1e-16», 1e-30]);", "logarithms"),
    "mpl-3d": ("plt.axes(projection='3d').scatter([0, 1, 2], [0, 1, 2], [0, «1¦2», 3]);", "y:"),
    "summary": (
        "smf.ols('y ~ x', d.assign(y=[1, 2, 4, «3¦9»]).loc[[0, 1, 2, 3] * 6]).fit().summary()",
        "R-squared",
    ),
    "timed": ("%%time\nprint(«1¦2»)", "+ 2"),
    "progress": ("for _ in tqdm(range(«2¦3»)): pass", "3/3"),
    "date-as-result": ("print('Date: 2020-01-0«1¦2» 10:00')", "2020-01-02"),
}  # fmt: skip
NON_CHANGES = {
    "unused-column": "plot([1, 2], name=['Ann', '«Bo¦Cy»']).interactive()",
    "rounding-error": "plot([0.1, 0.3«¦ + 1e-15», «1e-17¦-3e-16»] * 4)",
    "zero-column": "base + plot([«1e-16, 0¦-3e-15, 2e-16»])",
    "zero-datum": "base + alt.Chart().mark_rule().encode(y=alt.datum(«1e-16¦-2e-15»))",
    "zero-tooltip": "plot([1, «1e-16¦0»]).encode(tooltip='y')",
    "zero-input": "plot([1, 2], a=[«1e-16¦-1e-15»] * 2).transform_calculate(y='datum.y + datum.a')",
    "mpl-zero": "plt.plot([0, 5]); plt.axhline(«1e-16¦-2e-15»);",
    "mpl-resolution": "plt.figure(dpi=«50¦60»); plt.boxplot([1, 2, 9]); plt.errorbar(1, 2, 1);",
    "styler-id": "d.style.highlight_max()",
    "svg-id": 'draw_svg(\'<path id="«a¦b»"/><use href="#«a¦b»"/>\')',
    "compression": "draw_bitmap('red', «1¦9»)",
    "summary-html": "fit = smf.ols('y ~ x', d.loc[[0, 1, 2, 3] * 6]).fit()\nfit.summary()",
    "summary-text": "print(fit.summary(), fit.summary2(), fit.summary().as_latex())",
    "time": "%%time\ntime.sleep(«0¦0.01»)",
    "timeit": "%timeit -n «1¦2» -r 2 time.sleep(0.001)",
    "progress-bar": "for _ in tqdm(range(3), desc='Fits'): time.sleep(«0¦0.11»)",
    "erased-bar": "for _ in tqdm(range(2), leave=False): time.sleep(«0¦0.11»)",
    "nested-bars": "for _ in tqdm('ab'): [time.sleep(«0¦0.11») for _ in tqdm('cd', leave=False)]",
    "bar-and-display": "for i in tqdm(range(2)): time.sleep(«0¦0.11»); display(i)",
    "newly-skipped": "«¦:tags: [skip-comparison]\n»time.time()",
}


def format_page(side):
    cells = {name: source for name, (source, _) in CHANGES.items()} | NON_CHANGES
    sources = [SETUP, *(f":label: {name}\n{source}" for name, source in cells.items())]
    page = "# Page\n\n" + "".join(f"```{{code-cell}}\n{source}\n```\n\n" for source in sources)
    return re.sub("«([^¦]*)¦([^»]*)»", lambda match: match[side], page)


@pytest.fixture(scope="module")
def messages(make_book):
    """What `accept` reports for each label. It prints the same differences as a build."""
    book = make_book({"page.md": format_page(1)})
    result = book.run("accept")
    assert result.returncode == 0, result.stdout
    assert "resource_tracker" not in result.stdout
    book.write("page.md", format_page(2))
    result = book.run("accept")
    assert result.returncode == 0, result.stdout
    return dict(re.findall(r"the output of `(\S+)` (.*(?:\n    .*)*)", result.stdout))


@pytest.mark.parametrize("name", CHANGES)
def test_a_visible_change_is_reported_with_a_readable_diff(messages, name):
    assert messages[name].startswith("has changed")
    assert CHANGES[name][1] in messages[name]


@pytest.mark.parametrize("name", NON_CHANGES)
def test_an_invisible_change_or_a_clock_is_not_reported(messages, name):
    assert messages.get(name) is None
