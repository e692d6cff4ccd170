"""What matters is in view on a laptop, on a phone and on paper."""

from __future__ import annotations

import itertools

import pytest

import harness
from pages import assert_shows, counted_sweep, write_page
from reader import Reader


def assert_ticks_are_apart(reader: Reader) -> None:
    for track in "#ranking", "#runs", ".time-sheet":
        boxes = reader.boxes(f"{track} .tick")
        assert all(left["right"] < right["left"] for left, right in itertools.pairwise(boxes))
        assert len(boxes) > 1 or not reader.find(f"{track} .ticks").is_displayed()


@pytest.mark.parametrize("count", [2, 4, 6])
def test_no_table_is_cut_at_1280_pixels(reader: Reader, count: int) -> None:
    names = [f"gcc_{build}_{width}" for build in ("scalar", "vector", "hasty") for width in "12"]
    reader.driver.set_window_size(1280, 800)
    reader.open(write_page(counted_sweep(), *names[:count]))
    reader.click("#functions .opener")
    assert not any(reader.overflows("html, .scroller"))
    for section, titles in [("functions", {"Coverage (%)", "Time (s)", "Nb Threads"}),
                            ("loops", {"Vectorised", "GFLOP/s"}),
                            ("scaling", {"Speed-up", "Efficiency"})]:
        assert titles <= set(reader.texts(f"#{section} thead th"))
    assert_ticks_are_apart(reader)


def test_a_line_for_each_variant_has_that_variants_figures(reader: Reader) -> None:
    wanted = harness.compare(counted_sweep(), ".", "--view", "functions,loops").data
    names = [variant["name"] for variant in wanted["variants"]]
    reader.driver.set_window_size(1280, 800)
    reader.open(counted_sweep() / "report.html")
    for section, columns in [
            ("functions", {"Coverage (%)": "coverage_pct", "Time (s)": "time_s"}),
            ("loops", {"Time (s)": "time_s", "GFLOP/s": "gflops", "Flop/B": "intensity"})]:
        heads = reader.texts(f"#{section} thead th")
        heading, *lines = reader.rows(f"#{section}")[:1 + len(names)]
        assert heading == [wanted[section][0]["name"]]
        for line, name, cell in zip(lines, names, wanted[section][0]["cells"], strict=True):
            assert line[0].split(":")[0] == name
            for title, key in columns.items():
                assert_shows(line[heads.index(title)], cell[key])


def test_a_narrow_axis_drops_labels_rather_than_overlap_them(reader: Reader) -> None:
    reader.driver.set_window_size(900, 800)
    reader.open(counted_sweep() / "report.html")
    assert_ticks_are_apart(reader)
    assert len(reader.boxes("#ranking .tick")) < len(reader.texts("#ranking .tick"))
    reader.driver.set_window_size(1900, 800)
    harness.until(lambda: len(reader.boxes("#runs .tick")) == len(reader.texts("#runs .tick")))


def test_a_phone_has_whole_verdicts_and_readable_source(reader: Reader) -> None:
    reader.open_narrow(counted_sweep() / "report.html")
    reader.type("#filter", "polynomial omp")
    reader.click("#functions .opener")
    width, = reader.each("html", "node.clientWidth")
    assert width <= 390 and reader.overflows("html") == [False]
    assert not any(reader.overflows(
        "#ranking .scroller, #difference .scroller, #functions > .scroller, "
        "[aria-label=Symbols], .annotation .scroller"))
    for selector in "#ranking .verdict", "#difference .verdict", ".details .verdict", ".code":
        boxes = reader.boxes(selector)
        assert boxes and all(0 <= box["left"] and box["right"] <= width for box in boxes), selector
    assert min(reader.each("[data-line] .code:not(:empty)", "node.clientWidth")) > 250
    assert_ticks_are_apart(reader)
    # The charts are drawn for the screen, and not shrunk to it with their text.
    assert min(reader.each("figure > svg[role]", "node.getScreenCTM().a")) > 0.9


def test_an_open_row_is_printed_whole(reader: Reader) -> None:
    reader.open(counted_sweep() / "report.html")
    reader.type("#filter", "polynomial omp")
    reader.click("#functions .opener")
    reader.click(".side-by-side summary")
    is_cut = "node.scrollHeight > node.clientHeight + 1"
    assert any(reader.each(".details .scroller", is_cut))
    folded = reader.each(".details details", "node.open")
    reader.lay_out_for_paper()
    assert not any(reader.each("main *:has(.listing)", is_cut))
    assert all(reader.each(".details details", "node.open"))
    reader.each("body", "dispatchEvent(new Event('afterprint'))")
    assert reader.each(".details details", "node.open") == folded and not all(folded)
