"""A test whose sampled figure misses its tolerance is measured once more.

The suites check thousands of sampled figures, so on a busy machine one would miss by chance in
most runs. A real bias misses twice. No other failure, such as a crash, a hang, or a wrong status
or name, gets a second try. A suite opts in by importing the hook into its conftest.py.
"""

import inspect
import re
import warnings

import pytest

import harness


def is_missed_figure(failure: AssertionError) -> bool:
    """By pytest's account of it: a tolerance, or an inequality with a fraction in it."""
    return bool(re.search(r"\d ± \d|^assert (?=.* [<>]=? ).*\d\.\d", str(failure), re.M))


def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool:
    test = pyfuncitem.obj
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    try:
        test(**arguments)
    except AssertionError as failure:
        if not is_missed_figure(failure):
            raise
        warnings.warn(f"measured again after: {str(failure).splitlines()[0]}")
        for value in vars(pyfuncitem.module).values():  # the runs that its tests share
            if hasattr(value, "cache_clear") and value.__module__ == test.__module__:
                value.cache_clear()
        if "folder" in arguments:
            arguments["folder"] = harness.new_folder()
        test(**arguments)
    return True
