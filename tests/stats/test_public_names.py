import doctest
import inspect
import subprocess
import sys

import pytest

import regbook as rb


def iterate_public_objects():
    for name in rb.__all__:
        yield name, (value := getattr(rb, name))
        if isinstance(value, type):
            for key, member in vars(value).items():
                if not key.startswith("_") and (callable(member) or isinstance(member, property)):
                    yield f"{name}.{key}", member


PUBLIC_OBJECTS = dict(iterate_public_objects())


@pytest.mark.parametrize("name", PUBLIC_OBJECTS)
def test_docstring_has_a_passing_doctest(name):
    test = doctest.DocTestParser().get_doctest(PUBLIC_OBJECTS[name].__doc__, {}, name, None, None)
    assert test.examples[0].source == "import regbook as rb\n"
    assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.parametrize("name", PUBLIC_OBJECTS)
def test_signature_can_be_inspected(name):
    """`help` evaluates the annotations, and `pd.Series[float]` fails at run time."""
    member = PUBLIC_OBJECTS[name]
    signature = inspect.signature(member.fget if isinstance(member, property) else member)
    assert "ForwardRef" not in str(signature)


def test_heavy_dependencies_are_not_imported():
    script = (
        "import sys, regbook; print(*sys.modules); from regbook import *; "
        "lm('dist ~ speed', load('cars')).tidy(); print(*sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    after_import, after_fit = (set(line.split()) for line in output.splitlines())
    assert not after_import & {"numpy", "pandas"}
    assert not after_fit & {"altair", "sphinx", "typst", "IPython", "statsmodels", "scipy.stats"}


def test_dir_lists_the_names():
    assert "lm" in dir(rb)
    assert not hasattr(rb, "glm")
