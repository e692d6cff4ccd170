// The analyser's views as tables. They all have one shape.

import { data } from "./data.js";
import { button, el, fill, note, section } from "./dom.js";
import { counted, formatValue } from "./format.js";
import {
  columnHead, everyVariant, groupedHeader, largest, numberCell, plainTable, rowHead, scroller,
  variantName,
} from "./grid.js";
import { nameLabel, wholeName } from "./names.js";

/** @import { Column, Unit, Value, View, ViewRow } from "./data.js" */

const FIRST_VIEW_ROWS = 12;
const MORE_VIEW_ROWS = 200;

/** Source text stands beside the name, and Time says enough where many variants want room. */
const UNSHOWN_COLUMNS = data.variants.length > 2 ? ["text", "coverage_pct"] : ["text"];

/**
 * @param {Value | undefined} value
 * @param {Unit} unit
 * @param {number} [whole] What a full bar stands for.
 */
export function viewCell(value, unit, whole = 0) {
  if (value === null || value === undefined) {
    return el("td", { class: unit === "text" ? "absent text" : "absent" }, "NA");
  }
  if (unit === "text") return el("td", { class: "text" }, wholeName(value));
  return numberCell(formatValue(value, unit), whole && value / whole);
}

/** @param {Column} column */
export function columnTitle({ title, unit }) {
  return unit === "seconds" ? `${title} (s)` : title ?? "";
}

/** @param {View} view */
export function viewNotes(view) {
  const hidden = view.hidden ? [`${counted(view.hidden, "row")} left out.`] : [];
  return note([...view.notes, ...hidden].join(" "));
}

/**
 * Its first rows, and a button for more.
 * @param {View} view
 * @param {ViewRow[]} rows
 * @param {boolean} withDetail
 */
export function viewTable(view, rows = view.rows, withDetail = true) {
  const columns = view.columns.map((column, index) => ({ ...column, index }))
    .filter(({ title, key, index }) => title && !UNSHOWN_COLUMNS.includes(key) &&
      rows.some((row) => row.cells.some((cell) => (cell?.[index] ?? null) !== null)));
  const wholes = columns.map(({ key, index }) => key === "time_s"
    ? largest(rows, (row) => largest(row.cells, (cell) => cell?.[index] ?? 0)) : 0);
  const sourceColumn = view.columns.findIndex(({ key }) => key === "text");

  /** @param {ViewRow} row */
  const tableRow = (row) => {
    const source = row.cells.map((cell) => cell?.[sourceColumn] ?? null).find((id) => id !== null);
    return el("tr", {},
      rowHead(el("div", { class: "name" }, nameLabel(row.name, withDetail ? row.detail : null),
        source !== undefined && el("small", { title: wholeName(source) }, wholeName(source)))),
      columns.flatMap(({ index, unit }, group) => everyVariant.map((variant) => {
        const cell = viewCell(row.cells[variant]?.[index], unit, wholes[group]);
        cell.classList.toggle("first", variant === 0);
        return cell;
      })));
  };

  const body = el("tbody");
  let count = FIRST_VIEW_ROWS;
  const more = button("", () => {
    count += MORE_VIEW_ROWS;
    draw();
  }, { class: "more" });
  const draw = () => {
    fill(body, rows.slice(0, count).map(tableRow));
    more.hidden = count >= rows.length;
    more.textContent = `Show more (${counted(rows.length - count, "row")} to go)`;
  };
  draw();
  const groups = columns.map((column) => ({ title: columnTitle(column), variants: everyVariant }));
  const header = groupedHeader(columnHead(view.row_title), groups,
    (content, group) => columnHead(content, columns[group].unit === "text" ? "text" : ""));
  return [scroller(view.title, el("table", {}, el("thead", {}, header), body)), more];
}

/** @param {View} view */
function factsTable(view) {
  const rows = view.rows.filter(hasFact).map((row) => {
    const unit = row.unit ?? "text";
    const cells = row.cells.map((cell) => viewCell(cell?.[0], unit, unit === "share" ? 1 : 0));
    const shared = unit === "text" && row.cells.every((cell) => cell?.[0] === row.cells[0]?.[0]);
    if (shared) cells[0].colSpan = cells.length;
    return el("tr", { class: row.marked ? "marked" : null },
      rowHead(el("span", { class: `depth-${row.depth}` }, wholeName(row.name), row.marked ? " *" : "")),
      shared ? cells[0] : cells);
  });
  const heads = [el("td"), ...everyVariant.map((variant) => columnHead(variantName(variant)))];
  return scroller(view.title, plainTable(heads, rows, "facts"));
}

/** @param {ViewRow} row */
function hasFact(row) {
  return row.cells.some((cell) => (cell?.[0] ?? null) !== null);
}

/**
 * @param {string} key
 * @param {string} title
 */
export function factsSection(key, title) {
  const view = data.views[key];
  return view.rows.some(hasFact) && section(key, title, factsTable(view), viewNotes(view));
}

export function loopsSection() {
  const view = data.views.loops;
  return view.rows.length > 0 && section("loops", "Loops", viewTable(view), viewNotes(view));
}

export function mpiSection() {
  const { mpi_calls: calls, mpi_callers: callers } = data.views;
  return calls.rows.length > 0 && section("mpi", "MPI", viewTable(calls), viewNotes(calls),
    callers.rows.length > 0 && [el("h3", {}, "By caller"), ...viewTable(callers), viewNotes(callers)]);
}

export function waitsSection() {
  const view = data.views.waits;
  return view.rows.length > 0 && section("waits", "Waits", viewTable(view), viewNotes(view));
}
