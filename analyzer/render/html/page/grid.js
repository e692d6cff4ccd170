// What the tables share: a frame that scrolls, and a header of measures over variants.

import { comparing, data } from "./data.js";
import { el } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** A shorter one would look like a stray line. */
const LEAST_BAR = 0.03;

/**
 * @param {string} label
 * @param {HTMLTableElement} table
 */
export function scroller(label, table) {
  return el("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": label }, table);
}

/** @param {number} variant */
export function variantName(variant) {
  const { name, label, wrong_answer, faulty, flag } = data.variants[variant];
  if (!faulty) return el("bdi", { class: "variant", title: name }, label);
  return el("bdi", { class: `variant ${wrong_answer === null ? "failed" : "wrong"}`,
    title: `${name}: ${wrong_answer ?? flag}` }, label);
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

export const everyVariant = data.variants.map((_, variant) => variant);
