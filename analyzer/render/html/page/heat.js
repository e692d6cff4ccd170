// A function's CPU time by rank and thread: a map for each variant, all on one scale.

import { data, heats } from "./data.js";
import {
  button, checkbox, el, fill, labelled, note, onKeys, readout, section, toolbar,
} from "./dom.js";
import { decimalsFor } from "./format.js";
import { largest } from "./grid.js";
import { briefName, nameMatcher, searchBox, searchedNames } from "./names.js";
import { everyVariant, variantName, variantText } from "./variants.js";

/**
 * @import { HeatGrid, HeatMap } from "./data.js"
 * @typedef {{low: number, high: number}} HeatScale
 */

// As analyzer/render/html/html_heat.c packs a bin.
const BIN_DIGITS = 3;
const ZERO_DIGIT = "?".charCodeAt(0);
const NO_THREAD = 64 ** BIN_DIGITS - 1;

const HEAT_OFFERS = 5;

/** From navy to yellow, ever lighter, so that it reads without colour vision and in grey. */
const HEAT_RAMP = [[24, 30, 84], [46, 90, 140], [48, 148, 140], [140, 200, 96], [252, 232, 80]];

/** @param {number} share From 0 to 1. */
export function heatColour(share) {
  const along = Math.min(Math.max(share, 0), 1) * (HEAT_RAMP.length - 1);
  const stop = Math.min(Math.floor(along), HEAT_RAMP.length - 2);
  return HEAT_RAMP[stop].map((from, channel) =>
    Math.round(from + (HEAT_RAMP[stop + 1][channel] - from) * (along - stop)));
}

/**
 * @param {HeatMap} map
 * @param {number} bin
 */
function binSeconds(map, bin) {
  let packed = 0;
  for (let digit = 0; digit < BIN_DIGITS; digit++) {
    packed = packed * 64 + map.bins.charCodeAt(bin * BIN_DIGITS + digit) - ZERO_DIGIT;
  }
  return packed === NO_THREAD ? null : map.max_s * packed / (NO_THREAD - 1);
}

/**
 * A pixel for each bin.
 * @param {HeatGrid} grid
 * @param {HeatMap} map
 * @param {HeatScale} scale
 */
function heatImage(grid, map, { low, high }) {
  const image = new ImageData(grid.across.length, grid.down.length);
  for (let bin = 0; bin < image.width * image.height; bin++) {
    const seconds = binSeconds(map, bin);
    const share = seconds !== null && high > low ? (seconds - low) / (high - low) : 1;
    if (seconds !== null) image.data.set([...heatColour(share), 255], bin * 4);
  }
  return image;
}

/**
 * The first and the last.
 * @param {string[]} labels
 * @param {string} kind
 */
export function heatAxis(labels, kind) {
  const ends = labels.length > 1 ? [labels[0], labels[labels.length - 1]] : labels;
  return el("div", { class: kind }, ends.map((text) => el("span", {}, text.split(" on ")[0])));
}

/**
 * A picture whose pixels the reader can point at, or move through.
 * @param {ImageData} image
 * @param {string} title
 * @param {(across: number, down: number) => void} describe
 */
export function pointablePlot(image, title, describe) {
  const { width, height } = image;
  const canvas = el("canvas", { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  const cursor = el("i", { class: "cursor" });
  const plot = el("div", {
    class: "heat-plot", tabindex: 0, role: "application",
    "aria-label": `${title}. The arrow keys move through it.`,
  }, canvas, cursor);
  plot.style.setProperty("--across", `${width}`);
  plot.style.setProperty("--down", `${height}`);

  let [x, y] = [0, 0];
  /**
   * @param {number} across
   * @param {number} down
   */
  const point = (across, down) => {
    x = Math.min(Math.max(across, 0), width - 1);
    y = Math.min(Math.max(down, 0), height - 1);
    cursor.style.left = `${100 * x / width}%`;
    cursor.style.top = `${100 * y / height}%`;
    describe(x, y);
  };
  plot.addEventListener("focus", () => point(x, y));
  /** @param {PointerEvent} event */
  const follow = (event) => {
    const box = plot.getBoundingClientRect();
    point(Math.floor((event.clientX - box.left) / box.width * width),
      Math.floor((event.clientY - box.top) / box.height * height));
  };
  plot.addEventListener("pointermove", follow);
  plot.addEventListener("pointerdown", follow); // A finger does not move before it taps.
  onKeys(plot, {
    ArrowLeft: () => point(x - 1, y),
    ArrowRight: () => point(x + 1, y),
    ArrowUp: () => point(x, y - 1),
    ArrowDown: () => point(x, y + 1),
    Home: () => point(0, y),
    End: () => point(width, y),
  });
  return plot;
}

/**
 * @param {number} variant
 * @param {HeatMap} map
 * @param {HeatScale} scale
 * @param {HTMLElement} status
 */
function heatPlot(variant, map, scale, status) {
  const grid = heats[variant].grids[map.grid];
  const width = grid.across.length;
  const name = variantText(variant, "name");
  const plot = pointablePlot(heatImage(grid, map, scale), `Heat map of ${name}`, (x, y) => {
    const seconds = binSeconds(map, y * width + x)?.toFixed(decimalsFor(map.max_s));
    const value = seconds ? `${seconds} s${grid.binned ? " on average" : ""}` : "no such thread";
    status.textContent = `${name}, ${grid.across[x]}, ${grid.down[y]}: ${value}`;
  });
  return el("div", { class: `heat-frame ${width > 8 ? "many" : ""}` },
    heatAxis(grid.down, "heat-down"), plot, heatAxis(grid.across, "heat-across"));
}

export function heatRamp() {
  const ramp = el("i", { class: "ramp" });
  ramp.style.background =
    `linear-gradient(to right, ${HEAT_RAMP.map((rgb) => `rgb(${rgb.join(" ")})`).join(", ")})`;
  return ramp;
}

/** @param {HeatScale} scale */
function heatLegend({ low, high }) {
  const decimals = decimalsFor(high);
  return el("p", { class: "scale" }, low.toFixed(decimals), heatRamp(),
    `${high.toFixed(decimals)} CPU seconds a thread`);
}

/**
 * The thread with most time is not called the slowest: in MPI, it is the one that waits for the others.
 * @param {HeatGrid} grid
 * @param {HeatMap} map
 * @param {number} decimals
 */
function heatCaption({ across, down, binned }, map, decimals) {
  const [least, most] = [map.min_s, map.max_s].map((seconds) => seconds.toFixed(decimals));
  if (least === most) return `${most} s`;
  let fullest = 0;
  for (let bin = 1; bin < across.length * down.length; bin++) {
    if ((binSeconds(map, bin) ?? 0) > (binSeconds(map, fullest) ?? 0)) fullest = bin;
  }
  return `${binned ? "means of " : ""}${least} to ${most} s; ` +
    `most in ${across[fullest % across.length]}, ${down[Math.floor(fullest / across.length)]}`;
}

/** There is nothing to map if every variant has a single thread. */
const hasSpread = heats.some(({ grids: [fine] }) => fine.across.length * fine.down.length > 1);
const recordedVariants = everyVariant.filter((variant) => hasSpread && heats[variant].maps.length);

/**
 * @param {number} index Among the maps: 0 for useful time, else 1 more than the row.
 * @param {boolean} fromZero
 */
export function heatMaps(index, fromZero) {
  const maps = recordedVariants.flatMap((variant) => heats[variant].maps[index] ?? []);
  const high = largest(maps, (map) => map.max_s);
  const scale = { low: fromZero ? 0 : Math.min(high, ...maps.map((map) => map.min_s)), high };
  const status = readout();
  const figures = recordedVariants.map((variant) => {
    const map = heats[variant].maps[index];
    return el("figure", {},
      el("figcaption", {}, variantName(variant),
        map && el("small", {}, heatCaption(heats[variant].grids[map.grid], map, decimalsFor(high)))),
      map ? heatPlot(variant, map, scale, status)
        : note(map === null ? "No time here." : "Left out, to keep this file small."));
  });
  return figures.length
    ? [el("div", { class: "heat-maps" }, figures), maps.length > 0 && heatLegend(scale), status] : [];
}

export function heatSection() {
  if (!recordedVariants.length) return null;
  const chart = el("div");
  let fromZero = true;
  const count = largest(heats, ({ maps }) => maps.length) - 1;
  const offers = el("div", { id: "heat-offers", class: "toolbar" });
  let shown = Math.min(1, count);
  let found = data.functions.slice(0, count).map((_, row) => row + 1);
  const draw = () => {
    fill(offers, [0, ...found.slice(0, HEAT_OFFERS)].map((index) =>
      button(index ? briefName(data.functions[index - 1].name) : "(useful time)", () => {
        shown = index;
        draw();
        document.getElementById(`heat-${index}`)?.focus();
      }, { id: `heat-${index}`, "aria-pressed": `${index === shown}` })),
    found.length > HEAT_OFFERS && el("span", { class: "quiet" }, `and ${found.length - HEAT_OFFERS} more`),
    !found.length && el("span", { class: "quiet" }, "No function matches."));
    fill(chart, heatMaps(shown, fromZero), shown === 0 &&
      note("Useful time is that of all functions outside MPI and the OpenMP runtime, as under Efficiency."));
  };
  const choice = searchBox("heat-function", "name, module or symbol", (text) => {
    const matches = nameMatcher(text);
    found = data.functions.slice(0, count).flatMap((row, at) =>
      !matches || matches(...searchedNames(row)) ? [at + 1] : []);
    shown = found[0] ?? 0;
    draw();
  });
  draw();
  const binned = heats.some(({ grids }) => grids.some((grid) => grid.binned));
  return section("threads", "Ranks and threads",
    toolbar(labelled("Function", choice), checkbox("Scale from zero", fromZero, (checked) => {
      fromZero = checked;
      draw();
    })),
    offers, chart,
    note("Ranks run across and threads down. Point at a cell, or use the arrow keys, for its time.",
      data.variants.some(({ runs }) => runs.length > 1) && " Of repeats, this is the first run.",
      binned && " In large jobs a cell is the mean of neighbours, more of them for smaller " +
        "functions; a function's row in the table names the thread with most.",
      count < data.functions.length && ` Only the first ${count} functions have maps.`));
}
