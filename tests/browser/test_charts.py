"""The roofline, the heat map, the flame graph's search and the timeline's stretch, in use."""

from __future__ import annotations

import functools
import itertools
import re
from pathlib import Path

import pytest

import harness
from pages import (ENTER, ESCAPE, RIGHT, UP, assert_shows, counted_sweep, figures, runs,
                   write_page)
from reader import PRESS, RELEASE, Reader, move_to

MARKS = "#roofline svg[role] .mark"


def move_to_mark(reader: Reader, index: int) -> dict[str, object]:
    return move_to(*reader.driver.execute_script("""
        const mark = document.querySelectorAll(arguments[0])[arguments[1]];
        mark.ownerSVGElement.scrollIntoView({block: "center"});
        const {e, f} = mark.getScreenCTM();
        return [e, f]""", MARKS, index))


def test_each_mark_is_reachable_even_where_all_coincide(reader: Reader) -> None:
    reader.open(write_page(counted_sweep(), *(f"{name}=gcc_vector_1" for name in "abcd")))
    titles = reader.texts(f"{MARKS} title")
    assert len(set(titles)) == len(titles) >= 12
    for index, title in enumerate(titles):
        reader.act("mouse", move_to_mark(reader, index))
        assert reader.text("#roofline .readout").startswith(title)


def test_marks_are_named_sized_and_under_their_own_roofs(reader: Reader) -> None:
    wanted = harness.compare(counted_sweep(), ".", "--view", "loops").data
    names = [variant["name"] for variant in wanted["variants"]]
    loops = {row["name"]: row["cells"] for row in wanted["loops"]}
    reader.open(counted_sweep() / "report.html")
    sizes = []
    for marks, texts in reader.each("#roofline svg[role]", """[
            [...node.querySelectorAll(".mark")].map((mark) =>
                [mark.textContent, mark.transform.baseVal.getItem(1).matrix.a]),
            [...node.querySelectorAll("text")].map((text) => text.textContent)]"""):
        roof, = (figures(text)[0] for text in texts if text.startswith("vector, "))
        for title, scale in marks:
            loop, name = re.match(r"(\S+) in (?:\(wrong\) )?(\w+):", title).groups()
            own = wanted["variants"][names.index(name)]["roofs"]
            assert roof == pytest.approx(own["vector_gflops"], rel=0.006)
            assert loop in texts
            sizes.append((loops[loop][names.index(name)]["time_s"], round(scale, 3)))
    scales = [scale for _, scale in sorted(sizes)]
    assert scales == sorted(scales) and scales[-1] > 1.5 * scales[0]
    for one, other in itertools.combinations(reader.boxes("#roofline .loop-name"), 2):
        assert (min(one["right"], other["right"]) <= max(one["left"], other["left"]) + 1 or
                min(one["bottom"], other["bottom"]) <= max(one["top"], other["top"]) + 1)


@pytest.mark.parametrize("means", ["mouse", "touch", "keyboard"])
def test_a_mark_opens_its_source(reader: Reader, means: str) -> None:
    reader.open(counted_sweep() / "report.html")
    source = (harness.WORKLOADS / "three_loops.c").read_text().splitlines()
    line = next(number for number, text in enumerate(source) if "sqrt(" in text)
    index = [title.split()[0] for title in reader.texts(f"{MARKS} title")].index(
        f"three_loops.c:{line}")
    if means == "touch":
        reader.act(means, move_to_mark(reader, index), PRESS, RELEASE)
        assert reader.text("#roofline .readout a").startswith("roots")
        assert not reader.texts(".details")
    if means == "keyboard":
        reader.driver.find_elements("css selector", MARKS)[index].send_keys(ENTER)
    else:
        reader.act(means, move_to_mark(reader, index), PRESS, RELEASE)
    harness.until(lambda: reader.texts(".sought"))
    assert reader.text(".whole-name code").startswith("roots")
    assert reader.text(".sought td.quiet") == str(line) and reader.is_in_view(".sought .code")


@functools.lru_cache(maxsize=None)
def waiting_rank() -> Path:
    """Rank 0 works for 0.3 s. Rank 1 works for 0.1 s, and then spins in MPI."""
    folder = harness.new_folder()
    harness.record(folder, [*harness.mpirun("openmpi"), harness.mpi_build("uneven.c", "openmpi"),
                            "ranks", 0.3])
    return write_page(folder, "run")


def test_the_rank_that_waits_is_not_called_slowest(reader: Reader) -> None:
    reader.open(waiting_rank())
    reader.click("#heat-offers button", "(useful time)")
    caption = reader.text("#threads figcaption small")
    assert caption.endswith("most in rank 0, thread 0")
    assert figures(caption)[0] < 0.7 * figures(caption)[1]
    reader.type("#heat-function", "mpi")
    reader.type("#filter", "mpi")
    reader.click("#functions .opener")
    assert not any("slowest" in text.lower() for text in reader.texts("figcaption, th"))


def test_a_search_of_a_difference_gives_both_shares(reader: Reader) -> None:
    variants = ["gcc_scalar_1", "gcc_vector_1"]
    tree = harness.compare(counted_sweep(), *variants, "--view", "callers").data["call_tree"]
    frames = [row["cells"] for row in tree if row["name"].startswith("polynomial [omp")]
    shares = [sum(cells[side]["coverage_pct"] for cells in frames if cells[side])
              for side in (1, 0)]
    reader.open(write_page(counted_sweep(), *variants))
    reader.click("#flame .check")
    # The second is the region's symbol, and the third has its module.
    for words in "polynomial [omp", "polynomial._omp_fn", "binary polynomial [omp":
        reader.find("#flame-search").clear()
        reader.type("#flame-search", words)
        found = re.match(r"(\S+) of the time of gcc_vector_1 and (\S+) of the time of gcc_scalar_1",
                         reader.text("#flame .toolbar [role=status]"))
        assert_shows(" ".join(found.groups()), *shares)
    reader.type("#flame-search", " libm")
    assert not reader.texts(".flame .found")


@functools.lru_cache(maxsize=None)
def unlike_lengths() -> Path:
    """One run sleeps in its middle, and the other has ended long before that one does."""
    folder = harness.new_folder()
    spin = harness.build("spin.c")
    harness.record(folder, ["sh", "-c", f"{spin} 0.1; sleep 0.5; {spin} 0.1; sleep 2; {spin} 0.1"],
                   name="long")
    harness.record(folder, [spin, 0.5], name="short")
    return folder


def test_the_hint_is_given_just_where_the_command_accepts_it(reader: Reader) -> None:
    reader.open(write_page(unlike_lengths(), "long", "short"))
    reader.type(".time-sheet", UP)
    statuses = set()
    for _ in range(20):
        start, end = figures(reader.text("#timeline .readout"))
        hint = re.search(r"--from (\S+) --to (\S+)", reader.text("#stretch .note"))
        assert not hint or [float(figure) for figure in hint.groups()] == [start, end]
        result = harness.run(["crossprof", "compare", "long", "short", "--from", start,
                              "--to", end], unlike_lengths(), status=None)
        assert (result.status == 0) == bool(hint), result.err
        statuses.add(result.status)
        reader.press(RIGHT)
    assert len(statuses) == 2


def test_idle_time_does_not_look_like_a_run_that_has_ended(reader: Reader) -> None:
    reader.open(write_page(unlike_lengths(), "long", "short"))
    ends = [figures(text)[0] for text in reader.texts(".time-sheet figcaption small")]
    assert ends[0] > 2.5 and ends[1] > 0.4
    for margin, has_ended in (-0.02, False), (0.02, True):
        point = f"new DOMPoint({min(ends) / max(ends) + margin}, 0.5)"
        assert reader.each(".ended", f"node.isPointInFill({point})") == \
            [has_ended and end < max(ends) for end in ends]
    paper, = reader.each("body", "getComputedStyle(node).backgroundColor")
    assert reader.each(".ended", "getComputedStyle(node).fill") == [paper] * 2
    assert all("gradient" in image
               for image in reader.each(".areas", "getComputedStyle(node).backgroundImage"))
    assert "Idle" in reader.texts("#timeline .legend li")


def test_a_stretch_is_cleared_in_three_ways_and_survives_scrolling(reader: Reader) -> None:
    reader.open(write_page(runs(), "two/1", "four/1"))
    for clear in (lambda: reader.click("#stretch-clear"),
                  lambda: reader.type(".time-sheet", ESCAPE),
                  lambda: reader.stroke(".time-sheet", "mouse", (0.9, 0.3))):
        reader.stroke(".time-sheet", "mouse", (0.2, 0.3), (0.4, 0.3))
        assert reader.find(".band").is_displayed() and reader.rows("#stretch")
        clear()
        assert reader.each(".band, #stretch-clear", "node.hidden") == [True, True]
        assert reader.text("#stretch") == reader.text("#timeline .readout") == ""

    reader.open_narrow(write_page(runs(), "two/1", "four/1"))
    reader.stroke(".time-sheet", "touch", (0.2, 0.3), (0.3, 0.3), (0.4, 0.3))
    chosen = reader.text("#timeline .readout")
    assert figures(chosen)[1] > 1.5 * figures(chosen)[0]
    reader.stroke(".time-sheet", "touch", (0.8, 0.8), (0.81, 0.6), (0.85, 0.3), (0.9, 0.1))
    assert reader.text("#timeline .readout") == chosen
