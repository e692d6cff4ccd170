// The timeline's axis, and choosing a stretch of it to list the functions there.

import { data } from "./data.js";
import { button, el, fill, note, onKeys, readout, stretch } from "./dom.js";
import { counted, decimalsFor } from "./format.js";
import { columnHead, largest, numberCell, plainTable, rowHead, scroller } from "./grid.js";
import { nameLabel } from "./names.js";
import { everyVariant, variantName, variantText } from "./variants.js";

/** As analyzer/render/html/html_timeline.c writes a step's time. */
export const STEP_PARTS = 10000;

const STRETCH_ROWS = 10;
const KEY_STEPS = 20;

/** A press becomes a drag, or a scroll, once it has moved this many pixels. */
const DRAG_PIXELS = 8;

export const timed = everyVariant.flatMap((variant) => {
  const axis = data.timeline.variants[variant];
  return axis ? [{ variant, axis }] : [];
});
export const timeFrom = timed[0]?.axis.from_s ?? 0;
export const timeEnd = largest(timed, ({ axis }) => axis.end_s);

/** @param {number} seconds */
export function timeAt(seconds) {
  return (seconds - timeFrom) / (timeEnd - timeFrom);
}

/** @param {number} step One of the steps that all variants have in common. */
function stepSeconds(step) {
  return Number((step * data.timeline.step_s).toPrecision(10));
}

/**
 * The options that cut the runs to these steps. They refuse a stretch in which any run has no CPU time.
 * @param {number} first
 * @param {number} end
 */
function cuttingHint(first, end) {
  const lacking = everyVariant.find((variant) =>
    !data.timeline.variants[variant]?.runs.every(({ busy }) => busy.slice(first, end).includes("1")));
  if (lacking === undefined) {
    return ["For all, give ", el("code", {}, `--from ${stepSeconds(first)} --to ${stepSeconds(end)}`),
      " to ", el("code", {}, "crossprof compare"), "."];
  }
  const runs = data.timeline.variants[lacking]?.runs;
  if (!runs) return [`${variantText(lacking, "name")} has no timeline.`];
  const hasEnded = runs.some(({ busy }) => busy.length <= first);
  return [`${runs.length > 1 ? "A run of " : ""}${variantText(lacking, "name")} ` +
    `${hasEnded ? "has ended by then" : "is idle all through this stretch"}.`];
}

/**
 * @param {number} first A step, as is `end`.
 * @param {number} end
 */
function stretchTable(first, end) {
  const [from, to] = [first, end].map(stepSeconds);
  const rows = data.timeline.functions.map((series) => ({
    series,
    times: timed.map(({ variant, axis: { step_s } }) => step_s / STEP_PARTS * (series.cells[variant] ?? [])
      .slice(Math.round(from / step_s), Math.round(to / step_s)).reduce((a, b) => a + b, 0)),
  })).filter(({ times }) => times.some(Boolean))
    .sort((a, b) => Math.max(...b.times) - Math.max(...a.times)).slice(0, STRETCH_ROWS);
  const heads = [columnHead("Time in the stretch (s)", "corner"),
    ...timed.map(({ variant }) => columnHead(variantName(variant)))];
  const hottest = `the ${counted(data.timeline.functions.length, "hottest function")}`;
  return [
    rows.length > 0 && scroller("Stretch", plainTable(heads, rows.map(({ series, times }) => el("tr", {},
      rowHead(el("div", { class: "name" }, nameLabel(series.name, series.module))),
      times.map((seconds) => numberCell(seconds.toFixed(decimalsFor(to - from)), seconds / (to - from))))))),
    note(rows.length ? `These are among ${hottest}. ` : `None of ${hottest} runs here. `,
      cuttingHint(first, end)),
  ];
}

/** Lets the pointer or the keys choose a stretch of what is on its sheet. */
export class StretchChooser {
  first = Math.round(timeFrom / data.timeline.step_s);
  last = Math.ceil(timeEnd / data.timeline.step_s - 1e-6) - 1;

  /** The steps at which the stretch was begun and ended. */
  anchor = this.first;
  end = this.first;

  /** @type {{x: number, y: number, isDrag: boolean} | null} A press that may still choose something. */
  press = null;

  status = readout();
  listing = el("div", { id: "stretch" });
  band = el("i", { class: "band", hidden: true });
  sheet = el("div", {
    class: "time-sheet", tabindex: 0, role: "application",
    "aria-label": "Timeline. Left and right move a stretch, up and down change its length, Escape clears it.",
  });

  clearer = button("Clear", () => {
    this.clear();
    this.sheet.focus({ preventScroll: true });
  }, { id: "stretch-clear", class: "screen-only", hidden: true });

  /** @param {HTMLElement[]} content */
  constructor(content) {
    fill(this.sheet, content, this.band);
    this.sheet.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.sheet.setPointerCapture(event.pointerId);
      this.press = { x: event.clientX, y: event.clientY, isDrag: false };
    });
    this.sheet.addEventListener("pointermove", (event) => this.move(event));
    this.sheet.addEventListener("pointerup", (event) => this.release(event));
    this.sheet.addEventListener("pointercancel", () => this.press = null);
    const stride = Math.ceil((this.last - this.first + 1) / KEY_STEPS);
    onKeys(this.sheet, {
      ArrowLeft: () => this.choose(this.anchor - stride, this.end - stride),
      ArrowRight: () => this.choose(this.anchor + stride, this.end + stride),
      ArrowUp: () => this.choose(this.anchor, this.end + stride),
      ArrowDown: () => this.choose(this.anchor, this.end - stride),
      Escape: () => this.clear(),
    });
  }

  /** @param {number} clientX */
  stepUnder(clientX) {
    const box = this.sheet.getBoundingClientRect();
    const seconds = timeFrom + (clientX - box.left) / box.width * (timeEnd - timeFrom);
    return Math.floor(seconds / data.timeline.step_s);
  }

  /**
   * A finger that sets out up or down is scrolling the page, and leaves the stretch alone.
   * @param {PointerEvent} event
   */
  move({ clientX, clientY, pointerType }) {
    const { press } = this;
    if (!press) return;
    const [across, down] = [Math.abs(clientX - press.x), Math.abs(clientY - press.y)];
    if (!press.isDrag && pointerType === "touch" && down >= Math.max(across, DRAG_PIXELS)) {
      this.press = null;
    } else if (press.isDrag || across >= DRAG_PIXELS) {
      press.isDrag = true;
      this.choose(this.stepUnder(press.x), this.stepUnder(clientX));
    }
  }

  /**
   * A click clears the stretch, or chooses one step if there is none.
   * @param {PointerEvent} event
   */
  release({ clientX }) {
    const isClick = this.press && !this.press.isDrag;
    this.press = null;
    if (isClick && this.band.hidden) this.choose(this.stepUnder(clientX), this.stepUnder(clientX));
    else if (isClick) this.clear();
  }

  /** @param {number[]} steps Where the stretch begins and ends, in either order. */
  choose(...steps) {
    [this.anchor, this.end] = steps.map((step) => Math.min(Math.max(step, this.first), this.last));
    const [first, end] = [Math.min(this.anchor, this.end), Math.max(this.anchor, this.end) + 1];
    stretch(this.band, timeAt(stepSeconds(first)), timeAt(Math.min(stepSeconds(end), timeEnd)));
    this.band.hidden = this.clearer.hidden = false;
    this.status.textContent = `From ${stepSeconds(first)} s to ${stepSeconds(end)} s`;
    fill(this.listing, stretchTable(first, end));
  }

  clear() {
    this.anchor = this.end = this.first;
    this.band.hidden = this.clearer.hidden = true;
    fill(this.status);
    fill(this.listing);
  }
}
