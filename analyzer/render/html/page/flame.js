// Flame graphs of the merged call tree, with callers above callees. A frame keeps its place among
// its siblings in every variant.

import { baseline, comparing, data, followBaseline, viewValue } from "./data.js";
import {
  button, checkbox, el, fill, labelled, legend, menu, note, offer, onKeys, readout, section,
  stretch, toolbar,
} from "./dom.js";
import { counted, decimalsFor, formatValue, signed } from "./format.js";
import { everyVariant, largest } from "./grid.js";
import { fittedName, nameMatcher, searchBox, wholeName } from "./names.js";
import { viewNotes } from "./views.js";

/**
 * @typedef {object} Frame
 * @property {number} row Of the call tree; -1 for the root.
 * @property {Frame | null} parent
 * @property {Frame[]} children
 */

/** A frame narrower than this share of the graph is not drawn. */
const LEAST_FRAME = 0.002;

const COLUMN_PIXELS = 7.4;

const tree = data.views.call_tree;

function buildFrames() {
  /** @type {Frame[]} */
  const path = [{ row: -1, parent: null, children: [] }];
  tree.rows.forEach(({ depth }, row) => {
    path[depth + 1] = { row, parent: path[depth], children: [] };
    path[depth].children.push(path[depth + 1]);
  });
  return path[0];
}

/**
 * @param {number} row
 * @param {number} variant
 * @param {string} [key]
 */
function treeValue(row, variant, key = "time_s") {
  return viewValue(tree, tree.rows[row], variant, key) ?? 0;
}

/** @param {number} row */
function frameTint(row) {
  const { name, detail } = tree.rows[row];
  if (detail !== null) return wholeName(detail) === "binary" ? "tint-application" : "tint-math";
  if (wholeName(name).includes("MPI")) return "tint-mpi";
  return wholeName(name).includes("OpenMP") ? "tint-openmp" : "tint-other";
}

const pathVariants = everyVariant.filter((variant) => tree.rows.some((row) => row.cells[variant]));

class FlameGraph {
  root = buildFrames();
  zoomed = this.root;
  current = this.root;
  variant = pathVariants[0];
  differential = false;
  columns = 0;
  status = readout();
  key = el("div");
  found = el("span", { class: "quiet", role: "status" });
  reset = button("Reset zoom", () => this.zoom(this.root), { id: "flame-reset" });
  graph = el("div", {
    class: "flame", tabindex: 0, role: "application",
    "aria-label": "Flame graph. The arrow keys move, Enter zooms in, and Escape zooms out.",
  });

  /** @type {((...names: number[]) => boolean) | null} */
  matches = null;

  /** @type {Map<Frame, HTMLElement>} Those that are drawn. */
  boxes = new Map();

  constructor() {
    onKeys(this.graph, {
      ArrowUp: () => this.point(this.current.parent),
      ArrowDown: () => this.descend(),
      ArrowLeft: () => this.step(-1),
      ArrowRight: () => this.step(1),
      Home: () => this.point(this.root),
      Enter: () => this.zoom(this.current),
      " ": () => this.zoom(this.current),
      Escape: () => this.zoom(this.root),
    });
    this.graph.addEventListener("focus", () => this.point(this.current));
    this.graph.addEventListener("keyup", (event) => {
      if (event.key !== "Tab") this.boxes.get(this.current)?.scrollIntoView({ block: "nearest" });
    });
  }

  /** Each row's change, if a difference is wanted and both sides have paths. */
  deltas() {
    return this.differential && pathVariants.includes(baseline.variant)
      ? baseline.standings[this.variant]?.tree_deltas_s : undefined;
  }

  /**
   * A difference has room for both sides, so that what only one has is seen too.
   * @param {Frame} frame
   * @returns {number}
   */
  width(frame) {
    if (frame.row < 0) return frame.children.reduce((sum, child) => sum + this.width(child), 0);
    return treeValue(frame.row, this.variant) +
      (this.deltas() ? treeValue(frame.row, baseline.variant) : 0);
  }

  /**
   * The width of what the search finds from `frame` down. A match within another adds nothing.
   * @param {Frame} frame
   * @returns {number}
   */
  matched(frame) {
    if (frame.row >= 0 && this.matches?.(tree.rows[frame.row].name)) return this.width(frame);
    return frame.children.reduce((sum, child) => sum + this.matched(child), 0);
  }

  /** @param {Frame} frame */
  describe({ row }) {
    if (row < 0) return ["All call paths"];
    const { name, detail } = tree.rows[row];
    const delta = this.deltas()?.[row];
    const decimals = decimalsFor(Math.max(treeValue(row, this.variant), Math.abs(delta ?? 0)));
    /**
     * @param {number} variant
     * @param {string} [key]
     */
    const seconds = (variant, key) => `${treeValue(row, variant, key).toFixed(decimals)} s`;
    const numbers = delta === undefined
      ? `${seconds(this.variant)}, ${formatValue(treeValue(row, this.variant, "coverage_pct"), "percent")}%` +
        `, of which ${seconds(this.variant, "self_s")} in itself`
      : `${signed(delta, decimals)} s: ${seconds(this.variant)} against ${seconds(baseline.variant)}`;
    return [el("b", {}, numbers), " ", el("code", {}, wholeName(name)),
      detail !== null && el("small", {}, wholeName(detail))];
  }

  /** @param {Frame | null | undefined} frame */
  point(frame) {
    if (!frame) return;
    this.boxes.get(this.current)?.classList.remove("current");
    this.current = frame;
    this.boxes.get(frame)?.classList.add("current");
    fill(this.status, this.describe(frame));
  }

  descend() {
    this.point(this.current.children.find((child) => this.boxes.has(child)));
  }

  /** @param {number} direction To a neighbour on the same line. */
  step(direction) {
    const top = this.boxes.get(this.current)?.style.top;
    const line = [...this.boxes].filter(([, box]) => box.style.top === top).map(([frame]) => frame);
    this.point(line[line.indexOf(this.current) + direction]);
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.zoomed = frame;
    this.draw();
    this.graph.focus({ preventScroll: true });
  }

  /**
   * @param {Frame} frame
   * @param {number} depth
   * @param {number} from
   * @param {number} to
   */
  addBox(frame, depth, from, to) {
    const name = frame.row < 0 ? null : tree.rows[frame.row].name;
    const columns = (to - from) * this.columns;
    const box = stretch(el("div", { class: name === null ? "tint-other" : frameTint(frame.row) },
      columns >= 3 && (name === null ? "all" : fittedName(name, columns))), from, to);
    box.style.top = `calc(${depth} * var(--line))`;
    if (this.matches) box.classList.add(name !== null && this.matches(name) ? "found" : "faded");
    box.addEventListener("pointermove", () => frame === this.current || this.point(frame));
    box.addEventListener("click", () => {
      this.current = frame;
      this.zoom(frame);
    });
    this.boxes.set(frame, box);
  }

  /**
   * Returns the depth that it reached.
   * @param {Frame} frame
   * @param {number} depth
   * @param {number} from
   * @param {number} scale From seconds to a share of the graph.
   */
  addBranch(frame, depth, from, scale) {
    this.addBox(frame, depth, from, from + this.width(frame) * scale);
    let deepest = depth;
    let next = from;
    for (const child of frame.children) {
      const share = this.width(child) * scale;
      if (share >= LEAST_FRAME) deepest = Math.max(deepest, this.addBranch(child, depth + 1, next, scale));
      next += share;
    }
    return deepest;
  }

  /** @param {number[]} deltas */
  shade(deltas) {
    const most = largest([...this.boxes.keys()], ({ row }) => Math.abs(deltas[row] ?? 0));
    for (const [{ row }, box] of this.boxes) {
      const delta = deltas[row] ?? 0;
      box.classList.add("shaded", delta < 0 ? "tint-less" : "tint-more");
      box.style.setProperty("--strength", `${most && 55 * Math.abs(delta) / most}%`);
    }
    const limit = most.toFixed(decimalsFor(most));
    return el("p", { class: "scale" }, `${limit} s less`, el("i", { class: "ramp diverging" }),
      `${limit} s more than ${data.variants[baseline.variant].name}. ` +
      "A frame's width is its time in both together.");
  }

  draw() {
    while (this.zoomed.parent && !this.width(this.zoomed)) this.zoomed = this.zoomed.parent;
    this.boxes.clear();
    this.columns = document.body.clientWidth / COLUMN_PIXELS;
    const callers = [];
    for (let frame = this.zoomed.parent; frame; frame = frame.parent) callers.unshift(frame);
    callers.forEach((frame, depth) => this.addBox(frame, depth, 0, 1));
    const deepest = this.addBranch(this.zoomed, callers.length, 0, 1 / this.width(this.zoomed));
    const deltas = this.deltas();
    fill(this.key, deltas ? this.shade(deltas) : legend([
      ["pale tint-application", "The binary"], ["pale tint-math", "Libraries"],
      ["pale tint-mpi", "MPI"], ["pale tint-openmp", "OpenMP"],
    ]), this.differential && !deltas &&
      note("For a difference, choose a variant other than the baseline. Both need call paths."));
    const sheet = el("div", {}, [...this.boxes.values()]);
    sheet.style.height = `calc(${deepest + 1} * var(--line))`;
    fill(this.graph, sheet);
    this.reset.disabled = this.zoomed === this.root;
    const found = tree.rows.filter(({ name }, row) =>
      this.matches?.(name) && this.width({ row, parent: null, children: [] }));
    this.found.textContent = this.matches &&
      `${(100 * this.matched(this.root) / this.width(this.root)).toFixed(1)}% of the time, in ` +
      `${counted(found.length, "frame")}, ${sheet.querySelectorAll(".found").length} in view`;
    this.point(this.boxes.has(this.current) ? this.current : this.zoomed);
  }
}

export function flameSection() {
  if (!pathVariants.length) return null;
  const flame = new FlameGraph();
  const choice = menu("flame-variant", (variant) => {
    flame.variant = variant;
    flame.draw();
  });
  offer(choice, pathVariants.map((variant) => [variant, data.variants[variant].label]));
  const differential = checkbox("Difference from the baseline", false, (checked) => {
    flame.differential = checked;
    if (checked && flame.variant === baseline.variant) {
      flame.variant = pathVariants.find((variant) => variant !== baseline.variant) ?? flame.variant;
      choice.value = `${flame.variant}`;
    }
    flame.draw();
  });
  const search = searchBox("flame-search", "function", (text) => {
    flame.matches = nameMatcher(text);
    flame.draw();
  });
  followBaseline(() => flame.draw());
  return section("flame", "Flame graph",
    toolbar(comparing && labelled("Variant", choice), pathVariants.length > 1 && differential,
      labelled("Search", search), flame.found, flame.reset),
    flame.graph, flame.status, flame.key,
    el("p", { class: "note screen-only" },
      "Click a frame to zoom. By keyboard, the arrows move, Enter zooms in and Escape out."),
    viewNotes(tree));
}
