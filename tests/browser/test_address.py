"""The address as a link to what the reader sees, and where links take the focus."""

from __future__ import annotations

import pytest

import harness
from pages import ENTER, TAB, counted_sweep, page
from reader import Reader


def choices(reader: Reader) -> tuple[object, ...]:
    return (reader.each("#baseline", "node.selectedOptions[0].text")[0],
            reader.each("#filter", "node.value")[0], reader.texts(".whole-name code"))


def test_choices_survive_a_reload_and_back_undoes_them(reader: Reader) -> None:
    reader.open(page())
    reader.choose("#baseline", "four")
    reader.type("#filter", "n_103")
    reader.click("#functions .opener")
    reader.click("nav a", "Summary")
    assert choices(reader) == ("four", "n_103", ["function_103"])
    table = reader.rows("#functions")
    reader.driver.refresh()
    assert choices(reader) == ("four", "n_103", ["function_103"])
    assert reader.rows("#functions") == table
    reader.driver.back()
    for earlier in ("four", "n_103", []), ("four", "", []), ("two", "", []):
        reader.driver.back()
        harness.until(lambda: choices(reader) == earlier)


@pytest.mark.parametrize("width", [1900, 700])
def test_a_link_shows_its_open_row_in_the_same_order(reader: Reader, width: int) -> None:
    reader.open(page())
    reader.click("nav a", "Summary")
    reader.choose("#difference-variant", "wide")
    reader.choose("#flame-variant", "four")
    reader.click("#flame .check")
    for _ in "sort", "reverse":
        reader.click("#sort-4-1")
    reader.click("#functions > .more")
    reader.click("#row-0")
    reader.click("#row-3")
    order = reader.each(".opener", "node.id")
    assert order.index("row-3") > 30
    link = reader.choices()

    reader.driver.set_window_size(width, 800)
    reader.open(page(), link)
    assert reader.is_in_view("#row-3") and reader.each(":focus", "node.id") == ["row-3"]
    assert len(reader.texts(".details")) == 2
    assert reader.each(".opener", "node.id") == order
    assert reader.each("#functions [aria-sort]", "node.ariaSort") == ["ascending"]
    assert reader.texts("#difference option:checked, #flame option:checked") == ["wide", "four"]
    assert reader.texts(".flame .shaded")


def test_a_link_keeps_the_columns_and_works_in_a_page_that_is_open(reader: Reader) -> None:
    reader.open(page())
    reader.click("#functions .toolbar .check")
    reader.click("#columns label", "Coverage (%)")
    reader.click("#row-2")
    heads, link = reader.texts("#functions > .scroller > table > thead th"), reader.choices()
    assert "Coverage (%)" not in heads and reader.texts("#functions .member")
    reader.open(page())
    reader.driver.get(page().as_uri() + link)
    harness.until(lambda: reader.is_in_view("#row-2"))
    assert reader.texts("#functions > .scroller > table > thead th") == heads


def test_a_link_to_what_is_not_there_shows_the_usual_page(reader: Reader) -> None:
    reader.open(page())
    usual = reader.text("main")
    reader.open(page(), "#open=x&at=y&sort=z&in=q&line=%22]&difference=two&flame=no&baseline=no")
    assert reader.text("main") == usual


def test_the_focus_follows_each_sections_link(reader: Reader) -> None:
    reader.open(counted_sweep() / "report.html")
    sections = reader.each("main > section", "node.id")
    assert len(sections) > 8
    for section in sections:
        reader.type(f"nav a[href='#{section}']", ENTER)
        assert reader.each(":focus", "node.id") == [section]
        assert reader.is_in_view(f"#{section} > h2")
        reader.press(TAB)
        assert reader.each(":focus", "node.closest('section').id") == [section]
