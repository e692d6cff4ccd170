// Names from binaries, at the length that their place allows.

import { data } from "./data.js";
import { el } from "./dom.js";

/** @import { Name, Row } from "./data.js" */

const HINT_COLUMNS = 22;

/** @param {Name} name */
export function wholeName(name) {
  return data.names[name][0];
}

/**
 * @param {string} a
 * @param {string} b
 */
function commonLength(a, b = "") {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Instances of one template shorten alike, so each gets the words where it parts from the others. */
function findHints() {
  /** @type {Map<string, Name[]>} */
  const alike = new Map();
  data.names.forEach(([, brief], name) => {
    if (brief && !alike.get(brief)?.push(name)) alike.set(brief, [name]);
  });
  /** @type {Map<Name, string>} */
  const found = new Map();
  for (const names of [...alike.values()].filter(({ length }) => length > 1)) {
    const texts = names.sort((a, b) => wholeName(a) < wholeName(b) ? -1 : 1).map(wholeName);
    texts.forEach((text, index) => {
      const at = Math.max(commonLength(text, texts[index - 1]), commonLength(text, texts[index + 1]));
      const before = text.slice(Math.max(0, at - HINT_COLUMNS), at).match(/(\w+\W+)?\w*$/)?.[0];
      const after = text.slice(at).match(/^\w*/)?.[0];
      const hint = `${before}${before?.match(/\w$/) || after ? after : text.slice(at, at + 2)}`;
      found.set(names[index], ` …${hint.slice(-HINT_COLUMNS)}…`);
    });
  }
  return found;
}

const hints = findHints();

/** @param {Name} name */
export function briefName(name) {
  return (data.names[name][1] ?? wholeName(name)) + (hints.get(name) ?? "");
}

/**
 * @param {Name} name
 * @param {number} columns
 */
export function fittedName(name, columns) {
  return briefName(name).length <= columns ? briefName(name) : data.names[name][2] ?? briefName(name);
}

/**
 * A name, and in small type its module or whatever else places it, unless the name says that.
 * @param {Name} name
 * @param {Name | null} place
 * @returns {[HTMLElement, HTMLElement | false]}
 */
export function nameLabel(name, place) {
  const isNews = place !== null && !wholeName(name).startsWith(`${wholeName(place)}+`);
  return [
    el("code", { title: wholeName(name) }, el("span", {}, data.names[name][1] ?? wholeName(name)),
      hints.has(name) && el("span", { class: "hint" }, hints.get(name) ?? null)),
    isNews && el("small", { title: wholeName(place) }, briefName(place)),
  ];
}

/**
 * A test for names that together hold every word of `text`, or null if it has none.
 * @param {string} text
 */
export function nameMatcher(text) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  /** @param {number[]} names */
  const matches = (...names) => {
    const all = names.map(wholeName).join(" ").toLowerCase();
    return words.every((word) => all.includes(word));
  };
  return words.length ? matches : null;
}

/**
 * All that a search looks at in a row of the function table: its name, module and symbols.
 * @param {Row} row
 */
export function searchedNames({ name, module, cells }) {
  return [name, module, ...cells.flatMap((cell) => cell?.[1].map(([symbol]) => symbol) ?? [])];
}

/**
 * What stands for a row of the function table in the address.
 * @param {{name: Name, module: Name}} row
 */
export function rowKey({ name, module }) {
  return `${briefName(name)}@${briefName(module)}`;
}

/**
 * @param {string} id
 * @param {string} placeholder
 * @param {(text: string) => void} search
 */
export function searchBox(id, placeholder, search) {
  const node = el("input", { id, type: "search", placeholder, spellcheck: "false" });
  node.addEventListener("input", () => search(node.value));
  return node;
}
