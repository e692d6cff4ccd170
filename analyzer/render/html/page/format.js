// Numbers as text, spelt as in the terminal.

import { data } from "./data.js";
import { el } from "./dom.js";

/** @import { Change, Unit, Value } from "./data.js" */

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** Hundredths would leave most rows of a short run at 0.01 or 0.00. */
export const SECONDS_DECIMALS = data.variants.some(({ time_sum_s }) => (time_sum_s ?? 1) >= 1) ? 2 : 3;

/**
 * @param {Value} value
 * @param {Unit} unit
 */
export function formatValue(value, unit) {
  if (value === null) return "NA";
  if (unit === "count") return GROUPED.format(value);
  if (unit === "seconds") return value.toFixed(SECONDS_DECIMALS);
  return unit === "share" ? `${(100 * value).toFixed(1)}%` : value.toFixed(2);
}

const METRIC = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 5 });

/** @param {Value} value */
export function formatMetric(value) {
  if (value === null) return "NA";
  const isPlain = value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e9);
  return isPlain ? METRIC.format(value) : value.toExponential(4);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${GROUPED.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {number} value
 * @param {number} decimals
 */
export function signed(value, decimals) {
  const digits = Math.abs(value).toFixed(decimals);
  return Number(digits) === 0 ? digits : `${value < 0 ? "−" : "+"}${digits}`;
}

/**
 * Enough to tell apart seconds of which the largest is `largest`.
 * @param {number} largest
 */
export function decimalsFor(largest) {
  return largest < 1 ? 3 : largest < 100 ? 2 : 1;
}

/** @param {number} pct */
function signedPct(pct) {
  return Math.abs(pct) < 1e5 ? signed(pct, Math.abs(pct) < 99.95 ? 1 : 0) : pct.toExponential(0);
}

/** @param {Change} change */
export function formatChange(change) {
  if (!change) return "";
  if (change[1] === null) return change[0] ? "new" : "";
  return `${signedPct(change[1])}%`;
}

/** @param {Change} change */
export function formatInterval(change) {
  if (!change || change[2] === null || change[3] === null) return "";
  const isOpen = change[2] <= 0 && change[3] > 999;
  return `[${signedPct(change[2])}, ${isOpen ? ">+999" : signedPct(change[3])}]`;
}

/** @param {Change} change */
export function verdictOf(change) {
  return change ? change[4] : "";
}

/** @param {Change} change */
export function verdictLabel(change) {
  return el("span", { class: `verdict ${verdictOf(change)}` }, verdictOf(change));
}

/**
 * Round values from `low` to `high`, for an axis.
 * @param {number} low
 * @param {number} high
 * @param {number} most
 */
export function axisTicks(low, high, most) {
  const rough = (high - low) / most;
  if (!(rough > 0 && Number.isFinite(rough))) return [];
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const ticks = [];
  for (let index = Math.ceil(low / step); index * step <= high; index++) {
    ticks.push(Number((index * step).toPrecision(12)));
  }
  return ticks;
}
