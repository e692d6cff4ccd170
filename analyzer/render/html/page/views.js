// The analyser's views as tables. They all have one shape.

import { comparing, data, viewValue } from "./data.js";
import { button, el, fill, note, pageWidth, prose, section } from "./dom.js";
import { counted, formatValue } from "./format.js";
import {
  columnHead, firstRowCount, groupedHeader, largest, numberCell, plainTable, rowHead, scroller, stackedRows,
} from "./grid.js";
import { nameLabel, wholeName } from "./names.js";
import { rowLink, rowOfLoop } from "./places.js";
import { everyVariant, variantName } from "./variants.js";

/**
 * @import { Column, Unit, Value, View, ViewRow } from "./data.js"
 * @import { Child } from "./dom.js"
 */

const FIRST_VIEW_ROWS = 12;
const LEAST_VIEW_ROWS = 3;
const FIRST_STACKED_LINES = 30;
const MORE_VIEW_ROWS = 200;

/** Variants stand side by side if the page has this many pixels for the names, and for each cell. */
const [NAME_PIXELS, NUMBER_PIXELS, TEXT_PIXELS] = [400, 90, 200];

/** A longer text than this may take several lines. */
const SHORT_TEXT = 20;

/** These come first, in this order, so that a narrow screen has them in view. */
const LEADING_COLUMNS = ["time_s", "speedup", "efficiency", "vectorised", "limit", "roof_pct", "gflops"];

/**
 * @param {Value | undefined} value
 * @param {Unit} unit
 * @param {number} [whole] What a full bar stands for.
 */
export function viewCell(value, unit, whole = 0) {
  if (value === null || value === undefined) {
    return el("td", { class: unit === "text" ? "absent text" : "absent" }, "NA");
  }
  if (unit === "text") {
    return el("td", { class: wholeName(value).length > SHORT_TEXT ? "text long" : "text" }, wholeName(value));
  }
  return numberCell(formatValue(value, unit), whole && value / whole);
}

/** @param {Column} column */
export function columnTitle({ title, unit }) {
  return unit === "seconds" ? `${title} (s)` : title ?? "";
}

/** @param {View} view */
export function viewNotes(view) {
  const hidden = view.hidden ? [`${counted(view.hidden, "row")} left out.`] : [];
  return note(prose([...view.notes, ...hidden].join(" ")));
}

/**
 * The columns that have something for `rows`. Source text stands beside the name instead.
 * @param {View} view
 * @param {ViewRow[]} rows
 */
function shownColumns(view, rows) {
  /** @param {Column} column */
  const place = ({ key }) => LEADING_COLUMNS.includes(key) ? LEADING_COLUMNS.indexOf(key) : Infinity;
  return view.columns
    .map((column, index) => ({
      ...column, index,
      whole: column.key === "time_s"
        ? largest(rows, (row) => largest(row.cells, (cell) => cell?.[index] ?? 0)) : 0,
    }))
    .filter(({ title, key, index }) => title && key !== "text" &&
      rows.some((row) => row.cells.some((cell) => (cell?.[index] ?? null) !== null)))
    .sort((a, b) => place(a) - place(b) || 0);
}

/**
 * @param {View} view
 * @param {ViewRow} row
 * @param {boolean} withDetail
 */
function viewRowName(view, row, withDetail) {
  const source = everyVariant.map((variant) => viewValue(view, row, variant, "text"))
    .find((text) => text !== null);
  const [name, place] = nameLabel(row.name, withDetail ? row.detail : null);
  const owner = withDetail && view === data.views.loops ? rowOfLoop(row) : -1;
  return el("div", { class: "name" }, name,
    owner >= 0 && place ? el("small", {}, rowLink(place.textContent ?? "", owner, row.line)) : place,
    source !== undefined && el("small", { title: wholeName(source) }, wholeName(source)));
}

/**
 * Its first rows, and a button for more.
 * @param {View} view
 * @param {ViewRow[]} rows
 * @param {{withDetail?: boolean, isWhole?: boolean}} options If it is whole, all rows are shown at once.
 */
export function viewTable(view, rows = view.rows, { withDetail = true, isWhole = false } = {}) {
  const columns = shownColumns(view, rows);
  const pixels = columns.reduce((sum, { unit }) => sum + (unit === "text" ? TEXT_PIXELS : NUMBER_PIXELS), 0);
  const isStacked = comparing && NAME_PIXELS + pixels * everyVariant.length > pageWidth();

  /** @param {ViewRow} row */
  const tableRows = (row) => {
    /** @type {(column: typeof columns[0], variant: number) => HTMLElement} */
    const cellOf = ({ index, unit, whole }, variant) => viewCell(row.cells[variant]?.[index], unit, whole);
    const name = viewRowName(view, row, withDetail);
    if (isStacked) {
      return stackedRows(name, columns.length, everyVariant.filter((variant) => row.cells[variant]),
        (variant) => columns.map((column) => cellOf(column, variant)));
    }
    return [el("tr", {}, rowHead(name), columns.flatMap((column) => everyVariant.map((variant) => {
      const cell = cellOf(column, variant);
      cell.classList.toggle("first", variant === 0);
      return cell;
    })))];
  };

  const body = el("tbody");
  const coverages = rows.map((row) =>
    largest(everyVariant, (variant) => viewValue(view, row, variant, "coverage_pct")));
  const most = isStacked ? Math.floor(FIRST_STACKED_LINES / (1 + everyVariant.length)) : FIRST_VIEW_ROWS;
  let count = isWhole ? rows.length
    : firstRowCount(coverages.some(Boolean) ? coverages : rows.map(() => 100), LEAST_VIEW_ROWS, most);
  const more = button("", () => {
    count += MORE_VIEW_ROWS;
    draw();
  }, { class: "more" });
  const draw = () => {
    fill(body, rows.slice(0, count).flatMap(tableRows));
    more.hidden = count >= rows.length;
    more.textContent = `Show more (${counted(rows.length - count, "row")} to go)`;
  };
  draw();
  /** @type {(content: Child, group: number) => HTMLElement} */
  const head = (content, group) => columnHead(content, columns[group].unit === "text" ? "text" : "");
  const titles = columns.map(columnTitle);
  const header = isStacked ? el("tr", {}, columnHead(view.row_title, "corner"), titles.map(head))
    : groupedHeader(columnHead(view.row_title), titles.map((title) => ({ title, variants: everyVariant })),
      head);
  const table = el("table", { class: isStacked ? "view stacked" : "view" }, el("thead", {}, header), body);
  return [scroller(view.title, table), more];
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
