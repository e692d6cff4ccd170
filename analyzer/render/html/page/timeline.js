// Where the time went, step by step: stacked areas for each variant on one axis, and its ranks.
// Dragging over a stretch lists the functions in it.

import { categoryTint } from "./answer.js";
import { data } from "./data.js";
import {
  checkbox, el, fill, legend, note, onKeys, readout, section, stretch, svg, toolbar,
} from "./dom.js";
import { axisTicks, counted, decimalsFor } from "./format.js";
import {
  columnHead, everyVariant, largest, numberCell, plainTable, rowHead, scroller, variantName,
} from "./grid.js";
import { briefName, nameLabel, wholeName } from "./names.js";

/** @import { RankMap, TimeAxis } from "./data.js" */

// As analyzer/render/html/html_timeline.c writes them.
const STEP_PARTS = 10000;
const BUSY_LEVELS = 9;
const CATEGORY_NAMES = ["Application", "MPI", "OpenMP", "Math", "Memory", "I/O", "System", "Other"];

const AREA_TINTS = ["application", "mpi", "openmp", "math", "memory", "io", "system"];
const STRETCH_ROWS = 10;
const KEY_STEPS = 20;

const timed = everyVariant.flatMap((variant) => {
  const axis = data.timeline.variants[variant];
  return axis ? [{ variant, axis }] : [];
});
const timeFrom = timed[0]?.axis.from_s ?? 0;
const timeEnd = largest(timed, ({ axis }) => axis.end_s);

/** @param {number} seconds */
function timeAt(seconds) {
  return (seconds - timeFrom) / (timeEnd - timeFrom);
}

/**
 * @param {number} variant
 * @param {TimeAxis} axis
 * @param {boolean} byCategory
 */
function stackedAreas(variant, { step_s, end_s }, byCategory) {
  const count = Math.ceil(end_s / step_s - 1e-6);
  const tops = new Array(count).fill(0);
  /**
   * @param {number[]} parts
   * @param {string} tint
   */
  const area = (parts, tint) => {
    const corners = parts.map((part, step) => {
      tops[step] += part / STEP_PARTS;
      return `V${1 - Math.min(tops[step], 1)}H${timeAt(Math.min((step + 1) * step_s, end_s))}`;
    });
    return svg("path", { d: `M${timeAt(0)} 1${corners.join("")}V1z`, class: `area ${tint}` });
  };
  const { categories, functions } = data.timeline;
  const layers = (byCategory ? categories : functions.slice(0, AREA_TINTS.length)).map((series, index) =>
    area(series.cells[variant] ?? tops.map(() => 0),
      byCategory ? categoryTint(wholeName(series.name)) : `tint-${AREA_TINTS[index]}`));
  const rest = tops.map((top, step) => Math.max(0,
    categories.reduce((sum, { cells }) => sum + (cells[variant]?.[step] ?? 0), 0) - top * STEP_PARTS));
  // Each area reaches down to the axis, so the highest is drawn first.
  return svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", class: "areas" },
    [...layers, area(rest, "tint-other")].reverse());
}

/**
 * @param {RankMap} map
 * @param {string[]} colours By category.
 */
function rankCanvas({ labels, step_s, cells }, colours) {
  const steps = cells.length / 2 / labels.length;
  const canvas = el("canvas", { width: steps, height: labels.length });
  const pen = canvas.getContext("2d");
  for (let cell = 0; pen && cell < cells.length / 2; cell++) {
    pen.fillStyle = colours[cells.charCodeAt(2 * cell) - "a".charCodeAt(0)];
    pen.globalAlpha = Number(cells[2 * cell + 1]) / BUSY_LEVELS;
    pen.fillRect(cell % steps, Math.floor(cell / steps), 1, 1);
  }
  const frame = el("div", { class: "rank-map" }, stretch(canvas, timeAt(0), timeAt(steps * step_s)));
  frame.style.setProperty("--down", `${labels.length}`);
  return frame;
}

/** The tints are classes, which a canvas cannot use. */
function categoryColours() {
  return CATEGORY_NAMES.map((name) => {
    const probe = document.body.appendChild(el("i", { class: categoryTint(name) }));
    const colour = getComputedStyle(probe).getPropertyValue("--tint");
    probe.remove();
    return colour;
  });
}

/**
 * @param {number} from In seconds, as is `to`.
 * @param {number} to
 */
function stretchTable(from, to) {
  const rows = data.timeline.functions.map((series) => ({
    series,
    times: timed.map(({ variant, axis: { step_s } }) => step_s / STEP_PARTS * (series.cells[variant] ?? [])
      .slice(Math.round(from / step_s), Math.round(to / step_s)).reduce((a, b) => a + b, 0)),
  })).filter(({ times }) => times.some(Boolean))
    .sort((a, b) => Math.max(...b.times) - Math.max(...a.times)).slice(0, STRETCH_ROWS);
  const heads = [columnHead("Time in the stretch (s)", "corner"),
    ...timed.map(({ variant }) => columnHead(variantName(variant)))];
  return [
    scroller("Stretch", plainTable(heads, rows.map(({ series, times }) => el("tr", {},
      rowHead(el("div", { class: "name" }, nameLabel(series.name, series.module))),
      times.map((seconds) => numberCell(seconds.toFixed(decimalsFor(to - from)), seconds / (to - from))))))),
    note(`These are among the ${counted(data.timeline.functions.length, "hottest function")}. For all, add `,
      el("code", {}, `--from ${from} --to ${to}`), " to the command."),
  ];
}

/**
 * Let the pointer or the keys choose a stretch of `sheet`.
 * @param {HTMLElement} sheet
 * @param {HTMLElement} status
 * @param {HTMLElement} listing
 */
function stretchChooser(sheet, status, listing) {
  const step = largest(timed, ({ axis }) => axis.step_s);
  const last = Math.ceil(timeEnd / step - 1e-6) - 1;
  const first = Math.round(timeFrom / step);
  const band = el("i", { class: "band", hidden: true });
  let [anchor, end] = [first, first];
  /**
   * @param {number} a A step, as is `b`.
   * @param {number} b
   */
  const choose = (a, b) => {
    [anchor, end] = [a, b].map((index) => Math.min(Math.max(index, first), last));
    const [from, to] = [Math.min(anchor, end), Math.max(anchor, end) + 1]
      .map((index) => Number((index * step).toPrecision(10)));
    stretch(band, timeAt(from), timeAt(Math.min(to, timeEnd))).hidden = false;
    status.textContent = `From ${from} s to ${to} s`;
    fill(listing, stretchTable(from, to));
  };
  /** @param {PointerEvent} event */
  const stepUnder = ({ clientX }) => {
    const box = sheet.getBoundingClientRect();
    return Math.floor((timeFrom + (clientX - box.left) / box.width * (timeEnd - timeFrom)) / step);
  };
  sheet.addEventListener("pointerdown", (event) => {
    sheet.setPointerCapture(event.pointerId);
    choose(stepUnder(event), stepUnder(event));
  });
  sheet.addEventListener("pointermove", (event) => {
    if (sheet.hasPointerCapture(event.pointerId)) choose(anchor, stepUnder(event));
  });
  const stride = Math.ceil((last - first + 1) / KEY_STEPS);
  onKeys(sheet, {
    ArrowLeft: () => choose(anchor - stride, end - stride),
    ArrowRight: () => choose(anchor + stride, end + stride),
    ArrowUp: () => choose(anchor, end + stride),
    ArrowDown: () => choose(anchor, end - stride),
  });
  return band;
}

/** @param {string[]} names */
function categoryLegend(names) {
  return legend(names.map((name) => [categoryTint(name), name]));
}

/** @param {boolean} byCategory */
function areaLegend(byCategory) {
  const { categories, functions } = data.timeline;
  if (byCategory) return categoryLegend(categories.map(({ name }) => wholeName(name)));
  /** @type {[string, string][]} */
  const named = functions.slice(0, AREA_TINTS.length).map(({ name }, index) =>
    [`tint-${AREA_TINTS[index]}`, briefName(name)]);
  return legend([...named, ["tint-other", "All others"]]);
}

export function timelineSection() {
  if (!timed.length) return null;
  const [status, listing, areas, key] = [readout(), el("div", { id: "stretch" }), el("div"), el("div")];
  const scale = () => el("div", { class: "track quiet time-scale", "aria-hidden": "true" },
    axisTicks(timeFrom, timeEnd, 6).map((seconds) =>
      stretch(el("span", { class: "tick" }, `${seconds} s`), timeAt(seconds), timeAt(seconds))));
  const sheet = el("div", {
    class: "time-sheet", tabindex: 0, role: "application",
    "aria-label": "Timeline. Left and right move a stretch, and up and down change its length.",
  });
  fill(sheet, areas, scale(), stretchChooser(sheet, status, listing));
  /** @param {boolean} byCategory */
  const draw = (byCategory) => {
    fill(areas, timed.map(({ variant, axis }) =>
      el("figure", {}, el("figcaption", {}, variantName(variant)), stackedAreas(variant, axis, byCategory))));
    fill(key, areaLegend(byCategory));
  };
  draw(false);
  const colours = categoryColours();
  const maps = timed.flatMap(({ variant, axis: { ranks } }) => ranks?.labels.length ? [el("figure", {},
    el("figcaption", {}, variantName(variant),
      el("small", {}, `${ranks.labels[0]} at the top, ${ranks.labels[ranks.labels.length - 1]} below`)),
    rankCanvas(ranks, colours))] : []);
  return section("timeline", "Timeline", toolbar(checkbox("By category", false, draw)), sheet, key, status,
    listing,
    note("Height is the share of the wall time, and what is left blank is idle. ",
      el("span", { class: "screen-only" }, "Drag over a stretch to list its functions. "),
      data.timeline.notes.join(" ")),
    maps.length > 0 && [
      el("h3", {}, "Ranks against time"), el("div", { id: "rank-maps" }, maps, scale()),
      categoryLegend(CATEGORY_NAMES),
      note("The colour is the category with most time, and is paler where the rank is idle.",
        data.variants.some(({ runs }) => runs.length > 1) && " Of repeats, this is the first run."),
    ]);
}
