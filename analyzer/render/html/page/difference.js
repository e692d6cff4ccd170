// The functions that make up the difference between a variant and the baseline.

import { baseline, challengers, followBaseline } from "./data.js";
import { el, fill, labelled, note, section, stretch, toolbar } from "./dom.js";
import { decimalsFor, formatChange, formatInterval, signed, verdictLabel } from "./format.js";
import { columnHead, plainTable, rowHead, scroller } from "./grid.js";
import { nameLabel } from "./names.js";
import { faultCaution, variantMenu, variantName } from "./variants.js";

/**
 * @import { Change, Standing } from "./data.js"
 * @import { Child } from "./dom.js"
 */

/**
 * @param {Standing} standing
 * @param {boolean} isSound Neither side is faulty, so less time is a gain.
 */
function differenceTable({ difference, wall }, isSound) {
  const { parts, rest_s, idle_s, whole_s } = difference;
  const deltas = [0, rest_s, idle_s ?? 0, whole_s, ...parts.map((part) => part.delta_s)];
  const low = Math.min(...deltas);
  const range = Math.max(...deltas) - low || 1;
  const decimals = decimalsFor(Math.abs(parts[0]?.delta_s ?? whole_s));

  /**
   * @param {Child[]} label
   * @param {number} delta
   * @param {Change} change
   * @param {string} kind Empty for a function.
   */
  const row = (label, delta, change, kind) => el("tr", { class: kind },
    rowHead(el("div", { class: "name" }, label)),
    el("td", { class: "strong seconds" }, signed(delta, decimals)),
    el("td", { class: "plot" }, el("div", { class: "track" },
      stretch(el("i", { class: `block tint-${!isSound ? "other" : delta < 0 ? "less" : "more"}` }),
        -low / range, (delta - low) / range),
      stretch(el("i", { class: "zero" }), -low / range, -low / range))),
    el("td", {}, change || kind ? formatChange(change) : "absent"),
    el("td", { class: "quiet interval" }, formatInterval(change)),
    el("td", { class: "text" }, isSound && verdictLabel(change)));

  const rows = parts.map(({ name, module, delta_s, change }) =>
    row(nameLabel(name, module), delta_s, change, ""));
  rows.push(row(["All other functions"], rest_s, null, "rest"));
  if (idle_s !== null) rows.push(row(["Idle time"], idle_s, null, "rest"));
  rows.push(row([idle_s === null ? "Time in functions" : "Wall time"], whole_s, wall, "total"));
  const hasIntervals = formatInterval(wall) !== "";
  return scroller("Difference", plainTable([
    columnHead("Function", "corner"), columnHead("Seconds"), el("td", { class: "plot" }),
    columnHead("Change"), columnHead(hasIntervals && "Interval", "interval"),
    columnHead(isSound && "Verdict", "text"),
  ], rows, "wide flowing"));
}

export function differenceSection() {
  if (!challengers().length) return null;
  const chart = el("div");
  const against = el("span");
  /** @param {number} variant */
  const draw = (variant) => {
    const standing = baseline.standings[variant];
    if (!standing) return;
    const caution = faultCaution(variant, standing.against);
    fill(against, "against ", variantName(standing.against));
    fill(chart, caution, differenceTable(standing, !caution),
      note(`The change in each function's Time${caution ? "" : "; bars to the left are time saved"}. ` +
        "A function that one side lacks counts as 0 s there."));
  };
  const choice = variantMenu("difference", challengers, () => challengers()[0], draw);
  followBaseline(choice.refresh);
  return section("difference", "Difference", toolbar(labelled("Variant", choice.node), against), chart);
}
