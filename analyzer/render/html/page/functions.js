// The function table: sorting, filtering, the choice of columns, and rows that open. The address holds
// each of those choices, and the table is drawn from that.

import { changeAddress, chosenValues, followAddress } from "./address.js";
import { baseline, comparing, data, followBaseline } from "./data.js";
import { functionDetails } from "./details.js";
import { button, checkbox, el, fill, labelled, note, section, toolbar } from "./dom.js";
import {
  counted, formatChange, formatInterval, formatValue, SECONDS_DECIMALS, signed, verdictOf,
} from "./format.js";
import {
  columnHead, firstRowCount, groupedHeader, largest, numberCell, rowHead, scroller, stackedRows,
} from "./grid.js";
import { nameLabel, nameMatcher, rowKey, searchBox, searchedNames, wholeName } from "./names.js";
import { everyVariant, variantText } from "./variants.js";

/**
 * @import { Value } from "./data.js"
 * @import { Child } from "./dom.js"
 *
 * @typedef {object} Measure A column for each variant. Rows are given by index.
 * @property {string} key
 * @property {string} title It also stands for the measure in the address.
 * @property {boolean} isChange The baseline has none.
 * @property {(row: number, variant: number) => Value} value What it sorts by.
 * @property {(row: number, variant: number) => HTMLElement} cell
 *
 * @typedef {object} Order
 * @property {Measure | null} measure null is by name.
 * @property {number} variant Or ANY_VARIANT.
 * @property {boolean} reversed
 */

const FIRST_FUNCTIONS = 25;
const LEAST_FUNCTIONS = 10;
const MORE_FUNCTIONS = 200;

/** To sort by this is to sort by the largest value of any variant. */
const ANY_VARIANT = -1;

/** If these do not fit the window with the variants side by side, each variant gets a line. */
const ESSENTIAL_COLUMNS = ["coverage_pct", "time_s", "change", "threads"];

/** Of the others, those that are not listed here are hidden first to make the table fit, and then these. */
const DISPENSABLE_COLUMNS = [
  "dev_coverage_pct", "dev_time_s", "max_time_s", "counter", "vector_pct", "gflops",
];

/** The change in seconds is shown only if the reader asks. */
const CHANGE_IN_SECONDS = "change_s";

const BARRED_COLUMNS = ["coverage_pct", "time_s", "max_time_s", "gflops", "vector_pct"];

/** @returns {Measure[]} */
function plainMeasures() {
  return data.columns.map(({ key, title, unit }, column) => {
    const whole = largest(data.functions, (row) => largest(row.cells, (cell) => cell?.[0][column] ?? 0));
    const hasBars = whole > 0 && BARRED_COLUMNS.includes(key);
    /** @type {Measure["value"]} */
    const value = (row, variant) => data.functions[row].cells[variant]?.[0][column] ?? null;
    /** @type {(row: number, variant: number) => string} */
    const mark = (row, variant) => (key === "gflops" && data.functions[row].cells[variant]?.[3]) || "";
    return {
      key, title: title ?? "", isChange: false, value,
      cell: (row, variant) => numberCell(mark(row, variant) + formatValue(value(row, variant), unit),
        hasBars ? (value(row, variant) ?? 0) / whole : 0),
    };
  });
}

/** @returns {Measure[]} In percent, and in seconds. */
function changeMeasures() {
  return [true, false].map((inPercent) => ({
    key: inPercent ? "change" : CHANGE_IN_SECONDS,
    title: `Change in Time (${inPercent ? "%" : "s"})`,
    isChange: true,
    value(row, variant) {
      const change = baseline.standings[variant]?.functions[row];
      return change ? Math.abs(change[0]) : null; // A large percentage of nothing is of no interest.
    },
    cell(row, variant) {
      const change = baseline.standings[variant]?.functions[row];
      if (baseline.standings[variant] === null) return el("td");
      if (!change) return el("td", { class: "change absent" }, "NA");
      const title = `${formatInterval(change)} ${verdictOf(change)}`.trim();
      return el("td", { class: `change ${verdictOf(change)}`, title },
        inPercent ? formatChange(change) : signed(change[0], SECONDS_DECIMALS));
    },
  }));
}

function allMeasures() {
  const measures = plainMeasures();
  const time = data.columns.findIndex(({ key }) => key === "time_s");
  if (comparing && time >= 0) measures.splice(time + 1, 0, ...changeMeasures());
  return measures;
}

/** @param {Record<string, string[]>} changes */
function changeTable(changes, isTyping = false) {
  changeAddress({ ...changes, line: [], at: ["functions"] }, isTyping);
}

/** @param {Order | null} order */
function changeOrder(order) {
  changeTable({
    sort: order ? [order.measure?.title ?? "Function"] : [],
    in: order?.measure && order.variant !== ANY_VARIANT ? [data.variants[order.variant].name] : [],
    order: order?.reversed ? ["reversed"] : [],
  });
}

/**
 * The rows in `order`. NA comes last either way.
 * @param {number[]} rows
 * @param {Order} order
 */
function sortedRows(rows, { measure, variant, reversed }) {
  const sign = reversed ? -1 : 1;
  const { compare } = new Intl.Collator("en", { numeric: true });
  const nameOf = (/** @type {number} */ row) => wholeName(data.functions[row].name);
  if (!measure) return rows.sort((a, b) => sign * compare(nameOf(a), nameOf(b)));
  const variants = variant === ANY_VARIANT ? everyVariant : [variant];
  const values = data.functions.map((_, row) =>
    Math.max(...variants.map((one) => measure.value(row, one) ?? -Infinity)));
  const absent = (/** @type {number} */ row) => Number(values[row] === -Infinity);
  return rows.sort((a, b) => absent(a) - absent(b) || sign * (values[b] - values[a]) || 0);
}

class FunctionTable {
  measures = allMeasures();
  head = el("thead");
  body = el("tbody");
  table = el("table", { class: "wide dense" }, this.head, this.body);
  frame = scroller("Functions", this.table);
  status = el("span", { class: "quiet", role: "status" });
  more = button("Show more", () => this.showMore(), { class: "more" });
  filter = searchBox("filter", "name, module or symbol",
    (text) => changeTable({ filter: text ? [text] : [] }, true));

  stacker = checkbox("A line for each variant", false,
    (checked) => changeTable({ variants: [checked ? "stacked" : "side by side"] }));

  choices = el("div", { id: "columns", role: "group", "aria-label": "Columns" },
    this.measures.map((measure) => checkbox(measure.title, false, (checked) => changeTable({
      columns: this.measures.filter((other) => other === measure ? checked : this.shown.includes(other))
        .map(({ title }) => title),
    }))));

  /** The rows that the reader has asked for, beyond the first. */
  extra = 0;

  /** @type {Measure[]} */
  shown = [];
  isStacked = false;

  /** @type {Set<number>} */
  opened = new Set();

  /** @type {((...names: number[]) => boolean) | null} */
  matches = null;

  /** @type {Order | null} null is the analyser's order. */
  order = null;

  /** The choices of the layout, and the others, as they were last drawn. */
  layout = "";
  drawn = "";

  groups() {
    return this.shown.map((measure) => ({
      measure,
      title: measure.title,
      variants: everyVariant.filter((variant) => !measure.isChange || baseline.standings[variant] !== null),
    }));
  }

  /**
   * A press sorts, a second reverses, and a third restores the first order.
   * @param {Child} content
   * @param {Measure | null} measure
   * @param {number} variant
   */
  sortingHead(content, measure, variant) {
    const sortsHere = this.order?.measure === measure &&
      (this.order.variant === variant || [this.order.variant, variant].includes(ANY_VARIANT));
    const order = sortsHere ? this.order : null;
    const id = measure ? `sort-${this.measures.indexOf(measure)}-${variant}` : "sort-name";
    const control = button("", () => {
      changeOrder(order?.reversed ? null : { measure, variant, ...order, reversed: Boolean(order) });
      document.getElementById(id)?.focus();
    }, { id, class: "sort" });
    fill(control, content);
    const head = columnHead(control, measure ? "" : "corner");
    if (order) head.ariaSort = order.reversed === Boolean(measure) ? "ascending" : "descending";
    return head;
  }

  /** @param {number} row */
  opener(row) {
    const { name, module } = data.functions[row];
    const opener = button("", () => {
      const key = rowKey(data.functions[row]);
      const others = chosenValues("open").filter((other) => other !== key);
      changeTable({ open: this.opened.has(row) ? others : [...others, key] });
      document.getElementById(`row-${row}`)?.focus({ preventScroll: true });
    }, { id: `row-${row}`, class: "name opener", "aria-expanded": `${this.opened.has(row)}` });
    fill(opener, nameLabel(name, module));
    return opener;
  }

  /**
   * @param {number} row
   * @param {ReturnType<FunctionTable["groups"]>} groups
   */
  tableRows(row, groups) {
    const sideBySide = () => groups.flatMap(({ measure, variants }) => variants.map((variant, index) => {
      const cell = measure.cell(row, variant);
      cell.classList.toggle("first", index === 0);
      return cell;
    }));
    const lines = this.isStacked
      ? stackedRows(this.opener(row), groups.length, everyVariant,
        (variant) => this.shown.map((measure) => measure.cell(row, variant)))
      : [el("tr", {}, rowHead(this.opener(row)), sideBySide())];
    if (!this.opened.has(row)) return lines;
    const colspan = lines[lines.length - 1].cells.length;
    return [...lines, el("tr", { class: "opened" }, el("td", { colspan }, functionDetails(row)))];
  }

  firstCount() {
    if (this.isStacked) return LEAST_FUNCTIONS;
    const column = data.columns.findIndex(({ key }) => key === "coverage_pct");
    const coverages = data.functions.map(({ cells }) => largest(cells, (cell) => cell?.[0][column] ?? 0));
    return firstRowCount(coverages, LEAST_FUNCTIONS, FIRST_FUNCTIONS);
  }

  draw() {
    const groups = this.groups();
    const found = data.functions.flatMap((row, at) =>
      !this.matches || this.matches(...searchedNames(row)) ? [at] : []);
    const rows = this.order ? sortedRows(found, this.order) : found;
    const count = rows.reduce((most, row, at) => Math.max(most, this.opened.has(row) ? at + 1 : 0),
      this.firstCount() + this.extra);
    const corner = this.sortingHead("Function", null, ANY_VARIANT);
    this.table.classList.toggle("stacked", this.isStacked);
    fill(this.head, this.isStacked
      ? el("tr", {}, corner,
        this.shown.map((measure) => this.sortingHead(measure.title, measure, ANY_VARIANT)))
      : groupedHeader(corner, groups,
        (content, group, variant) => this.sortingHead(content, groups[group].measure, variant)));
    fill(this.body, rows.slice(0, count).flatMap((row) => this.tableRows(row, groups)));
    this.more.hidden = count >= rows.length;
    this.status.textContent = (this.more.hidden ? "" : `${count} of `) +
      counted(rows.length, this.matches ? "matching function" : "function");
  }

  /**
   * Show the columns that fit the window, and `kept`. Returns whether the essential ones do fit.
   * @param {Measure | null | undefined} kept
   */
  fitColumns(kept) {
    const unlisted = this.measures.map(({ key }) => key)
      .filter((key) => ![...ESSENTIAL_COLUMNS, ...DISPENSABLE_COLUMNS].includes(key));
    this.shown = this.measures.filter((measure) => measure.key !== CHANGE_IN_SECONDS || measure === kept);
    const fits = () => {
      this.draw();
      return this.frame.scrollWidth <= this.frame.clientWidth;
    };
    for (const key of [...unlisted, ...DISPENSABLE_COLUMNS]) {
      if (fits()) return true;
      this.shown = this.shown.filter((measure) => measure.key !== key || measure === kept);
    }
    return fits();
  }

  /**
   * Take the layout and the columns from the address, or else from the room that there is.
   * @param {Measure | null | undefined} sorted It is in view, even in a narrower window than the sender's.
   */
  arrange(sorted) {
    const [layout] = chosenValues("variants");
    const titles = chosenValues("columns");
    [this.opened, this.matches, this.order] = [new Set(), null, null];
    this.isStacked = comparing && layout === "stacked";
    if (!this.fitColumns(null) && comparing && !layout) this.isStacked = true;
    if (this.isStacked || sorted) this.fitColumns(sorted);
    if (titles.length) this.shown = this.measures.filter(({ title }) => titles.includes(title));
  }

  /** @returns {Order | null} */
  addressedOrder() {
    const [title] = chosenValues("sort");
    const measure = this.measures.find((other) => other.title === title) ?? null;
    const variant = data.variants.findIndex(({ name }) => chosenValues("in").includes(name));
    const reversed = chosenValues("order").includes("reversed");
    return measure || title === "Function" ? { measure, variant, reversed } : null;
  }

  followAddress() {
    const order = this.addressedOrder();
    const [text = ""] = chosenValues("filter");
    const keys = chosenValues("open");
    const layout = JSON.stringify(["variants", "columns"].map(chosenValues));
    const drawn = JSON.stringify([text, keys, ...["sort", "in", "order", "line"].map(chosenValues)]);
    if (this.layout === layout && this.drawn === drawn) return;
    if (this.layout !== layout || (order?.measure && !this.shown.includes(order.measure))) {
      this.arrange(order?.measure);
    }
    [this.layout, this.drawn, this.order] = [layout, drawn, order];
    if (this.filter.value !== text) this.filter.value = text;
    this.matches = nameMatcher(text);
    this.opened = new Set(data.functions.flatMap((row, at) => keys.includes(rowKey(row)) ? [at] : []));
    this.stacker.querySelectorAll("input").forEach((box) => box.checked = this.isStacked);
    this.choices.querySelectorAll("input")
      .forEach((box, index) => box.checked = this.shown.includes(this.measures[index]));
    this.draw();
  }

  showMore() {
    const openers = () => this.body.querySelectorAll("button.opener");
    const first = openers().length;
    this.extra = first + MORE_FUNCTIONS;
    this.draw();
    openers()[first]?.closest("button")?.focus();
  }
}

function functionNotes() {
  const coverage = data.variants.map(({ hidden_pct }, variant) =>
    `${formatValue(hidden_pct, "percent")}%${comparing ? ` in ${variantText(variant, "name")}` : ""}`);
  return note(
    "Time is a function's share of the elapsed time, without its callees. Open a row for more.",
    data.notes.map((text) => ` ${text}`),
    comparing && " ▼ is faster and ▲ slower; a change without either may be noise." +
      " Changes sort by the seconds at stake.",
    comparing && data.matched_own_pct !== null &&
      ` ${data.matched_own_pct.toFixed(1)}% of the program's own time is in rows that all variants have.`,
    data.hidden > 0 && ` ${counted(data.hidden, "row")} left out, with coverage ${coverage.join(", ")}.`,
    data.trimmed ? " To keep this file small, it has only the first rows of each table: choose " +
      "others with --filter, or get all with --format json."
      : data.hidden > 0 && " --all includes every row.");
}

const functionTable = new FunctionTable();

export function functionsSection() {
  const { filter, status, stacker, choices, frame, more } = functionTable;
  return section("functions", "Functions", toolbar(labelled("Filter", filter), status, comparing && stacker),
    choices, frame, more, functionNotes());
}

/** Call this once the section is on the page, where the table can be measured. */
export function fitFunctions() {
  functionTable.followAddress();
  followBaseline(() => functionTable.draw());
  followAddress(() => functionTable.followAddress());
}
