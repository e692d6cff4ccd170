from __future__ import annotations

import os
from typing import Any, Iterator

import pytest

import harness
from reader import Reader


@pytest.fixture(scope="session")
def chromium() -> Iterator[Any]:
    try:
        from selenium import webdriver
        from selenium.webdriver.chrome.service import Service
    except ImportError:
        harness.lack("python3-selenium")
    options = webdriver.ChromeOptions()
    options.binary_location = harness.tool("chromium")
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "disable-smooth-scrolling", "window-size=1000,600",
                 f"user-data-dir={harness.new_folder()}", *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(service=Service(harness.tool("chromedriver")), options=options)
    driver.get("about:blank")  # its start page asks for things of its own
    yield driver
    driver.quit()


@pytest.fixture
def reader(chromium: Any) -> Iterator[Reader]:
    """Whatever a test does, the page must log nothing and ask for nothing."""
    reader = Reader(chromium)
    yield reader
    assert reader.console() == []
    assert reader.requests() == reader.opened
