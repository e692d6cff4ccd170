// What a row of the function table opens to.

import { codeOf } from "./code.js";
import { baseline, comparing, data } from "./data.js";
import { el, note } from "./dom.js";
import {
  counted, formatChange, formatInterval, formatValue, SECONDS_DECIMALS, signed, verdictLabel,
} from "./format.js";
import { columnHead, plainTable, rowHead, scroller } from "./grid.js";
import { heatMaps } from "./heat.js";
import { wholeName } from "./names.js";
import { everyVariant, variantName } from "./variants.js";
import { columnTitle, viewCell, viewTable } from "./views.js";

/** @import { Cell, Row } from "./data.js" */

const isRepeated = data.variants.some(({ runs }) => runs.length > 1);

/** @param {Cell} cell */
function symbolList(cell) {
  if (!cell) return "NA";
  const [, symbols, more] = cell;
  return el("ul", { class: "symbols" },
    symbols.map(([name, pct]) => el("li", {},
      el("code", {}, wholeName(name)), el("small", {}, `${formatValue(pct, "percent")}%`))),
    more > 0 && el("li", {}, `and ${counted(more, "smaller one")}`));
}

/** @param {number} index */
function symbolsTable(index) {
  const rows = everyVariant.map((variant) => {
    const change = baseline.standings[variant]?.functions[index] ?? null;
    return el("tr", {}, rowHead(variantName(variant)),
      comparing && [
        el("td", {}, change && `${signed(change[0], SECONDS_DECIMALS)} s`),
        el("td", {}, `${formatChange(change)} ${formatInterval(change)}`.trim()),
        el("td", { class: "text" }, baseline.standings[variant] === null
          ? el("span", { class: "verdict" }, "baseline") : verdictLabel(change)),
      ],
      el("td", { class: "text" }, symbolList(data.functions[index].cells[variant])));
  });
  const changeHeads = [columnHead("Change in Time"), el("td"), columnHead("Verdict", "text")];
  return scroller("Symbols", plainTable([
    columnHead("Variant", "corner"), ...(comparing ? changeHeads : []),
    columnHead("Symbols, with their coverage", "text"),
  ], rows, "flowing"));
}

/**
 * @param {Row} row
 * @param {string} key
 */
function placesOf(row, key) {
  const view = data.views[key];
  const rows = view.rows.filter(({ detail }) => detail === row.name);
  const hasNamesake = data.functions.some((other) => other !== row && other.name === row.name);
  return rows.length > 0 && [
    el("h4", {}, view.title), ...viewTable(view, rows, { withDetail: false, isWhole: true }),
    hasNamesake && note("These are of every function with this name, whatever its module."),
  ];
}

/** @param {Row} row */
function spreadOf(row) {
  const view = data.views.threads;
  const own = view.rows.find(({ name, detail }) => name === row.name && detail === row.module);
  if (!own?.cells.some(Boolean)) return null;
  const columns = view.columns.map((column, index) => ({ ...column, index }))
    .filter(({ title }) => title);
  // In a function that waits, the thread with most time is not the slowest.
  const heads = columns.map((column) => columnHead(
    column.key === "slowest" ? "Max is in" : columnTitle(column), column.unit === "text" ? "text" : ""));
  const rows = everyVariant.map((variant) => el("tr", {}, rowHead(variantName(variant)),
    columns.map(({ index, unit }) => viewCell(own.cells[variant]?.[index], unit))));
  return [
    el("h4", {}, view.title, isRepeated && ", as means of the runs"),
    scroller(view.title, plainTable([columnHead("Variant", "corner"), ...heads], rows)),
    note(view.notes[0]),
  ];
}

/** @param {number} index Of a row. */
export function functionDetails(index) {
  const row = data.functions[index];
  const place = row.file === null ? "" : `, ${wholeName(row.file)}${row.line ? `:${row.line}` : ""}`;
  const maps = heatMaps(index + 1, true);
  return el("div", { class: "details", id: `row-${index}-details` },
    el("p", { class: "whole-name" }, el("code", {}, wholeName(row.name)),
      el("small", {}, `${wholeName(row.module)}${place}`)),
    isRepeated && note("Figures are means of each variant's runs, unless a heading says otherwise."),
    symbolsTable(index), placesOf(row, "loops"), codeOf(index) ?? placesOf(row, "lines"),
    spreadOf(row),
    maps.length > 0 && el("h4", {}, `Ranks and threads${isRepeated ? ", in the first run only" : ""}`), maps);
}
