// Flame graphs of the merged call tree, with callers above callees. A frame keeps its place among
// its siblings in every variant.

import { changeAddress, chosenValues, followAddress } from "./address.js";
import { baseline, challengers, comparing, data, followBaseline, viewValue } from "./data.js";
import {
  button, checkbox, el, fill, labelled, legend, note, onKeys, readout, section, stretch, toolbar,
} from "./dom.js";
import { counted, decimalsFor, formatValue, signed } from "./format.js";
import { largest } from "./grid.js";
import { fittedName, nameMatcher, searchBox, searchedNames, wholeName } from "./names.js";
import { everyVariant, faultCaution, variantMenu, variantText } from "./variants.js";
import { viewNotes } from "./views.js";

/**
 * @import { Standing } from "./data.js"
 *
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

/**
 * For each row of the tree, whether its name, module and symbols hold the words of `text`.
 * @param {string} text
 */
function searchTree(text) {
  const matches = nameMatcher(text);
  const rows = new Map(data.functions.map((row) => [`${row.name} ${row.module}`, row]));
  return matches && tree.rows.map(({ name, detail }) => {
    const row = rows.get(`${name} ${detail}`);
    return matches(...row ? searchedNames(row) : detail === null ? [name] : [name, detail]);
  });
}

/**
 * `variant`'s seconds in the frames from `frame` down that are `wanted`. One within another adds nothing.
 * @param {Frame} frame
 * @param {number} variant
 * @param {(row: number) => boolean} wanted
 * @returns {number}
 */
function secondsWithin(frame, variant, wanted = () => true) {
  if (frame.row >= 0 && wanted(frame.row)) return treeValue(frame.row, variant);
  return frame.children.reduce((sum, child) => sum + secondsWithin(child, variant, wanted), 0);
}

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

  /** @type {boolean[] | null} By row, while there is a search. */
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

  /** The variant's standing, if a difference is wanted and both sides have paths. */
  standing() {
    const standing = this.differential ? baseline.standings[this.variant] : null;
    return standing && pathVariants.includes(standing.against) ? standing : null;
  }

  /** The variant, and in a difference the one that it is set against. */
  sides() {
    const standing = this.standing();
    return standing ? [this.variant, standing.against] : [this.variant];
  }

  /**
   * A difference has room for both sides, so that what only one has is seen too.
   * @param {Frame} frame
   */
  width(frame) {
    return this.sides().reduce((sum, variant) => sum + secondsWithin(frame, variant), 0);
  }

  /** @param {Frame} frame */
  describe({ row }) {
    if (row < 0) return [`All call paths of ${this.sides().map((side) => variantText(side)).join(" and ")}`];
    const { name, detail } = tree.rows[row];
    const standing = this.standing();
    const delta = standing?.tree_deltas_s[row] ?? 0;
    const decimals = decimalsFor(Math.max(treeValue(row, this.variant), Math.abs(delta)));
    /**
     * @param {number} variant
     * @param {string} [key]
     */
    const seconds = (variant, key) => `${treeValue(row, variant, key).toFixed(decimals)} s`;
    const numbers = standing
      ? `${signed(delta, decimals)} s: ${seconds(this.variant)} against ${seconds(standing.against)}`
      : `${seconds(this.variant)}, ${formatValue(treeValue(row, this.variant, "coverage_pct"), "percent")}%` +
        `, of which ${seconds(this.variant, "self_s")} in itself`;
    return [el("b", {}, numbers), " ", el("code", {}, wholeName(name)),
      detail !== null && el("small", {}, wholeName(detail)),
      comparing && el("small", {}, this.sides().map((side) => variantText(side)).join(" against "))];
  }

  /** @param {boolean[]} matches */
  describeSearch(matches) {
    const shares = this.sides().map((variant) => {
      const seconds = secondsWithin(this.root, variant, (row) => matches[row]);
      const share = seconds / secondsWithin(this.root, variant);
      return `${formatValue(share, "share")} of the time${comparing ? ` of ${variantText(variant)}` : ""}`;
    });
    const frames = matches.filter((isFound, row) =>
      isFound && this.sides().some((variant) => treeValue(row, variant)));
    return `${shares.join(" and ")}, in ${counted(frames.length, "frame")}, ` +
      `${this.graph.querySelectorAll(".found").length} in view`;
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
    if (this.matches) box.classList.add(this.matches[frame.row] ? "found" : "faded");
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

  /** @param {Standing} standing */
  shade({ tree_deltas_s: deltas, against }) {
    const most = largest([...this.boxes.keys()], ({ row }) => Math.abs(deltas[row] ?? 0));
    for (const [{ row }, box] of this.boxes) {
      const delta = deltas[row] ?? 0;
      box.classList.add("shaded", delta < 0 ? "tint-less" : "tint-more");
      box.style.setProperty("--strength", `${most && 55 * Math.abs(delta) / most}%`);
    }
    const limit = most.toFixed(decimalsFor(most));
    return el("p", { class: "scale" }, `${limit} s less`, el("i", { class: "ramp diverging" }),
      `${limit} s more than ${variantText(against, "name")}. ` +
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
    const standing = this.standing();
    fill(this.key, standing && faultCaution(...this.sides()), standing ? this.shade(standing) : legend([
      ["pale tint-application", "The binary"], ["pale tint-math", "Libraries"],
      ["pale tint-mpi", "MPI"], ["pale tint-openmp", "OpenMP"],
    ]), this.differential && !standing &&
      note("For a difference, choose a variant other than the baseline. Both need call paths."));
    const sheet = el("div", {}, [...this.boxes.values()]);
    sheet.style.height = `calc(${deepest + 1} * var(--line))`;
    fill(this.graph, sheet);
    this.reset.disabled = this.zoomed === this.root;
    this.found.textContent = this.matches && this.describeSearch(this.matches);
    this.point(this.boxes.has(this.current) ? this.current : this.zoomed);
  }
}

export function flameSection() {
  if (!pathVariants.length) return null;
  const flame = new FlameGraph();
  const isDifferential = () => chosenValues("paths").includes("difference");
  const differential = checkbox("Difference from the baseline", false, (checked) => changeAddress({
    paths: checked ? ["difference"] : [], at: ["flame"],
    ...checked && baseline.standings[flame.variant] === null && { flame: [] },
  }));
  const usual = () => [...isDifferential() ? challengers() : [], baseline.variant, ...challengers()]
    .find((variant) => pathVariants.includes(variant)) ?? pathVariants[0];
  const choice = variantMenu("flame", () => pathVariants, usual, (variant) => {
    [flame.variant, flame.differential] = [variant, isDifferential()];
    differential.querySelectorAll("input").forEach((box) => box.checked = flame.differential);
    flame.draw();
  });
  const search = searchBox("flame-search", "name, module or symbol", (text) => {
    flame.matches = searchTree(text);
    flame.draw();
  });
  followBaseline(choice.refresh);
  followAddress(() => flame.differential === isDifferential() || choice.refresh());
  return section("flame", "Flame graph",
    toolbar(comparing && labelled("Variant", choice.node), pathVariants.length > 1 && differential,
      labelled("Search", search), flame.reset, flame.found),
    flame.graph, flame.status, flame.key,
    el("p", { class: "note screen-only" },
      "Click a frame to zoom. By keyboard, the arrows move, Enter zooms in and Escape out."),
    viewNotes(tree));
}
