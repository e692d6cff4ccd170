from pathlib import Path

import pytest

import harness
from resample import pytest_pyfunc_call  # noqa: F401


@pytest.fixture
def folder() -> Path:
    return harness.new_folder()


@pytest.fixture(params=harness.ENGINES)
def engine(request: pytest.FixtureRequest) -> list[str]:
    """`record`'s options for each engine."""
    return harness.engine_options(request.param)
