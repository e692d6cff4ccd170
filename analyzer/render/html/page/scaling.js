// Speed-up and efficiency against the number of workers, with a curve for each build.

import { baseline, data, followBaseline, viewValue } from "./data.js";
import { el, fill, labelled, menu, note, offer, pageWidth, section, svg, toolbar } from "./dom.js";
import { axisTicks, formatValue } from "./format.js";
import { largest } from "./grid.js";
import { briefName } from "./names.js";
import { everyVariant, variantText } from "./variants.js";
import { viewNotes, viewTable } from "./views.js";

/**
 * @import { Unit, ViewRow } from "./data.js"
 * @typedef {{variant: number, workers: number, speedup: number, efficiency: number}} Point
 */

const PLOT = { width: Math.min(520, pageWidth()), height: 290, left: 52, right: 24, top: 12, bottom: 44 };
const CURVE_TINTS = ["application", "system", "openmp", "math", "mpi", "memory"];

const MARK_RADIUS = 5;

/** Shapes tell curves apart where colours do not. */
const CURVE_MARKS = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "M-4-4h8v8h-8z", "M0-5l5 9h-10z", "M0-5l5 5-5 5-5-5z",
  "M0 5l5-9h-10z",
];

/**
 * The variants of one build, set against one reference, in the order of their workers. A faulty variant
 * has no place among them.
 * @param {ViewRow} row
 */
function curvesOf(row) {
  /** @type {Map<string, Point[]>} */
  const curves = new Map();
  for (const variant of everyVariant) {
    const [workers, speedup, efficiency, against] = ["workers", "speedup", "efficiency", "against"]
      .map((key) => viewValue(baseline.scaling, row, variant, key));
    if (!workers || speedup === null || efficiency === null || data.variants[variant].faulty) continue;
    const key = `${against} ${data.variants[variant].build}`;
    curves.set(key, [...curves.get(key) ?? [], { variant, workers, speedup, efficiency }]);
  }
  return [...curves.values()].map((points) => points.sort((a, b) => a.workers - b.workers));
}

/**
 * @param {number} curve
 * @param {number} x
 * @param {number} y
 * @param {string} title
 * @param {number} [radius]
 */
export function curveMark(curve, x, y, title, radius = MARK_RADIUS) {
  return svg("path", {
    d: CURVE_MARKS[curve % CURVE_MARKS.length],
    class: `mark tint-${CURVE_TINTS[curve % CURVE_TINTS.length]}`,
    transform: `translate(${x} ${y}) scale(${radius / MARK_RADIUS})`,
  }, svg("title", {}, title));
}

/**
 * @param {number[]} sizes The numbers of workers, in order.
 * @param {(workers: number) => number} x
 */
function workerLabels(sizes, x) {
  const gap = 44;
  let free = 0;
  return sizes.map((workers) => {
    if (x(workers) < free) return null;
    free = x(workers) + gap;
    return svg("text", { x: x(workers), y: PLOT.height - PLOT.bottom + 18, class: "middle" },
      formatValue(workers, "count"));
  });
}

/**
 * @param {Point[][]} curves
 * @param {"speedup" | "efficiency"} key
 * @param {string} title
 * @param {Unit} unit
 */
function scalingChart(curves, key, title, unit) {
  const sizes = [...new Set(curves.flat().map(({ workers }) => workers))].sort((a, b) => a - b);
  const [fewest, most] = [sizes[0], sizes[sizes.length - 1]];
  const top = 1.08 * Math.max(1, largest(curves.flat(), (point) => point[key]));
  const [right, bottom] = [PLOT.width - PLOT.right, PLOT.height - PLOT.bottom];
  /** @param {number} workers */
  const x = (workers) => PLOT.left + 12 +
    (right - PLOT.left - 24) * Math.log(workers / fewest) / (Math.log(most / fewest) || 1);
  /** @param {number} value */
  const y = (value) => bottom - (bottom - PLOT.top) * value / top;

  const rules = axisTicks(0, top, 6).flatMap((value) => [
    svg("path", { d: `M${PLOT.left} ${y(value)}H${right}`, class: "rule" }),
    svg("text", { x: PLOT.left - 8, y: y(value) + 4, class: "end" },
      unit === "share" ? `${Math.round(100 * value)}%` : `${value}×`),
  ]);
  const lines = curves.flatMap((points, curve) => [
    // Variants of one size are alternatives, which no line should join.
    new Set(points.map(({ workers }) => workers)).size === points.length && svg("polyline", {
      points: points.map((point) => `${x(point.workers)},${y(point[key])}`).join(" "),
      class: `curve tint-${CURVE_TINTS[curve % CURVE_TINTS.length]}`,
    }),
    ...points.map((point) => curveMark(curve, x(point.workers), y(point[key]),
      `${variantText(point.variant, "name")}: ${formatValue(point[key], unit)}`)),
  ]);
  return el("figure", {}, el("figcaption", {}, title),
    svg("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": title },
      rules, workerLabels(sizes, x),
      svg("text", { x: (PLOT.left + right) / 2, y: PLOT.height - 6, class: "middle" },
        "Workers (logarithmic)"),
      key === "efficiency" && svg("path", { d: `M${PLOT.left} ${y(1)}H${right}`, class: "ideal" }),
      lines));
}

/** @param {[curve: number, text: string][]} entries */
export function marksLegend(entries) {
  return el("ul", { class: "legend" }, entries.map(([curve, text]) =>
    el("li", {}, svg("svg", { viewBox: "-6 -6 12 12" }, curveMark(curve, 0, 0, "")), text)));
}

/** @param {number[]} variants */
function listVariants(variants) {
  return variants.map((variant) => variantText(variant, "name")).join(", ");
}

export function scalingSection() {
  if (!baseline.scaling.rows.length) return null;
  const charts = el("div");
  const table = el("div", { class: "after-chart" });
  const faulty = everyVariant.filter((variant) => data.variants[variant].faulty);
  /** @param {number} row */
  const draw = (row) => {
    const curves = curvesOf(baseline.scaling.rows[row]);
    fill(charts, curves.length > 0 && [
      el("div", { class: "curves" }, scalingChart(curves, "speedup", "Speed-up", "ratio"),
        scalingChart(curves, "efficiency", "Efficiency", "share")),
      marksLegend(curves.map((points, curve) => [curve, listVariants(points.map(({ variant }) => variant))])),
    ]);
  };
  const choice = menu("scaling-function", draw);
  followBaseline(() => {
    draw(offer(choice, baseline.scaling.rows.map(({ name }, row) => [row, briefName(name)])));
    fill(table, viewTable(baseline.scaling), viewNotes(baseline.scaling));
  });
  return section("scaling", "Scaling", toolbar(labelled("Function", choice)), charts,
    faulty.length > 0 && note(`The charts leave out ${listVariants(faulty)}.`), table);
}
