import contextlib
from pathlib import Path
from typing import Iterator

import pytest

import harness
from hosts import MPIS, Hosts, Mpi
from resample import pytest_pyfunc_call  # noqa: F401
from slurm import Slurm


@pytest.fixture
def folder() -> Path:
    return harness.new_folder()


@pytest.fixture(scope="session")
def hosts() -> Iterator[Hosts]:
    with contextlib.ExitStack() as stack:
        yield Hosts(stack)


@pytest.fixture(scope="session")
def slurm() -> Iterator[Slurm]:
    with contextlib.ExitStack() as stack:
        yield Slurm(stack)


@pytest.fixture(params=MPIS)
def mpi(request: pytest.FixtureRequest) -> Mpi:
    return Mpi(request.param)
