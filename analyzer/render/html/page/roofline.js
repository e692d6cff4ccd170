// Counted work: each hot loop's rate against its intensity, under the roofs of the machine.

import { comparing, data, viewValue } from "./data.js";
import { el, note, readout, section, svg } from "./dom.js";
import { formatValue } from "./format.js";
import { everyVariant } from "./grid.js";
import { wholeName } from "./names.js";
import { curveMark } from "./scaling.js";
import { viewNotes, viewTable } from "./views.js";

/** @typedef {{variant: number, intensity: number, gflops: number, text: string}} LoopMark */

const ROOFLINE = { width: 760, height: 400, left: 56, right: 16, top: 12, bottom: 44 };
const MOST_LOOPS = 30;
const HOT_LOOP_PCT = 1;
const COMPUTE_ROOFS = [["vector_gflops", "vector"], ["scalar_gflops", "scalar"]];
const MOVING_ROOFS = [
  ["l1_gb_per_s", "L1"], ["l2_gb_per_s", "L2"], ["l3_gb_per_s", "L3"], ["memory_gb_per_s", "memory"],
];

/** @returns {LoopMark[][]} By loop. */
function loopMarks() {
  const view = data.views.loops;
  return view.rows
    .filter((row) => everyVariant.some((variant) =>
      (viewValue(view, row, variant, "coverage_pct") ?? 0) >= HOT_LOOP_PCT))
    .map((row) => everyVariant.flatMap((variant) => {
      const [intensity, gflops, limit] = ["intensity", "gflops", "limit"]
        .map((key) => viewValue(view, row, variant, key));
      if (!intensity || !gflops) return [];
      const text = `${wholeName(row.name)}${comparing ? ` in ${data.variants[variant].name}` : ""}: ` +
        `${formatValue(gflops, "ratio")} GFLOP/s at ${intensity.toPrecision(2)} flop/B` +
        (limit === null ? "" : `, limited by ${wholeName(limit)}`);
      return [{ variant, intensity, gflops, text }];
    }))
    .filter((marks) => marks.length).slice(0, MOST_LOOPS);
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
 * @param {Record<string, number | null>} roofs
 * @param {ReturnType<typeof logAxis>} x
 * @param {ReturnType<typeof logAxis>} y
 */
function roofLines(roofs, x, y) {
  const peak = roofs.vector_gflops ?? y.high;
  const fastest = Math.max(...MOVING_ROOFS.map(([key]) => roofs[key] ?? 0));
  const flat = COMPUTE_ROOFS.flatMap(([key, name]) => {
    const rate = roofs[key];
    if (!rate) return [];
    const start = x.at(Math.min(x.high, Math.max(x.low, rate / fastest)));
    return [svg("path", { d: `M${start} ${y.at(rate)}H${x.at(x.high)}`, class: "roof" }),
      svg("text", { x: x.at(x.high), y: y.at(rate) - 5, class: "end" },
        `${name}, ${Number(rate.toPrecision(3))} GFLOP/s`)];
  });
  const sloped = MOVING_ROOFS.flatMap(([key, name]) => {
    const rate = roofs[key];
    if (!rate) return [];
    const [left, right] = [Math.max(x.low, y.low / rate), Math.min(x.high, peak / rate)];
    if (left >= right) return [];
    const [x1, y1, x2, y2] = [x.at(left), y.at(left * rate), x.at(right), y.at(right * rate)];
    const degrees = Math.atan2(y2 - y1, x2 - x1) * 180 / Math.PI;
    return [svg("path", { d: `M${x1} ${y1}L${x2} ${y2}`, class: "roof" }),
      svg("text", { x: 8, y: -3, transform: `translate(${x1} ${y1}) rotate(${degrees})` },
        `${name}, ${Number(rate.toPrecision(3))} GB/s`)];
  });
  return [...flat, ...sloped];
}

function roofline() {
  const loops = loopMarks();
  if (!loops.length) return null;
  const roofed = data.ranking.map((variant) => data.variants[variant]).find(({ roofs }) => roofs);
  const roofs = roofed?.roofs ?? {};
  const { width, height, left, top } = ROOFLINE;
  const [right, bottom] = [width - ROOFLINE.right, height - ROOFLINE.bottom];
  const peak = roofs.vector_gflops ? [roofs.vector_gflops] : [];
  const ridge = peak.map((rate) => rate / (roofs.memory_gb_per_s ?? rate));
  const x = logAxis([...loops.flat().map(({ intensity }) => intensity), ...ridge], left, right);
  const y = logAxis([...loops.flat().map(({ gflops }) => gflops), ...peak], bottom, top);
  const status = readout();
  const marks = loops.flat().map(({ variant, intensity, gflops, text }) => {
    const mark = curveMark(variant, x.at(intensity), y.at(gflops), text);
    mark.setAttribute("tabindex", "0");
    for (const event of ["pointerenter", "focus"]) {
      mark.addEventListener(event, () => status.replaceChildren(text));
    }
    return mark;
  });
  const chart = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Roofline" },
    y.ticks.flatMap((tick) => [svg("path", { d: `M${left} ${y.at(tick)}H${right}`, class: "rule" }),
      svg("text", { x: left - 8, y: y.at(tick) + 4, class: "end" }, `${tick}`)]),
    x.ticks.flatMap((tick) => [svg("path", { d: `M${x.at(tick)} ${top}V${bottom}`, class: "rule" }),
      svg("text", { x: x.at(tick), y: bottom + 18, class: "middle" }, `${tick}`)]),
    svg("text", { x: (left + right) / 2, y: height - 6, class: "middle" }, "Operations for each byte"),
    roofLines(roofs, x, y),
    loops.map((own) => own.length > 1 && svg("polyline", {
      points: own.map(({ intensity, gflops }) => `${x.at(intensity)},${y.at(gflops)}`).join(" "),
      class: "join",
    })), marks);
  return [
    el("div", { class: "curves", id: "roofline" },
      el("figure", {}, el("figcaption", {}, "GFLOP/s of the hot loops"), chart)),
    comparing && el("ul", { class: "legend" }, everyVariant.map((variant) => el("li", {},
      svg("svg", { viewBox: "-6 -6 12 12" }, curveMark(variant, 0, 0, "")), data.variants[variant].name))),
    status,
    note("Point at a mark to name its loop.", comparing && " A line joins the marks of one loop.",
      comparing && roofed !== undefined && ` The roofs are those of ${roofed.name}.`),
  ];
}

export function workSection() {
  const view = data.views.work;
  const rows = view.rows.filter((row) =>
    everyVariant.some((variant) => viewValue(view, row, variant, "flops") !== null));
  return rows.length > 0 && section("work", "Work", roofline(), viewTable(view, rows), viewNotes(view));
}
