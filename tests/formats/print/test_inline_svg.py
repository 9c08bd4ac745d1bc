import random

import pytest

from regbook.formats.print.inline_svg import replace_inline_svgs

SVGS = [
    '<svg viewBox="0 0 1 1"><linearGradient id="g"/></svg>',
    '<svg aria-label="a > b"/>',
    "<svg\n>\n<svg><svg/></svg><title>é</title>\n</svg\n>",
    "<svg><!-- </svg> --><style>a { fill: red }</style></svg>",
]
OTHER_HTML = [
    "<p>β̂\r\n&lt;svg&gt;\u2028</p>\n",
    "<!-- <svg> -->",
    '<script>"<svg>"</script>',
    '<a title="<svg>">link</a>',
    "</svg>",
]


@pytest.mark.parametrize("seed", range(20))
def test_outermost_svgs_are_extracted_verbatim(seed):
    fragments = random.Random(seed).choices(SVGS + OTHER_HTML, k=12)
    html, svgs = replace_inline_svgs("".join(fragments))
    assert svgs == [fragment for fragment in fragments if fragment in SVGS]
    assert html.count("<img") == len(svgs)
    for index, svg in enumerate(svgs):
        html = html.replace(f'<img data-svg="{index}">', svg)
    assert html == "".join(fragments)
