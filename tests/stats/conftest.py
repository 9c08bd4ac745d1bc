import json
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def r_results():
    """R's results for the calls in r_results.R."""
    return json.loads(Path(__file__).with_name("r_results.json").read_text())
