"""tests/unit, on AArch64."""

import json
import subprocess
from pathlib import Path

from guest import BUILD, Guest


def test_unit_tests_pass(guest: Guest, folder: Path) -> None:
    listing = subprocess.check_output(["ctest", "--show-only=json-v1", "-L", "unit"], cwd=BUILD)
    programs = [Path(test["command"][-1]) for test in json.loads(listing)["tests"]]
    assert programs
    data = [BUILD / "tests/regions.aarch64"]
    for program in programs:
        result = guest.run([program], folder, {"CI": "true", "EMULATED": 1},
                           files=[program, *data])
        assert "PASSED" in result.err
