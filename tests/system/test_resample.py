"""Only a missed figure gets a second try, and only one."""

import re
import sys
from pathlib import Path

from harness import SOURCE, run

SUITE = """
import pytest
tries = []

def is_first(name):
    tries.append(name)
    return tries.count(name) == 1

def test_chance():
    assert 1.0 + is_first("chance") == pytest.approx(1, rel=0.1)

def test_bias():
    assert 1.5 < 1

def test_status():
    assert is_first("status") * 139 == 0
"""


def test_only_chance_is_forgiven(folder: Path) -> None:
    (folder / "test_it.py").write_text(SUITE)
    out = run([sys.executable, "-m", "pytest", "-p", "resample", "-rf", "--tb=no"], folder,
              {"PYTHONPATH": SOURCE / "tests/system"}, status=1).out
    assert re.findall(r"^FAILED \S+::(\w+)", out, re.M) == ["test_bias", "test_status"]
    assert out.count("UserWarning: measured again") == 2
