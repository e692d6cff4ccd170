"""The page's section on a search."""

import functools
from pathlib import Path

import harness
from pages import figures, page
from reader import Reader
from tunables import COST


@functools.lru_cache(maxsize=None)
def search() -> Path:
    folder = harness.new_folder()
    (folder / "log").mkdir()
    (folder / "s.yaml").write_text(COST + """check: echo $((COST > 50))
variants: {a: {COST: 100}, b: {COST: 120}, c: {COST: 80, NOTE: <b>bold</b>}, d: {COST: 40}}
""")
    harness.run(["crossprof", "tune", "s.yaml", "-o", "out"], folder)
    return folder


def test_the_page_opens_on_what_to_type(reader: Reader) -> None:
    wanted = harness.compare(search(), "out").data["tuning"]
    reader.open(search() / "out/report.html")
    assert reader.each("main > section:first-child", "node.id") == ["tuning"]
    assert figures(reader.text("#tuning-answer"))[0] == round(wanted["change"]["pct"], 1) == -20
    assert reader.texts("#tuning-settings dt") == ["Start from", "Build with"]
    assert reader.texts("#tuning-settings dd") == ["c", "COST=80 NOTE='<b>bold</b>'"]

    reader.click("#tuning-candidates summary")
    rows = reader.rows("#tuning-candidates")
    assert [(row[0], row[1], int(row[2]), figures(row[3])) for row in rows] == [
        (tried["name"], tried["outcome"].replace("_", " "), tried["runs"],
         [] if tried["pct"] is None else [round(tried["pct"], 1)]) for tried in wanted["tried"]]
    assert {row[0]: row[1] for row in reader.rows("#tuning-tweaks") if "variant" in row[0]} == \
        {"the variant b": "dropped", "the variant c": "kept", "the variant d": "wrong answer"}


def test_what_was_kept_leads_and_a_wrong_answer_has_no_bar(reader: Reader) -> None:
    reader.open(search() / "out/report.html")
    outcomes = [row[1] for row in reader.rows("#tuning-tweaks")]
    assert outcomes[0] == "kept" and outcomes.index("dropped") < outcomes.index("wrong answer")
    dots = reader.each("#tuning-tweaks tbody tr", "node.querySelectorAll('.dot').length")
    assert (dots[0], dots[outcomes.index("wrong answer")]) == (1, 0)


def test_a_phone_needs_no_sideways_scrolling_for_it(reader: Reader) -> None:
    reader.open_narrow(search() / "out/report.html")
    reader.click("#tuning-candidates summary")
    assert reader.overflows("html, #tuning .scroller") == [False] * 3


def test_other_pages_have_no_such_section(reader: Reader) -> None:
    reader.open(page())
    assert reader.texts("#tuning") == []
