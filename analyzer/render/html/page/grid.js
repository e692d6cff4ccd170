// What the tables share: a frame that scrolls, and two layouts for several variants. They stand side by
// side under each measure, or are stacked, with a line for each under the row's name.

import { comparing } from "./data.js";
import { el } from "./dom.js";
import { variantName } from "./variants.js";

/** @import { Child } from "./dom.js" */

/** A shorter one would look like a stray line. */
const LEAST_BAR = 0.03;

/** A row with less coverage than this in every variant waits behind "Show more". */
const NOTABLE_PCT = 0.5;

/** A table that fits its frame scrolls with the page. Only one that is too wide scrolls by itself. */
export function settleFrames() {
  const frames = [...document.querySelectorAll(".scroller")];
  const spills = frames.map((frame) => frame.scrollWidth > frame.clientWidth + 1);
  frames.forEach((frame, index) => {
    frame.classList.toggle("spills", spills[index]);
    frame.classList.toggle("fits", !spills[index]);
  });
}

let settling = 0;
const frameWatcher = new ResizeObserver(() => {
  cancelAnimationFrame(settling);
  settling = requestAnimationFrame(settleFrames);
});

/**
 * @param {string} label
 * @param {HTMLTableElement} table
 */
export function scroller(label, table) {
  const frame = el("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": label }, table);
  frameWatcher.observe(frame);
  frameWatcher.observe(table);
  return frame;
}

/**
 * @param {Child} content
 * @param {string} [kind] Its class.
 */
export function columnHead(content, kind = "") {
  return el("th", { scope: "col", class: kind }, content);
}

/** @param {(Child | Child[])[]} content */
export function rowHead(...content) {
  return el("th", { scope: "row" }, ...content);
}

/**
 * @param {HTMLElement[]} heads
 * @param {HTMLElement[]} rows
 * @param {string} [kind] Its class.
 */
export function plainTable(heads, rows, kind = "") {
  return el("table", { class: kind },
    el("thead", {}, el("tr", {}, heads)), el("tbody", {}, rows));
}

/**
 * The rows of a header. With a single variant, each title is its column's head.
 * @param {HTMLElement} corner
 * @param {{title: string, variants: number[]}[]} groups
 * @param {(content: Child, group: number, variant: number) => HTMLElement} head
 */
export function groupedHeader(corner, groups, head) {
  const heads = groups.flatMap(({ title, variants }, group) => variants.map((variant, index) => {
    const node = head(comparing ? variantName(variant) : title, group, variant);
    node.classList.toggle("first", index === 0);
    return node;
  }));
  corner.classList.add("corner");
  if (!comparing) return [el("tr", {}, corner, heads)];
  corner.setAttribute("rowspan", "2");
  const titles = groups.map(({ title, variants }) =>
    el("th", { scope: "colgroup", colspan: variants.length, class: "group first" }, title));
  return [el("tr", {}, corner, titles), el("tr", {}, heads)];
}

/**
 * One row of a stacked table: a line with its name, and one for each of `variants`.
 * @param {HTMLElement} name
 * @param {number} columns The cells that a variant has.
 * @param {number[]} variants
 * @param {(variant: number) => HTMLElement[]} cellsOf
 */
export function stackedRows(name, columns, variants, cellsOf) {
  return [
    el("tr", { class: "heading" }, el("th", { scope: "rowgroup", colspan: columns + 1 }, name)),
    ...variants.map((variant) =>
      el("tr", { class: "member" }, rowHead(variantName(variant)), cellsOf(variant))),
  ];
}

/**
 * How many rows to show at first: those that matter, but within bounds.
 * @param {number[]} coverages Of each row, the largest among the variants.
 * @param {number} least
 * @param {number} most
 */
export function firstRowCount(coverages, least, most) {
  return Math.max(least, Math.min(most, coverages.filter((pct) => pct >= NOTABLE_PCT).length));
}

/**
 * @param {string} text
 * @param {number} [share] The length of a bar behind it, from 0 to 1.
 */
export function numberCell(text, share = 0) {
  const cell = el("td", { class: text === "NA" ? "absent" : share >= LEAST_BAR && "bar" }, text);
  if (share >= LEAST_BAR) cell.style.setProperty("--share", `${Math.min(share, 1)}`);
  return cell;
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number | null} measure
 */
export function largest(items, measure) {
  return items.reduce((most, item) => Math.max(most, measure(item) ?? 0), 0);
}
