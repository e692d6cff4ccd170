"""The HTML report in Chromium and Firefox, against what --format json says of the same runs."""

from __future__ import annotations

import os
import re
from pathlib import Path

import pytest

import harness
from harness import Json
from pages import (BACKSPACE, DOWN, END, ENTER, ESCAPE, HOME, LEFT, RIGHT, ROWS, TAB, UP, VARIANTS,
                   assert_shows, figures, numbers, page, runs, write_page)
from reader import Reader

METRICS = ["coverage_pct", "time_s", "max_time_s", "threads", "dev_coverage_pct", "dev_time_s",
           "vector_pct"]
FUNCTIONS = "#functions > .scroller >"


def show_every_column(reader: Reader) -> None:
    assert reader.each("#functions .toolbar input[type=checkbox]", "node.checked") == [False]
    reader.each("#columns input:not(:checked)",
                "node.parentNode.textContent === 'Change in Time (s)' || node.click()")


def assert_function_table(reader: Reader, wanted: Json, baseline: int) -> None:
    show_every_column(reader)
    rows = reader.rows("#functions")
    verdicts = reader.each(f"{FUNCTIONS} table > tbody > tr",
                           "[...node.querySelectorAll('.change')].map((cell) => cell.classList[1])")
    assert len(rows) >= 25
    for (name, *texts), row_verdicts, row in zip(rows, verdicts, wanted["functions"]):
        values = [cell and cell[metric] for metric in METRICS for cell in row["cells"]]
        changes = [cell and cell["change"] for variant, cell in enumerate(row["cells"])
                   if variant != baseline]
        after_time = 2 * len(VARIANTS)
        values[after_time:after_time] = [change and change["pct"] for change in changes]
        assert name == row["name"] and len(texts) == len(values)
        for text, value in zip(texts, values):
            assert_shows(text, value)
        assert row_verdicts == [change["verdict"] if change else "absent" for change in changes]


@pytest.mark.parametrize("baseline", ["two", "four"])
def test_numbers_are_those_of_json_whatever_the_baseline(reader: Reader, baseline: str) -> None:
    reader.open(page())
    reader.choose("#baseline", baseline)
    wanted = numbers(baseline)
    ranked = sorted(wanted["variants"], key=lambda variant: variant["place"])
    rows = reader.rows("#ranking")
    assert [row[0] for row in rows] == [variant["name"] for variant in ranked]
    for (_, wall, pct, interval, verdict, *_), variant in zip(rows, ranked):
        change = variant["change"] or {"verdict": "baseline"}
        assert_shows(wall, variant["wall_s"])
        assert_shows(pct, change.get("pct"))
        assert_shows(interval, change.get("joint_low_pct"), change.get("joint_high_pct"))
        assert verdict == ("same" if change.get("same") else change["verdict"])
    assert sorted(reader.texts("#findings li")) == \
        sorted(finding["text"] for finding in wanted["findings"])
    assert sorted(reader.texts("#ranking-warnings li, #warnings li")) == sorted(wanted["warnings"])
    assert_function_table(reader, wanted, VARIANTS.index(baseline))

    reader.choose("#difference-variant", "wide")
    *parts, whole = reader.rows("#difference")
    deltas = {row["name"]: row["cells"][2]["change"]["delta_s"] for row in wanted["functions"]}
    assert parts[0][0] == max(deltas, key=lambda name: abs(deltas[name]))
    assert_shows(parts[0][1], deltas[parts[0][0]])
    assert_shows(whole[1], wanted["variants"][2]["change"]["delta_s"])
    assert sum(figures(part[1])[0] for part in parts) == \
        pytest.approx(figures(whole[1])[0], abs=0.05 * len(parts))

    speedups = [cell["speedup"] for cell in wanted["scaling"][0]["cells"]]
    marks = reader.texts("#scaling figure:first-child .mark")
    assert [mark.split(":")[0] for mark in marks] == VARIANTS
    assert_shows(" ".join(marks), *speedups)


def test_table_sorts_filters_and_picks_columns(reader: Reader) -> None:
    reader.open(page())
    functions = numbers()["functions"]
    times = {row["name"]: row["cells"][1]["time_s"] for row in functions}
    for order in sorted(times.values(), reverse=True), sorted(times.values()), [*times.values()]:
        reader.click("#sort-1-1")
        assert [times[row[0]] for row in reader.rows("#functions")] == pytest.approx(order[:25])

    reader.type("#filter", "RY n_12")
    assert [row[0] for row in reader.rows("#functions")] == \
        [row["name"] for row in functions if "n_12" in row["name"]]
    assert reader.text("#functions [role=status]") == "10 matching functions"

    show_every_column(reader)
    width = len(reader.rows("#functions")[0])
    reader.click("#columns label", "Coverage (%)")
    assert "Coverage (%)" not in reader.texts("#functions .group")
    assert len(reader.rows("#functions")[0]) == width - len(VARIANTS)

    reader.type("#filter", BACKSPACE)
    reader.click("#functions > .more")
    assert len(reader.rows("#functions")) == ROWS


def test_row_opens_by_keyboard_to_symbols_lines_and_threads(reader: Reader) -> None:
    reader.open(page())
    wanted = numbers()
    row = wanted["functions"][0]
    reader.type("#functions thead tr:last-child th:last-child .sort", TAB)
    reader.press(ENTER)
    assert reader.texts(".details .symbols code") == \
        [symbol for cell in row["cells"] for symbol in cell["symbols"]]
    lines = [line["name"] for line in wanted["lines"] if line["function"] == row["name"]]
    numbered = reader.texts(".details .source td.quiet:not(.code)")
    assert lines and {line.rpartition(":")[2] for line in lines} <= set(numbered)
    spread = wanted["threads"][0]["cells"]
    for texts, cell in zip(reader.rows(".details [aria-label='Spread over threads']"), spread):
        assert_shows(" ".join(texts[1:4]), cell["min_s"], cell["mean_s"], cell["max_s"])
        assert texts[-1] == cell["slowest"]
    reader.press(ENTER)
    assert not reader.texts(".details")


def test_heat_map_has_each_threads_time_and_bins_many_ranks(reader: Reader) -> None:
    reader.open(page())
    spread = numbers()["threads"][1]
    reader.type("#heat-function", spread["name"])
    reader.type("#threads figure:nth-child(3) .heat-plot", END)
    assert re.fullmatch(r"wide, ranks 258–259, thread 0: \S+ s on average",
                        reader.text("#threads .readout"))

    # Of a single run, so that JSON has no means over repeats.
    reader.open(write_page(runs(), "two/1", "--top", 2))
    spread = harness.compare(runs(), "two/1", "--view", "threads").data["threads"][1]
    reader.type("#heat-function", spread["name"])
    reader.type("#threads .heat-plot", UP)
    seen = {}
    for key in RIGHT, DOWN, LEFT, UP:
        reader.press(key)
        place, seconds = reader.text("#threads .readout").removeprefix("two/1, ").split(": ")
        seen[place.replace(",", "")] = seconds
    cell = spread["cells"][0]
    assert len(seen) == 4
    assert_shows(seen[cell["slowest"]], cell["max_s"])
    assert_shows(min(seen.values(), key=figures), cell["min_s"])


def test_flame_graph_zooms_searches_and_shows_differences(reader: Reader) -> None:
    reader.open(page())
    tree = numbers()["call_tree"]
    boxes = ".flame > div > div"
    everything = reader.each(boxes, "node.style.width")
    top = next(row for row in tree if row["cells"][0])
    reader.type(".flame", DOWN)
    assert reader.text("#flame .readout code") == top["name"]
    assert_shows(reader.text("#flame .readout b"),
                 *(top["cells"][0][key] for key in ["time_s", "coverage_pct", "self_s"]))

    partial = next(index for index, width in enumerate(everything) if 5 < figures(width)[0] < 50)
    reader.click(f"{boxes}:nth-child({partial + 1})")
    assert reader.each(".flame .current", "node.style.width") == ["100%"]
    zoomed = reader.each(boxes, "node.style.width")
    reader.press(ESCAPE)
    assert reader.each(boxes, "node.style.width") == everything != zoomed
    reader.press(ENTER)
    assert reader.each(boxes, "node.style.width") == zoomed
    reader.click("#flame-reset")
    assert reader.each(boxes, "node.style.width") == everything

    reader.type("#flame-search", top["name"].removeprefix("function_"))
    assert top["name"] in reader.texts(".flame .found")
    assert set(reader.texts(".flame .found")) <= {top["name"], ""}

    reader.click("#flame .check")
    reader.type(".flame", HOME, DOWN)
    base_s, own_s = [cell["time_s"] if cell else 0 for cell in tree[0]["cells"][:2]]
    assert_shows(reader.text("#flame .readout b"), own_s - base_s, own_s, base_s)
    assert reader.texts(".flame .tint-more") and reader.texts(".flame .tint-less")


def test_paper_is_light_readable_and_has_every_column(chromium_reader: Reader) -> None:
    reader = chromium_reader
    reader.open(page())
    lightness = {}
    for look in ("", "dark"), ("print", "dark"), ("", "light"):
        reader.emulate(*look)
        colour, = reader.each("body", "getComputedStyle(node).backgroundColor")
        lightness[look] = figures(colour)[0]
    assert lightness["", "dark"] < 50 and lightness["print", "dark"] == lightness["", "light"] > 240

    def printed() -> list[str]:
        return reader.texts("#functions tbody tr:first-child td:not([hidden])")
    on_screen = printed()
    for event, is_split in ("beforeprint", True), ("afterprint", False):
        reader.each("body", f"dispatchEvent(new Event('{event}'))")
        assert bool(reader.texts("#functions .continued")) == is_split and printed() == on_screen

    reader.click("#functions .opener")
    reader.each("body", "dispatchEvent(new Event('beforeprint'))")
    reader.emulate("print")
    reader.emulate_phone(703)  # the width of A4 within its margins
    assert not any(reader.overflows(".scroller"))
    points = reader.each("td, th, code, p, li",
                         "parseFloat(getComputedStyle(node).fontSize) * node.currentCSSZoom * 0.75")
    assert min(points) >= 8


def write_table(variants: list[str], names: list[bytes]) -> Path:
    table = harness.new_folder() / "table.md"
    lines = [b"| Name | Module | Coverage (%) | Time (s) |", b"|---|",
             f"| {' | '.join(variants * 2)} |".encode(), b"|---|"]
    for row, name in enumerate(names):
        cells = [f"{(len(names) - row) * (10 + variant) / len(names):.2f}"
                 for variant in range(len(variants))]
        lines.append(b"| %s | binary | %s |" % (name, " | ".join(cells * 2).encode()))
    table.write_bytes(b"\n".join(lines) + b"\n")
    return table


def test_hostile_names_stay_text(reader: Reader) -> None:
    variants = ["</script><b>", "<!--<script>", "</noscript>&amp;{{heats}}"]
    names = {b"operator<<": "operator<<", b"<img src=x onerror=alert(1)>": None,
             b"</style>\"'\\": None, b"bad\xff\x1b[2J": r"bad\xff\x1b[2J",
             "line\u2028break".encode(): "line\u2028break"}
    table = write_table(variants, list(names))
    odd = os.fsdecode(b"<b>\xfe")
    reader.open(write_page(runs(), table, f"{odd}=two/1", "--match", "symbol", "--top", 9))
    assert reader.texts("#baseline option") == [*variants, r"<b>\xfe"]
    reader.click("#functions .opener")
    reader.choose("#baseline", variants[1])
    assert {shown or name.decode() for name, shown in names.items()} <= \
        {row[0] for row in reader.rows("#functions")}
    template = (harness.SOURCE / "analyzer/render/html/page/page.html").read_text()
    assert len(reader.texts("script")) == template.count("<script")
    assert not reader.texts("img, b:not(.readout b)")


def test_policy_stops_any_other_script(chromium_reader: Reader) -> None:
    reader = chromium_reader
    reader.open(page())
    reader.each("body",
                "node.appendChild(document.createElement('script')).append('document.title = 1')")
    assert reader.driver.title == "two, four, wide – crossprof"
    assert any("Policy" in line or "Trusted" in line for line in reader.console())


def test_huge_table_is_cut_to_size_and_says_so(reader: Reader) -> None:
    variants = [f"v{variant}" for variant in range(20)]
    arguments = b", ".join(b"std::vector<type%d>" % number for number in range(60))
    table = write_table(variants, [b"f%d<%s>()" % (row, arguments) for row in range(600)])
    huge = write_page(table.parent, table, "--baseline", "v19", "--match", "symbol")
    assert huge.stat().st_size < 5.2e6  # the rest of the 10 MB is for heat maps
    reader.open(huge)
    assert reader.texts("h2") == ["Overview", "Difference", "Functions"]
    assert reader.each("#baseline", "node.selectedOptions[0].text") == ["v19"]
    assert "12 of the 20 variants can be the baseline" in reader.text("main > .note")
    shown = figures(reader.text("#functions [role=status]"))[1]
    assert 100 < shown < 600
    assert f"{600 - shown:.0f} rows left out" in reader.text("#functions > .note")
    assert "To keep this file small" in reader.text("#functions > .note")


def test_sweep_leaves_a_page_with_every_row(reader: Reader) -> None:
    folder = harness.new_folder()
    (folder / "s.yaml").write_text(
        f"run: {harness.build('spin.c')} $SECONDS_BUSY\nmatrix:\n"
        "  SECONDS_BUSY: {short: '0.05', long: '0.2'}\nrepeats: 1\n")
    result = harness.run(["crossprof", "sweep", "s.yaml", "-o", "out", "--filter", "nothing"],
                         folder, ordinary=True)
    assert "out/report.html" in result.err
    reader.open(folder / "out/report.html")
    assert reader.texts("#baseline option") == ["short", "long"]
    assert reader.rows("#functions")[0][0] == harness.compare(folder, "out").rows[0]["name"]


def test_roofline_joins_the_marks_of_a_loop(reader: Reader, folder: Path) -> None:
    for name, flag in [("plain", "-O1"), ("vector", "-O3")]:
        command = [harness.build("triad.c", flag), 1000000, 200]
        harness.record(folder, command, name=name)
        harness.run(["crossprof", "count", name, "--", *command], folder)
    wanted = harness.compare(folder, "plain", "vector", "--view", "loops").data["loops"]
    cells = {row["name"]: row["cells"] for row in wanted}
    reader.open(write_page(folder, "plain", "vector"))
    titles = reader.texts("#roofline svg[role] .mark title")
    assert len(titles) == 4 and len(reader.texts("#roofline .join")) == 2
    for title in titles:
        name, variant, rate = re.match(r"(\S+) in (\w+): (\S+) GFLOP/s", title).groups()
        assert_shows(rate, cells[name][variant == "vector"]["gflops"])
    assert any(text.startswith("memory, ") for text in reader.texts("#roofline text"))
    reader.type("#roofline .mark", TAB)
    assert reader.text("#work .readout").startswith(titles[1])
    assert {"small", "large"} <= {row[0] for row in reader.rows("#work")}


def test_row_opens_to_source_remarks_and_instructions(reader: Reader, folder: Path) -> None:
    sources = [harness.WORKLOADS / "causes" / name for name in ["kernels.c", "helper.c"]]
    for name, flag in [("strict", "-O3"), ("fast", "-Ofast")]:
        harness.compile_to(folder / f"{name}.x", "gcc", "-g", flag, "-fsave-optimization-record",
                           *sources, "-lm", cwd=folder)
        harness.record(folder, [f"./{name}.x", "roots"], name=name)
    reader.open(write_page(folder, "strict", "fast"))
    reader.click("#functions .opener")
    line, = (row for row in reader.rows(".annotation") if "sqrt(x[i])" in row[-1])
    assert figures(line[1])[0] > 0.1
    strict, fast = reader.texts(".side-by-side > div")
    assert "sqrt may set errno" in strict and "control flow in loop" in strict
    assert "Vectorised? yes" in fast and "sqrt" in fast
    assert any("-fno-math-errno" in flag for flag in reader.texts("#findings .flag"))
