"""The instructions in tests/unit/test_work.c are real, and spelt as objdump spells them."""

import platform
import re
from pathlib import Path

import pytest

from harness import SOURCE, run, tool

AARCH64 = ".arch armv8.8-a+sve2+sme+f32mm+f64mm+fp16fml+memtag"


@pytest.mark.extended
@pytest.mark.parametrize("tests, machine, header, options", [
    ("x86", "x86_64", ".intel_syntax noprefix", ["-Mintel"]), ("aarch64", "aarch64", AARCH64, [])],
    ids=["x86", "aarch64"])
def test_spellings(tests: str, machine: str, header: str, options: list[str], folder: Path) -> None:
    if machine == "x86_64" != platform.machine():
        pytest.skip("./dev installs no assembler for x86-64 here")
    tables = re.findall(rf"^TEST\({tests}_.*?^}}", (SOURCE / "tests/unit/test_work.c").read_text(),
                        re.M | re.S)
    texts = [text.replace("\\t", "\t") for text in re.findall(r'{"(.*?)",', "".join(tables))]
    assert len(texts) > 50
    # The assembler would leave out a displacement of zero, and takes no address for a label.
    lines = [f"{{disp8}} {text}" if "+0x0]" in text else re.sub(", 0x0$", ", start", text)
             for text in texts]
    (folder / "all.s").write_text("\n".join([header, "start:", *lines, ""]))
    run([tool(f"{machine}-linux-gnu-as"), "all.s", "-o", "all.o"], folder)
    run([tool(f"{machine}-linux-gnu-strip"), "all.o"], folder)
    listing = run([tool(f"{machine}-linux-gnu-objdump"), "-d", "--no-show-raw-insn", *options,
                   "all.o"], folder).out
    assert re.findall(r"^ *\w+:\t(.*?)\s*$", listing, re.M) == texts
