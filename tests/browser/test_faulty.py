"""A variant with a wrong answer is marked wherever it is named, and is no yardstick."""

from __future__ import annotations

import re

from pages import DOWN, counted_sweep, write_page
from reader import Reader

SOUND = ["gcc_scalar_1", "gcc_scalar_2", "gcc_vector_1", "gcc_vector_2"]
LABELS = ("h1, option, .legend li, .readout, [role=status], .scale, figcaption, th, .mark title, "
          ".stacks > *")


def unmarked(reader: Reader) -> list[str]:
    """A name's mark is in its text, or is put before it by the styles."""
    texts = reader.each(LABELS, """{
        const copy = node.cloneNode(true);
        const own = node.matches(".wrong") ? [copy] : copy.querySelectorAll(".variant.wrong");
        own.forEach((name) => name.prepend("(wrong) "));
        return copy.textContent }""")
    assert any("(wrong) gcc_hasty" in text for text in texts)
    return [text for text in texts if re.search(r"(?<!\(wrong\) )gcc_hasty", text)]


def test_it_is_marked_in_every_menu_legend_and_readout(reader: Reader) -> None:
    reader.open(counted_sweep() / "report.html")
    assert set(reader.each(".variant.wrong", "getComputedStyle(node, '::before').content")) == \
        {'"(wrong) "'}
    reader.click("#functions .opener")
    reader.choose("#flame-variant", "(wrong) gcc_hasty_2")
    reader.click("#flame .check")
    reader.type("#flame-search", "roots")
    reader.type(".flame", DOWN)
    reader.type("#threads figure:last-child .heat-plot", DOWN)
    reader.type("#roofline .faulty", DOWN)
    for section in "#flame", "#threads", "#roofline":
        assert "(wrong) gcc_hasty" in reader.text(f"{section} .readout")
    assert "wrong answer" in reader.text("#flame .caution")
    assert unmarked(reader) == []


def test_it_is_no_yardstick_and_saves_no_time(reader: Reader) -> None:
    reader.open(counted_sweep() / "report.html", "#baseline=gcc_hasty_1")
    assert reader.texts("#baseline option") == SOUND and not reader.texts("main > .note")
    assert reader.texts("#baseline option:checked") == SOUND[:1]
    assert len(reader.texts("#ranking .dot")) == len(SOUND) - 1
    charted = {title.split(":")[0] for title in reader.texts("#scaling figure .mark title")}
    assert charted == set(SOUND)
    assert "leave out (wrong) gcc_hasty_1, (wrong) gcc_hasty_2" in reader.text("#scaling > .note")

    assert "time saved" in reader.text("#difference") and not reader.texts("#difference .caution")
    reader.choose("#difference-variant", "(wrong) gcc_hasty_2")
    assert "time saved" not in reader.text("#difference")
    assert "gcc_hasty_2 gives a wrong answer" in reader.text("#difference .caution")
    assert not reader.texts("#difference :is(.tint-less, .tint-more, .verdict)")


def test_it_is_marked_as_the_baseline_that_was_asked_for(reader: Reader) -> None:
    reader.open(write_page(counted_sweep(), ".", "--baseline", "gcc_hasty_1"))
    assert reader.texts("#baseline option") == [*SOUND, "(wrong) gcc_hasty_1"]
    assert "gcc_hasty_1 gives a wrong answer" in reader.text("#difference .caution")
    assert unmarked(reader) == []
