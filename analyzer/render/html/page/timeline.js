// Where the time went, step by step: stacked areas for each variant on one axis, and its ranks.

import { categoryTint } from "./answer.js";
import { tickTrack } from "./axis.js";
import { data } from "./data.js";
import { checkbox, el, fill, legend, note, section, stretch, svg, toolbar } from "./dom.js";
import { axisTicks, decimalsFor } from "./format.js";
import { briefName, wholeName } from "./names.js";
import { STEP_PARTS, StretchChooser, timeAt, timed, timeEnd, timeFrom } from "./stretch.js";
import { variantName } from "./variants.js";

/** @import { RankMap, TimeAxis } from "./data.js" */

// As analyzer/render/html/html_timeline.c writes them.
const BUSY_LEVELS = 9;
const CATEGORY_NAMES = ["Application", "MPI", "OpenMP", "Math", "Memory", "I/O", "System", "Other"];

const AREA_TINTS = ["application", "mpi", "openmp", "math", "memory", "io", "system"];

/**
 * The background is that of idle time. This covers the share of it that belongs to runs that have ended.
 * @param {TimeAxis["runs"]} runs
 */
function endedArea(runs) {
  const corners = runs.map(({ end_s }) => Math.min(timeAt(end_s), 1)).sort((a, b) => a - b)
    .map((end, index) => `H${end}V${(index + 1) / runs.length}`);
  return svg("path", { d: `M0 0${corners.join("")}H1V0z`, class: "ended" });
}

/** @param {TimeAxis["runs"]} runs */
function endCaption(runs) {
  const ends = runs.map(({ end_s }) => end_s);
  const [first, last] = [Math.min(...ends), Math.max(...ends)]
    .map((end) => end.toFixed(decimalsFor(timeEnd)));
  return el("small", {}, first === last ? `ends at ${last} s` : `its runs end from ${first} to ${last} s`);
}

/**
 * @param {number} variant
 * @param {TimeAxis} axis
 * @param {boolean} byCategory
 */
function stackedAreas(variant, { step_s, end_s, runs }, byCategory) {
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
    endedArea(runs), [...layers, area(rest, "tint-other")].reverse());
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

/** @param {string[]} names */
function categoryLegend(names) {
  return legend([...names, "Idle"].map((name) => [categoryTint(name), name]));
}

/** @param {boolean} byCategory */
function areaLegend(byCategory) {
  const { categories, functions } = data.timeline;
  if (byCategory) return categoryLegend(categories.map(({ name }) => wholeName(name)));
  /** @type {[string, string][]} */
  const named = functions.slice(0, AREA_TINTS.length).map(({ name }, index) =>
    [`tint-${AREA_TINTS[index]}`, briefName(name)]);
  return legend([...named, ["tint-other", "All others"], ["tint-idle", "Idle"]]);
}

export function timelineSection() {
  if (!timed.length) return null;
  const [areas, key] = [el("div"), el("div")];
  const scale = () => tickTrack(axisTicks(timeFrom, timeEnd, 6), timeAt, (seconds) => `${seconds} s`);
  const { sheet, status, clearer, listing } = new StretchChooser([areas, scale()]);
  /** @param {boolean} byCategory */
  const draw = (byCategory) => {
    fill(areas, timed.map(({ variant, axis }) =>
      el("figure", {}, el("figcaption", {}, variantName(variant), endCaption(axis.runs)),
        stackedAreas(variant, axis, byCategory))));
    fill(key, areaLegend(byCategory));
  };
  draw(false);
  const colours = categoryColours();
  const maps = timed.flatMap(({ variant, axis: { ranks } }) => ranks?.labels.length ? [el("figure", {},
    el("figcaption", {}, variantName(variant),
      el("small", {}, `${ranks.labels[0]} at the top, ${ranks.labels[ranks.labels.length - 1]} below`)),
    rankCanvas(ranks, colours))] : []);
  return section("timeline", "Timeline", toolbar(checkbox("By category", false, draw)), sheet, key,
    toolbar(status, clearer), listing,
    note("Height is the share of the wall time. It is blank where a run has ended. ",
      el("span", { class: "screen-only" }, "Drag over a stretch to list its functions. "),
      data.timeline.notes.join(" ")),
    maps.length > 0 && [
      el("h3", {}, "Ranks against time"), el("div", { id: "rank-maps" }, maps, scale()),
      categoryLegend(CATEGORY_NAMES),
      note("The colour is the category with most time, and is paler where the rank is idle.",
        data.variants.some(({ runs }) => runs.length > 1) && " Of repeats, this is the first run."),
    ]);
}
