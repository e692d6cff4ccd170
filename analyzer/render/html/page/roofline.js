// Counted work: each hot loop's rate against its intensity, under the roofs of the machine. Variants with
// other roofs, as with more threads, have another chart on the same axes, as have those of a crowded one.

import { boxAround, placeLabel, spreadDiscs } from "./labels.js";
import { comparing, data, viewValue } from "./data.js";
import { el, fill, note, pageWidth, readout, section, svg } from "./dom.js";
import { decimalsFor, formatValue } from "./format.js";
import { largest } from "./grid.js";
import { fittedName, wholeName } from "./names.js";
import { rowLink, rowOfLoop, showRow } from "./places.js";
import { curveMark, marksLegend } from "./scaling.js";
import { everyVariant, variantText } from "./variants.js";
import { viewNotes, viewTable } from "./views.js";

/**
 * @import { Box, Disc } from "./labels.js"
 * @import { ViewRow } from "./data.js"
 *
 * @typedef {object} LoopMark
 * @property {ViewRow} loop
 * @property {number} variant
 * @property {number} intensity
 * @property {number} gflops
 * @property {number} seconds
 * @property {number | null} ceiling The GFLOP/s at which it would reach the roof that it was judged by.
 * @property {string} text
 *
 * @typedef {ReturnType<typeof logAxis>} LogAxis
 * @typedef {{width: number, x: LogAxis, y: LogAxis, bounds: Box, longest_s: number}} RooflineFrame
 */

const ROOFLINE = {
  widest: 860, narrowest: 520, gap: 32, height: 420, left: 44, right: 8, top: 12, bottom: 44,
};
const [LEAST_RADIUS, MOST_RADIUS] = [4, 12];

/** The pointer reads out a mark from this many pixels away. */
const POINTING_REACH = 24;

const MOST_LOOPS = 8;
const MOST_SHARED_MARKS = 20;
const HOT_LOOP_PCT = 1;
const LOOP_LABEL_COLUMNS = 24;
const COMPUTE_ROOFS = [["vector_gflops", "vector"], ["scalar_gflops", "scalar"]];
const MOVING_ROOFS = [
  ["l1_gb_per_s", "L1"], ["l2_gb_per_s", "L2"], ["l3_gb_per_s", "L3"], ["memory_gb_per_s", "memory"],
];

/** @returns {LoopMark[][]} By loop, the hottest first. */
function loopMarks() {
  const view = data.views.loops;
  return view.rows
    .filter((loop) => everyVariant.some((variant) =>
      (viewValue(view, loop, variant, "coverage_pct") ?? 0) >= HOT_LOOP_PCT))
    .map((loop) => everyVariant.flatMap((variant) => {
      const [intensity, gflops, seconds, limit, roof] = ["intensity", "gflops", "time_s", "limit", "roof_pct"]
        .map((key) => viewValue(view, loop, variant, key));
      if (!intensity || !gflops || !seconds) return [];
      const text = `${wholeName(loop.name)}${comparing ? ` in ${variantText(variant, "name")}` : ""}: ` +
        `${formatValue(gflops, "ratio")} GFLOP/s at ${intensity.toPrecision(2)} flop/B ` +
        `for ${seconds.toFixed(decimalsFor(seconds))} s` +
        (limit === null ? "" : `, limited by ${wholeName(limit)}`);
      const ceiling = roof ? 100 * gflops / roof : null;
      const share = roof ? `, at ${roof.toFixed(0)}% of its own roof` : "";
      return [{ loop, variant, intensity, gflops, seconds, ceiling, text: text + share }];
    }))
    .filter((marks) => marks.length);
}

/**
 * A logarithmic axis that holds `values`, from one pixel to another.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 */
function logAxis(values, from, to) {
  const [low, high] = [Math.min(...values) / 2, Math.max(...values) * 2];
  const ticks = [];
  for (let power = Math.ceil(Math.log10(low)); 10 ** power <= high; power++) {
    ticks.push(Number(`1e${power}`));
  }
  /** @param {number} value */
  const at = (value) => from + (to - from) * Math.log(value / low) / Math.log(high / low);
  return { low, high, ticks, at };
}

/**
 * Each roof, with its name at its upper end, where marks are rare. The names' room is added to `taken`.
 * @param {Record<string, number | null>} roofs
 * @param {RooflineFrame} frame
 * @param {Box[]} taken
 */
function roofLines(roofs, { x, y }, taken) {
  /** @type {(from: number[], to: number[], text: string) => SVGElement[]} */
  const roof = ([x1, y1], [x2, y2], text) => {
    const angle = Math.atan2(y2 - y1, x2 - x1);
    const inset = angle ? 24 : 0;
    for (let back = inset; back < inset + 7 * text.length; back += 8) {
      const [left, down] = [back * Math.cos(angle), -back * Math.sin(angle)];
      taken.push(boxAround({ x: x2 - left, y: y2 + down - 8, radius: 8 }));
    }
    const transform = `translate(${x2} ${y2}) rotate(${angle * 180 / Math.PI})`;
    return [svg("path", { d: `M${x1} ${y1}L${x2} ${y2}`, class: "roof" }),
      svg("text", { x: -inset, y: -4, transform, class: "end" }, text)];
  };
  const peak = roofs.vector_gflops ?? y.high;
  const fastest = Math.max(...MOVING_ROOFS.map(([key]) => roofs[key] ?? 0));
  const flat = COMPUTE_ROOFS.flatMap(([key, name]) => {
    const rate = roofs[key];
    if (!rate) return [];
    const start = x.at(Math.min(x.high, Math.max(x.low, rate / fastest)));
    return roof([start, y.at(rate)], [x.at(x.high), y.at(rate)],
      `${name}, ${Number(rate.toPrecision(3))} GFLOP/s`);
  });
  const sloped = MOVING_ROOFS.flatMap(([key, name]) => {
    const rate = roofs[key];
    if (!rate) return [];
    const [left, right] = [Math.max(x.low, y.low / rate), Math.min(x.high, peak / rate)];
    if (left >= right) return [];
    return roof([x.at(left), y.at(left * rate)], [x.at(right), y.at(right * rate)],
      `${name}, ${Number(rate.toPrecision(3))} GB/s`);
  });
  return [...flat, ...sloped];
}

/** @param {RooflineFrame} frame */
function rooflineAxes({ x, y, bounds: { left, right, top, bottom } }) {
  return [
    ...y.ticks.flatMap((tick) => [svg("path", { d: `M${left} ${y.at(tick)}H${right}`, class: "rule" }),
      svg("text", { x: left - 8, y: y.at(tick) + 4, class: "end" }, `${tick}`)]),
    ...x.ticks.flatMap((tick) => [svg("path", { d: `M${x.at(tick)} ${top}V${bottom}`, class: "rule" }),
      svg("text", { x: x.at(tick), y: bottom + 18, class: "middle" }, `${tick}`)]),
    svg("text", { x: (left + right) / 2, y: ROOFLINE.height - 6, class: "middle" },
      "Operations for each byte"),
  ];
}

/**
 * A loop's name, and a line through its marks.
 * @param {(LoopMark & Disc)[]} marks
 * @param {Box[]} taken
 * @param {Box} bounds
 */
function loopLabel(marks, taken, bounds) {
  const text = fittedName(marks[0].loop.name, LOOP_LABEL_COLUMNS);
  const { box, disc, isNear } = placeLabel(text, marks, taken, bounds);
  taken.push(box);
  const end = [Math.min(Math.max(disc.x, box.left), box.right),
    Math.min(Math.max(disc.y, box.top), box.bottom)];
  const points = [...marks].sort((a, b) => a.y - b.y).map(({ x, y }) => `${x},${y}`).join(" ");
  return [
    marks.length > 1 && svg("polyline", { points, class: "join" }),
    !isNear && svg("path", { d: `M${disc.x} ${disc.y}L${end.join(" ")}`, class: "leader" }),
    svg("text", { x: box.left, y: box.bottom - 3, class: "loop-name" }, text),
  ];
}

/**
 * Let the pointer and the keyboard read out each mark, and open its source. A finger, which cannot point
 * without pressing, opens it with a second tap.
 * @param {SVGElement} chart
 * @param {Map<Element, LoopMark & Disc>} marks
 * @param {RooflineFrame} frame
 * @param {HTMLElement} status
 */
function watchMarks(chart, marks, frame, status) {
  /** @param {Element | undefined} node */
  const point = (node) => {
    const mark = node && marks.get(node);
    if (!mark || node.classList.contains("current")) return;
    document.querySelector("#roofline .current")?.classList.remove("current");
    document.querySelector("#roofline .ceiling")?.remove();
    node.classList.add("current");
    if (mark.ceiling) {
      const top = Math.max(frame.y.at(mark.ceiling), frame.bounds.top);
      const bar = top > frame.bounds.top ? "m-18 0h36" : "";
      chart.append(svg("path", { d: `M${mark.x} ${mark.y}V${top}${bar}`, class: "ceiling" }));
    }
    const row = rowOfLoop(mark.loop);
    fill(status, mark.text,
      row >= 0 && [". In ", rowLink(wholeName(data.functions[row].name), row, mark.loop.line)]);
  };
  /** @param {Element | undefined} node */
  const open = (node) => {
    const loop = node && marks.get(node)?.loop;
    if (loop && rowOfLoop(loop) >= 0) showRow(rowOfLoop(loop), loop.line);
  };
  /** @param {MouseEvent} event */
  const markUnder = ({ target, clientX, clientY }) => {
    /** @param {Element} node */
    const distance = (node) => {
      const { x, y, width, height } = node.getBoundingClientRect();
      return node === target ? 0 : Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
    };
    return [...marks.keys()].filter((node) => distance(node) < POINTING_REACH)
      .sort((a, b) => distance(a) - distance(b))[0];
  };
  /** @type {Element | undefined} */
  let pressed;
  chart.addEventListener("pointermove", (event) => event.pointerType === "touch" || point(markUnder(event)));
  chart.addEventListener("pointerdown", (event) => {
    const node = markUnder(event);
    pressed = event.pointerType !== "touch" || node?.classList.contains("current") ? node : undefined;
    point(node);
  });
  chart.addEventListener("click", () => open(pressed));
  for (const node of marks.keys()) {
    node.setAttribute("tabindex", "0");
    node.setAttribute("role", "link");
    node.addEventListener("focus", () => point(node));
  }
  chart.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    open(document.activeElement ?? undefined);
  });
}

/**
 * @param {number[]} variants They have the same roofs.
 * @param {LoopMark[][]} loops
 * @param {RooflineFrame} frame
 * @param {HTMLElement} status
 */
function rooflineChart(variants, loops, frame, status) {
  const { roofs } = data.variants[variants[0]];
  const placed = spreadDiscs(loops.flat().filter(({ variant }) => variants.includes(variant)).map((mark) => ({
    ...mark, x: frame.x.at(mark.intensity), y: frame.y.at(mark.gflops),
    radius: Math.max(LEAST_RADIUS, MOST_RADIUS * Math.sqrt(mark.seconds / frame.longest_s)),
  })));
  const taken = placed.map(boxAround);
  const marks = new Map(placed.map((mark) => {
    const node = curveMark(mark.variant, mark.x, mark.y, mark.text, mark.radius);
    node.classList.toggle("faulty", data.variants[mark.variant].faulty);
    return [node, mark];
  }));
  const chart = svg("svg",
    { viewBox: `0 0 ${frame.width} ${ROOFLINE.height}`, role: "group", "aria-label": "Roofline" },
    rooflineAxes(frame), roofLines(roofs ?? {}, frame, taken),
    loops.map(([first]) => placed.filter(({ loop }) => loop === first.loop)).filter(({ length }) => length)
      .flatMap((own) => loopLabel(own, taken, frame.bounds)),
    [...marks.keys()]);
  watchMarks(chart, marks, frame, status);
  const figure = el("figure", {},
    el("figcaption", {}, "GFLOP/s of the hot loops",
      comparing && variants.length === 1 && ` in ${variantText(variants[0])}`,
      !roofs && el("small", {}, "no roofs were measured")),
    chart,
    variants.length > 1 && marksLegend(variants.map((variant) => [variant, variantText(variant, "name")])));
  figure.style.maxWidth = `${frame.width}px`;
  return figure;
}

/**
 * @param {LoopMark[]} marks
 * @param {number} charts
 * @returns {RooflineFrame}
 */
function rooflineFrame(marks, charts) {
  const half = Math.floor((pageWidth() - ROOFLINE.gap) / 2);
  const width = charts > 1 && half >= ROOFLINE.narrowest ? half : Math.min(ROOFLINE.widest, pageWidth());
  const { left, top } = ROOFLINE;
  const [right, bottom] = [width - ROOFLINE.right, ROOFLINE.height - ROOFLINE.bottom];
  const roofs = marks.map(({ variant }) => data.variants[variant].roofs ?? {});
  const peaks = roofs.flatMap((own) => COMPUTE_ROOFS.flatMap(([key]) => own[key] || []));
  const ridges = roofs.flatMap(({ vector_gflops: peak, memory_gb_per_s: rate }) =>
    peak && rate ? peak / rate : []);
  return {
    width,
    bounds: { left, right, top, bottom },
    x: logAxis([...marks.map(({ intensity }) => intensity), ...ridges], left, right),
    y: logAxis([...marks.map(({ gflops }) => gflops), ...peaks], bottom, top),
    longest_s: largest(marks, ({ seconds }) => seconds),
  };
}

function roofline() {
  const hot = loopMarks();
  const loops = hot.slice(0, MOST_LOOPS);
  if (!loops.length) return null;
  /** @type {Map<string, number[]>} */
  const byRoofs = new Map();
  for (const variant of everyVariant.filter((one) => loops.flat().some((mark) => mark.variant === one))) {
    const key = JSON.stringify(data.variants[variant].roofs);
    byRoofs.set(key, [...byRoofs.get(key) ?? [], variant]);
  }
  const charts = [...byRoofs.values()].flatMap((variants) =>
    loops.flat().filter(({ variant }) => variants.includes(variant)).length > MOST_SHARED_MARKS
      ? variants.map((variant) => [variant]) : [variants])
    .sort(([a], [b]) => Number(data.variants[a].faulty) - Number(data.variants[b].faulty));
  const frame = rooflineFrame(loops.flat(), charts.length);
  const status = readout();
  return el("div", { id: "roofline" },
    el("div", { class: "curves" }, charts.map((variants) => rooflineChart(variants, loops, frame, status))),
    status,
    note("A mark's area is its time. Marks that would hide one another are moved apart sideways.",
      charts.some(({ length }) => length > 1) && " A line joins the marks of one loop.",
      byRoofs.size > 1 && " Variants with other threads or hosts have other roofs, and so another chart.",
      hot.length > loops.length && ` These are the ${loops.length} hottest loops.`,
      el("span", { class: "screen-only" }, " Point at a mark for its figures and its own roof, which " +
        "allows for its divisions and for the data that it fetches. Click for its source.")));
}

export function workSection() {
  const view = data.views.work;
  const rows = view.rows.filter((row) =>
    everyVariant.some((variant) => viewValue(view, row, variant, "flops") !== null));
  return rows.length > 0 &&
    section("work", "Work", roofline(), el("div", { class: "after-chart" }, viewTable(view, rows)),
      viewNotes(view));
}
