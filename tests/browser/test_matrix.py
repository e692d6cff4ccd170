"""The matrix of messages, against what --format json says of the same runs."""

from __future__ import annotations

import functools
from pathlib import Path

import harness
from pages import DOWN, RIGHT, figures, page, write_page
from reader import Reader


@functools.lru_cache(maxsize=None)
def runs() -> Path:
    """The second has more ranks than a matrix has cells on a side."""
    folder = harness.new_folder()
    for name, ranks in [("small", 64), ("large", 300)]:
        harness.generate(folder / name, ranks, 1, messages=True)
    return folder


def test_cells_are_the_sums_of_their_pairs(reader: Reader) -> None:
    reader.open(write_page(runs(), "small", "large"))
    pairs = harness.compare(runs(), "small", "large", "--view", "messages").data["messages"]
    for variant, step in enumerate([1, 2]):
        reader.type(f"#messages figure:nth-child({variant + 1}) .heat-plot", RIGHT, RIGHT, DOWN)
        cells = [cell for row in pairs if (cell := row["cells"][variant])
                 and (cell["from"] // step, cell["to"] // step) == (1, 2)]
        place, traffic = reader.text("#messages .readout").split(": ")
        assert place == ["small, from rank 1 to rank 2",
                         "large, from ranks 2–3 to ranks 4–5"][variant]
        assert cells and figures(traffic) == [sum(cell[key] for cell in cells)
                                              for key in ["bytes", "calls"]]
    assert figures(reader.text("#messages .scale"))[0] == 800
    reader.click("#messages input")
    assert figures(reader.text("#messages .scale"))[0] == 100


def test_a_run_without_counts_has_no_section(reader: Reader) -> None:
    reader.open(page())
    assert reader.texts("#functions h2") and not reader.texts("#messages")
