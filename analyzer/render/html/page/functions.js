// The function table: sorting, filtering, the choice of columns, and rows that open.

import { changeAddress, chosenValues, followAddress } from "./address.js";
import { baseline, comparing, data, followBaseline } from "./data.js";
import { functionDetails } from "./details.js";
import { button, checkbox, el, fill, labelled, note, section, toolbar } from "./dom.js";
import { counted, formatChange, formatInterval, formatValue, signed, verdictOf } from "./format.js";
import {
  columnHead, everyVariant, groupedHeader, largest, numberCell, rowHead, scroller,
} from "./grid.js";
import { nameLabel, nameMatcher, rowKey, searchBox, wholeName } from "./names.js";

/**
 * @import { Value } from "./data.js"
 * @import { Child } from "./dom.js"
 *
 * @typedef {object} Measure A column for each variant. Rows are given by index.
 * @property {string} key
 * @property {string} title
 * @property {boolean} shown
 * @property {boolean} isChange The baseline has none.
 * @property {(row: number, variant: number) => Value} value What it sorts by.
 * @property {(row: number, variant: number) => HTMLElement} cell
 */

const FIRST_FUNCTIONS = 25;
const MORE_FUNCTIONS = 200;

/**
 * At first, columns are hidden in turn until the table fits the window: any but Time that is not
 * listed here, and then these.
 */
const DISPENSABLE_COLUMNS = [
  "dev_coverage_pct", "dev_time_s", "threads", "max_time_s", "counter", "vector_pct", "coverage_pct",
  "gflops",
];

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
      key, title: title ?? "", shown: true, isChange: false, value,
      cell: (row, variant) => numberCell(mark(row, variant) + formatValue(value(row, variant), unit),
        hasBars ? (value(row, variant) ?? 0) / whole : 0),
    };
  });
}

/** @returns {Measure[]} In percent, and in seconds. */
function changeMeasures() {
  return [true, false].map((inPercent) => ({
    key: "change",
    title: `Change in Time (${inPercent ? "%" : "s"})`,
    shown: inPercent,
    isChange: true,
    value(row, variant) {
      const change = baseline.standings[variant]?.functions[row];
      return change ? Math.abs(change[0]) : null; // A large percentage of nothing is of no interest.
    },
    cell(row, variant) {
      const change = baseline.standings[variant]?.functions[row];
      if (!change) return el("td", { class: "change absent" }, "NA");
      const title = `${formatInterval(change)} ${verdictOf(change)}`.trim();
      return el("td", { class: `change ${verdictOf(change)}`, title },
        inPercent ? formatChange(change) : signed(change[0], 2));
    },
  }));
}

function allMeasures() {
  const measures = plainMeasures();
  const time = data.columns.findIndex(({ key }) => key === "time_s");
  if (comparing && time >= 0) measures.splice(time + 1, 0, ...changeMeasures());
  return measures;
}

class FunctionTable {
  measures = allMeasures();
  head = el("thead");
  body = el("tbody");
  status = el("span", { class: "quiet", role: "status" });
  more = button("Show more", () => this.showMore(), { class: "more" });
  count = FIRST_FUNCTIONS;

  frame = scroller("Functions", el("table", { class: "wide" }, this.head, this.body));
  choices = el("div", { id: "columns", role: "group", "aria-label": "Columns" });
  filter = searchBox("filter", "name, module or symbol",
    (text) => changeAddress({ filter: text ? [text] : [] }, true));

  /** @type {Set<number>} */
  opened = new Set();

  /** @type {((...names: number[]) => boolean) | null} */
  matches = null;

  /** The filter and the open rows, as they were last drawn. */
  drawn = "";

  /**
   * Without a measure it is by name; null is the analyser's order.
   * @type {{measure: Measure | null, variant: number, reversed: boolean} | null}
   */
  order = null;

  groups() {
    return this.measures.filter(({ shown }) => shown).map((measure) => ({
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
    const order = this.order?.measure === measure && this.order.variant === variant && this.order;
    const id = `sort-${measure ? this.measures.indexOf(measure) : "name"}-${variant}`;
    const control = button("", () => {
      this.order = order && order.reversed ? null : { measure, variant, reversed: Boolean(order) };
      this.draw();
      document.getElementById(id)?.focus();
    }, { id, class: "sort" });
    fill(control, content);
    const head = columnHead(control);
    if (order) head.ariaSort = order.reversed === Boolean(measure) ? "ascending" : "descending";
    return head;
  }

  /** Those that the filter lets through, in order. NA comes last either way. */
  rows() {
    const rows = data.functions.flatMap(({ name, module, cells }, row) => {
      const symbols = cells.flatMap((cell) => cell?.[1].map(([symbol]) => symbol) ?? []);
      return !this.matches || this.matches(name, module, ...symbols) ? [row] : [];
    });
    if (!this.order) return rows;
    const { measure, variant, reversed } = this.order;
    const { compare } = new Intl.Collator("en", { numeric: true });
    return rows.sort((a, b) => {
      const [first, second] = reversed ? [b, a] : [a, b];
      if (!measure) {
        return compare(wholeName(data.functions[first].name), wholeName(data.functions[second].name));
      }
      const absent = (/** @type {number} */ row) => Number(measure.value(row, variant) === null);
      return absent(a) - absent(b) ||
        (measure.value(second, variant) ?? 0) - (measure.value(first, variant) ?? 0);
    });
  }

  /**
   * @param {number} row
   * @param {ReturnType<FunctionTable["groups"]>} groups
   */
  tableRows(row, groups) {
    const { name, module } = data.functions[row];
    const cells = groups.flatMap(({ measure, variants }) => variants.map((variant, index) => {
      const cell = measure.cell(row, variant);
      cell.classList.toggle("first", index === 0);
      return cell;
    }));
    const details = () =>
      el("tr", { class: "opened" }, el("td", { colspan: cells.length + 1 }, functionDetails(row)));
    const opener = button("", () => {
      const key = rowKey(data.functions[row]);
      const others = chosenValues("open").filter((other) => other !== key);
      changeAddress({ open: this.opened.has(row) ? others : [...others, key] });
      document.getElementById(`row-${row}`)?.focus({ preventScroll: true });
    }, { id: `row-${row}`, class: "name opener", "aria-expanded": `${this.opened.has(row)}` });
    fill(opener, nameLabel(name, module));
    const line = el("tr", {}, rowHead(opener), cells);
    return this.opened.has(row) ? [line, details()] : [line];
  }

  draw() {
    const groups = this.groups();
    const rows = this.rows();
    this.count = rows.reduce((count, row, at) => Math.max(count, this.opened.has(row) ? at + 1 : 0),
      this.count);
    fill(this.head, groupedHeader(this.sortingHead("Function", null, 0), groups,
      (content, group, variant) => this.sortingHead(content, groups[group].measure, variant)));
    fill(this.body, rows.slice(0, this.count).flatMap((row) => this.tableRows(row, groups)));
    this.more.hidden = this.count >= rows.length;
    this.status.textContent = (this.more.hidden ? "" : `${this.count} of `) +
      counted(rows.length, this.matches ? "matching function" : "function");
  }

  /** Returns whether anything has changed. */
  readAddress() {
    const [text = ""] = chosenValues("filter");
    const keys = chosenValues("open");
    if (this.drawn === JSON.stringify([text, keys])) return false;
    this.drawn = JSON.stringify([text, keys]);
    if (this.filter.value !== text) this.filter.value = text;
    this.matches = nameMatcher(text);
    this.opened = new Set(data.functions.flatMap((row, at) => keys.includes(rowKey(row)) ? [at] : []));
    return true;
  }

  fit() {
    const { opened, matches } = this;
    [this.opened, this.matches] = [new Set(), null];
    this.draw();
    const hasTime = this.measures.some(({ key }) => key === "time_s");
    const unlisted = data.columns.map(({ key }) => key)
      .filter((key) => key !== "time_s" && !DISPENSABLE_COLUMNS.includes(key));
    const dispensable = [...unlisted, ...DISPENSABLE_COLUMNS];
    for (const key of dispensable.filter((other) => hasTime || other !== "coverage_pct")) {
      if (this.frame.scrollWidth <= this.frame.clientWidth) break;
      for (const measure of this.measures) measure.shown &&= measure.key !== key;
      this.draw();
    }
    [this.opened, this.matches] = [opened, matches];
    this.draw();
    fill(this.choices, this.measures.map((measure) => checkbox(measure.title, measure.shown, (checked) => {
      measure.shown = checked;
      this.draw();
    })));
  }

  showMore() {
    const first = this.count;
    this.count += MORE_FUNCTIONS;
    this.draw();
    this.body.querySelectorAll("button.opener")[first]?.closest("button")?.focus();
  }
}

function functionNotes() {
  const coverage = data.variants.map(({ name, hidden_pct }) =>
    `${formatValue(hidden_pct, "percent")}%${comparing ? ` in ${name}` : ""}`);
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
  functionTable.readAddress();
  followBaseline(() => functionTable.draw());
  followAddress(() => functionTable.readAddress() && functionTable.draw());
  const { filter, status, choices, frame, more } = functionTable;
  return section("functions", "Functions", toolbar(labelled("Filter", filter), status), choices, frame, more,
    functionNotes());
}

/** Call this once the section is on the page. */
export function fitFunctions() {
  functionTable.fit();
}
