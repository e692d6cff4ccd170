// Building elements. A string only ever becomes a text node or an attribute, never markup.

/**
 * @typedef {Node | string | null | false} Child
 * @typedef {Record<string, string | number | boolean | null>} Attributes
 */

/**
 * @param {Element} parent
 * @param {(Child | Child[])[]} children Those that are null or false are left out.
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) {
    if (child) parent.append(child);
  }
}

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function furnish(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== null && value !== false) node.setAttribute(key, value === true ? "" : `${value}`);
  }
  fill(node, ...children);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function el(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Lay `node` along its parent. The security policy allows no style attribute.
 * @template {HTMLElement} T
 * @param {T} node
 * @param {number} from From 0 to 1, as is `to`.
 * @param {number} to
 */
export function stretch(node, from, to) {
  node.style.left = `${100 * Math.min(from, to)}%`;
  node.style.width = `${100 * Math.abs(to - from)}%`;
  return node;
}

/**
 * @param {string} id
 * @param {string} title
 * @param {(Child | Child[])[]} children
 */
export function section(id, title, ...children) {
  return el("section", { id, "aria-label": title, tabindex: -1 }, el("h2", {}, title), ...children);
}

/**
 * Text in which a line breaks between flags, and not at their hyphens.
 * @param {string} text
 */
export function prose(text) {
  return text.split(/((?<!\S)-\S+)/).map((part, at) => at % 2 ? el("span", { class: "flag" }, part) : part);
}

/** @param {(Child | Child[])[]} children */
export function note(...children) {
  return el("p", { class: "note" }, ...children);
}

/** @param {(Child | Child[])[]} children */
export function toolbar(...children) {
  return el("div", { class: "toolbar" }, ...children);
}

/**
 * @param {string} text
 * @param {() => void} press
 * @param {Attributes} attributes
 */
export function button(text, press, attributes = {}) {
  const node = el("button", { type: "button", ...attributes }, text);
  node.addEventListener("click", press);
  return node;
}

/**
 * @param {string} id
 * @param {(value: number) => void} choose
 */
export function menu(id, choose) {
  const node = el("select", { id });
  node.addEventListener("change", () => choose(Number(node.value)));
  return node;
}

/**
 * Give a menu its options, keeping the choice if that is still among them.
 * @param {HTMLSelectElement} node
 * @param {[number, string][]} options
 * @param {number} [chosen]
 */
export function offer(node, options, chosen = node.value ? Number(node.value) : NaN) {
  fill(node, options.map(([value, text]) => el("option", { value }, text)));
  if (options.some(([value]) => value === chosen)) node.value = `${chosen}`;
  return Number(node.value);
}

/**
 * @param {string} text
 * @param {HTMLElement} control
 */
export function labelled(text, control) {
  return el("label", {}, el("span", {}, text), control);
}

/**
 * @param {string} text
 * @param {boolean} checked
 * @param {(checked: boolean) => void} change
 */
export function checkbox(text, checked, change) {
  const box = el("input", { type: "checkbox", checked });
  box.addEventListener("change", () => change(box.checked));
  return el("label", { class: "check" }, box, text);
}

/** @param {[string, string][]} entries A class that sets --tint, and its meaning. */
export function legend(entries) {
  return el("ul", { class: "legend" },
    entries.map(([tint, text]) => el("li", {}, el("i", { class: tint }), text)));
}

/** The pixels that a section has across. */
export function pageWidth() {
  return document.body.clientWidth - 2 * parseFloat(getComputedStyle(document.body).paddingLeft);
}

/** Where a chart spells out what is under the pointer or the keyboard's cursor. */
export function readout() {
  return el("p", { class: "readout", role: "status" });
}

/**
 * @param {HTMLElement} node
 * @param {Record<string, () => void>} actions By key.
 */
export function onKeys(node, actions) {
  node.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  });
}
