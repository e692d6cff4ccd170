// What the ranking goes by, in every run, so that the reader sees the noise behind a verdict.

import { tickTrack } from "./axis.js";
import { data } from "./data.js";
import { el, note, stretch } from "./dom.js";
import { axisTicks, counted, decimalsFor, formatMetric } from "./format.js";
import { largest } from "./grid.js";
import { variantName } from "./variants.js";

/** @param {number} variant */
function rankedRuns(variant) {
  return data.variants[variant].runs.flatMap(([number, seconds, disturbed, metric]) => {
    const value = data.ranked_by_metric ? metric : seconds;
    return value === null ? [] : [{ number, value, disturbed }];
  });
}

export const metricDirection = `${data.more_is_better ? "higher" : "lower"} is better`;

export function runsPlot() {
  const variants = data.ranking.filter((variant) => rankedRuns(variant).length);
  const runs = variants.flatMap(rankedRuns);
  if (runs.length === variants.length) return null;
  const high = largest(runs, ({ value }) => value);
  const low = -largest(runs, ({ value }) => -value);
  /** @param {number} value */
  const at = (value) => (value - low) / (high - low || 1) / 1.06;

  const tracks = variants.flatMap((variant) => {
    const dots = rankedRuns(variant).map(({ number, value, disturbed }) => {
      const text = data.ranked_by_metric ? formatMetric(value) : `${value.toFixed(decimalsFor(high))} s`;
      const title = `Run ${number}: ${text}${disturbed ? ", disturbed" : ""}`;
      return stretch(el("i", { class: disturbed ? "run disturbed" : "run", title }), at(value), at(value));
    });
    const label = `${counted(dots.length, "run")}: ${dots.map(({ title }) => title).join("; ")}`;
    return [variantName(variant), el("div", { class: "track", role: "img", "aria-label": label }, dots)];
  });
  return el("div", { id: "runs" },
    el("h3", {}, data.ranked_by_metric ? `Metric in each run (${metricDirection})` : "Seconds in each run"),
    el("div", { class: "stacks" }, tracks, el("span"), tickTrack(axisTicks(low, high, 6), at, formatMetric)),
    runs.some(({ disturbed }) => disturbed) && note("A * is a disturbed run."));
}
