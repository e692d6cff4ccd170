// The labels of an axis that runs along a track.

import { el, stretch } from "./dom.js";
import { axisTicks, signed } from "./format.js";

/** The most that a character of a label takes, and the least gap between labels, in pixels. */
const [TICK_CHARACTER, TICK_GAP] = [8, 6];

/**
 * Each label is told how much of the track it may take, and charts.css hides it if that is too little.
 * So a narrow track, on a screen or on paper, keeps every second label, or every fourth.
 * @param {number[]} values Evenly spaced.
 * @param {(value: number) => number} at From 0 to 1.
 * @param {(value: number) => string} format
 */
export function tickTrack(values, at, format) {
  const spacing = values.length > 1 ? at(values[1]) - at(values[0]) : 1;
  const longest = Math.max(...values.map((value) => format(value).length));
  const origin = Math.max(0, values.indexOf(0));
  const ticks = values.map((value, index) => {
    const [text, place] = [format(value), at(value)];
    const stride = [8, 4, 2].find((every) => (index - origin) % every === 0) ?? 1;
    const tick = stretch(el("span", { class: place < 0.005 ? "tick start" : "tick" }, text), place, place);
    tick.style.setProperty("--room", `${stride * spacing}`);
    tick.style.setProperty("--longest", `${longest * TICK_CHARACTER + TICK_GAP}px`);
    tick.style.setProperty("--margin", `${place < 0.005 ? 1 : Math.min(place, 1 - place)}`);
    tick.style.setProperty("--own", `${text.length * TICK_CHARACTER}px`);
    return tick;
  });
  return el("div", { class: "track ticks", "aria-hidden": "true" }, ticks);
}

/**
 * An axis of percentages that holds 0 and all of `pcts`.
 * @param {number[]} pcts
 */
export function percentAxis(pcts) {
  const low = Math.min(-1, ...pcts);
  const high = Math.max(1, ...pcts);
  const margin = (high - low) * 0.06;
  /** @param {number} pct */
  const at = (pct) => (pct - low + margin) / (high - low + 2 * margin);
  return { at, head: tickTrack(axisTicks(low, high, 5), at, (pct) => `${signed(pct, pct % 1 ? 1 : 0)}%`) };
}
