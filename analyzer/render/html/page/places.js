// Going to the place that the address names: a section, an open row, or a line of its source.

import { changeAddress, chosenValues } from "./address.js";
import { data } from "./data.js";
import { el } from "./dom.js";
import { settleFrames } from "./grid.js";
import { rowKey } from "./names.js";

/** The button of the row that was opened last, among those that the table shows. */
function lastOpener() {
  return chosenValues("open")
    .map((key) => document.getElementById(`row-${data.functions.findIndex((row) => rowKey(row) === key)}`))
    .filter(Boolean).pop();
}

/** @param {HTMLElement} opener */
function goToRow(opener) {
  const head = opener.closest("table")?.tHead;
  opener.style.scrollMarginTop = `${head?.offsetHeight ?? 0}px`;
  opener.scrollIntoView();
  opener.focus({ preventScroll: true });
  const number = Number(chosenValues("line")[0]);
  const line = document.querySelector(`#${opener.id}-details [data-line="${number}"]`);
  line?.classList.add("sought");
  line?.scrollIntoView({ block: "center" });
}

/** The focus goes along, so that Tab and a screen reader go on from there. */
export function goToAddressedPlace() {
  settleFrames();
  const [at = "functions"] = chosenValues("at");
  const opener = at === "functions" && lastOpener();
  const target = chosenValues("at").length > 0 && document.getElementById(at);
  if (opener) goToRow(opener);
  else if (target) goToSection(target);
}

/** @param {HTMLElement} target */
function goToSection(target) {
  target.scrollIntoView();
  target.focus({ preventScroll: true });
}

/** @param {HTMLElement} target A section. */
export function sectionLink(target) {
  const link = el("a", { href: `#${target.id}` }, target.ariaLabel);
  link.addEventListener("click", (event) => {
    event.preventDefault();
    changeAddress({ at: [target.id] });
    goToSection(target);
  });
  return link;
}

/**
 * Open only this row of the function table, and go there.
 * @param {number} row
 * @param {number} [line] Of its source.
 */
export function showRow(row, line) {
  changeAddress({
    open: [rowKey(data.functions[row])], line: line ? [`${line}`] : [], filter: [], at: ["functions"],
  });
  goToAddressedPlace();
}

/**
 * @param {string} words
 * @param {number} row
 * @param {number} [line]
 */
export function rowLink(words, row, line) {
  const choices = new URLSearchParams({ open: rowKey(data.functions[row]), ...line && { line: `${line}` } });
  const link = el("a", { href: `#${choices}` }, words);
  link.addEventListener("click", (event) => {
    event.preventDefault();
    showRow(row, line);
  });
  return link;
}

/**
 * The row of the function that holds a loop, or -1. Of namesakes, it is the hottest.
 * @param {import("./data.js").ViewRow} loop
 */
export function rowOfLoop(loop) {
  return data.functions.findIndex(({ name }) => name === loop.detail);
}
