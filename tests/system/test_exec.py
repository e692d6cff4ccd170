"""Each form of exec passes on what it was given, and loses neither samples nor counts."""

import platform
from pathlib import Path

import pytest

from counting import VIEWS, count
from harness import build, compare, extended, record
from known_work import work_of


@pytest.mark.parametrize("form", [
    "execle", "fexecve", *map(extended, ["execl", "execlp", "execv", "execvp", "execve", "execvpe",
                                         "execveat"])])
def test_work_before_an_exec_is_kept(form: str, folder: Path) -> None:
    if form == "execveat" and int(platform.libc_ver()[1].split(".")[1]) < 34:
        pytest.skip("this glibc has no execveat()")
    command = [build("exec_forms.c", "-ldl"), form]
    printed = f"3 last {'given' if form.endswith(('e', 'at')) else 'inherited'}\n"
    assert record(folder, command, "--rate", 4000).out == printed
    assert count(folder, command).out == printed
    table = compare(folder, "run", *VIEWS)
    assert table.variant["complete"]
    assert work_of(table, "add")["flops"] == 2 * 10000000
