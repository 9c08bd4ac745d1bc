import re

import regbook as rb
from regbook import charts
from regbook.paths import BUNDLED_BOOK


def test_the_reference_omits_no_public_name():
    page = (BUNDLED_BOOK / "book/package.md").read_text()
    listed = " ".join(re.findall(r"\{docstrings\}(.*)", page)).split()
    public = {
        f"{alias}.{name}": getattr(module, name)
        for alias, module in (("rb", rb), ("charts", charts))
        for name in module.__all__
    }
    assert sorted(listed) == sorted(name for name, value in public.items() if callable(value))
    assert [name for name in public if name not in listed and f"`{name}`" not in page] == []
