// Who sends how much to whom: a matrix for each variant, all on one scale, and the heaviest pairs.

import { data, matrices } from "./data.js";
import { checkbox, el, fill, note, readout, section, toolbar } from "./dom.js";
import { counted } from "./format.js";
import { heatAxis, heatColour, heatRamp, pointablePlot } from "./heat.js";
import { variantName, variantText } from "./variants.js";
import { viewNotes, viewTable } from "./views.js";

/**
 * @import { Matrix } from "./data.js"
 * @typedef {{bytes: number, messages: number}} Traffic
 * @typedef {{measure: keyof Traffic, least: number, most: number}} TrafficScale
 */

/** @param {Matrix} matrix */
function trafficByBin({ cells }) {
  /** @type {Map<number, Traffic>} */
  const bins = new Map();
  for (let at = 0; at < cells.length; at += 3) {
    bins.set(cells[at], { bytes: cells[at + 1], messages: cells[at + 2] });
  }
  return bins;
}

/**
 * @param {Matrix} matrix
 * @param {number} bin
 */
function ranksOfBin({ ranks, ranks_per_bin }, bin) {
  const [first, last] = [bin * ranks_per_bin, Math.min((bin + 1) * ranks_per_bin, ranks) - 1];
  return first === last ? `rank ${first}` : `ranks ${first}–${last}`;
}

/**
 * A halo's faces and corners differ by thousands of times, so the scale is logarithmic.
 * @param {Traffic} traffic
 * @param {TrafficScale} scale
 */
function trafficShare(traffic, { measure, least, most }) {
  return most > least ? Math.log(Math.max(traffic[measure], least) / least) / Math.log(most / least) : 1;
}

/**
 * @param {{variant: number, matrix: Matrix, bins: Map<number, Traffic>}} shown
 * @param {TrafficScale} scale
 * @param {HTMLElement} status
 */
function matrixFigure({ variant, matrix, bins }, scale, status) {
  const image = new ImageData(matrix.side, matrix.side);
  bins.forEach((traffic, bin) => image.data.set([...heatColour(trafficShare(traffic, scale)), 255], bin * 4));
  const name = variantText(variant, "name");
  const plot = pointablePlot(image, `Messages between the ranks of ${name}`, (receiver, sender) => {
    const traffic = bins.get(sender * matrix.side + receiver);
    status.textContent = `${name}, from ${ranksOfBin(matrix, sender)} to ${ranksOfBin(matrix, receiver)}: ` +
      (traffic ? `${counted(traffic.bytes, "byte")} in ${counted(traffic.messages, "message")}` : "nothing");
  });
  const ends = (/** @type {string} */ word) => [...new Set([`${word} 0`, `${word} ${matrix.ranks - 1}`])];
  return el("figure", {},
    el("figcaption", {}, variantName(variant),
      matrix.ranks_per_bin > 1 && el("small", {}, `a cell sums ${matrix.ranks_per_bin} ranks each way`)),
    el("div", { class: "heat-frame matrix" },
      heatAxis(ends("from"), "heat-down"), plot, heatAxis(ends("to"), "heat-across")));
}

function matrixChart() {
  const shown = matrices.flatMap((matrix, variant) =>
    matrix ? [{ variant, matrix, bins: trafficByBin(matrix) }] : []);
  if (!shown.length) return null;
  const chart = el("div");
  /** @param {boolean} byMessages */
  const draw = (byMessages) => {
    /** @type {TrafficScale} */
    const scale = { measure: byMessages ? "messages" : "bytes", least: Infinity, most: 1 };
    for (const traffic of shown.flatMap(({ bins }) => [...bins.values()])) {
      scale.least = Math.min(scale.least, Math.max(traffic[scale.measure], 1));
      scale.most = Math.max(scale.most, traffic[scale.measure]);
    }
    const status = readout();
    const unit = byMessages ? "message" : "byte";
    fill(chart, el("div", { class: "heat-maps" }, shown.map((each) => matrixFigure(each, scale, status))),
      el("p", { class: "scale" }, counted(scale.least, unit), heatRamp(), counted(scale.most, unit)), status);
  };
  draw(false);
  return [toolbar(checkbox("Colour by the number of messages", false, draw)), chart,
    note("Senders run down and receivers across, and the scale is logarithmic. Point at a cell, or use the " +
      "arrow keys, for its traffic.",
    data.variants.some(({ runs }) => runs.length > 1) && " Of repeats, this is the first run.")];
}

export function messagesSection() {
  const { message_totals: totals, messages: pairs } = data.views;
  return pairs.rows.length > 0 && section("messages", "Messages", viewTable(totals), viewNotes(totals),
    matrixChart(), el("h3", {}, "The heaviest pairs"), viewTable(pairs), viewNotes(pairs));
}
