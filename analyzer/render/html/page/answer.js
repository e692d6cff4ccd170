// What the page opens on: the ranking, what explains it, and where the time went.

import { percentAxis } from "./axis.js";
import { baseline, comparing, data, followBaseline, viewValue } from "./data.js";
import { el, fill, legend, note, prose, section, stretch } from "./dom.js";
import {
  formatChange, formatInterval, formatMetric, formatValue, verdictLabel, verdictOf,
} from "./format.js";
import { columnHead, largest, plainTable, rowHead, scroller } from "./grid.js";
import { wholeName } from "./names.js";
import { rowLink } from "./places.js";
import { metricDirection, runsPlot } from "./runs.js";
import { variantName } from "./variants.js";
import { viewNotes, viewTable } from "./views.js";

/** @import { Change, Finding } from "./data.js" */

const [RELEVANT_TO_NOTHING, RELEVANT_TO_DETAILS, RELEVANT_TO_RANKING] = [0, 1, 2];

const isRanked = comparing && data.variants.some(({ place }) => place);

/** What all variants' runs have in common is said once, and the rest beside each. */
const shapes = data.variants.map(({ shape }) => shape.split(", "));
const sharedShape = shapes[0].filter((part) => shapes.every((parts) => parts.includes(part)));
const ownShapes = shapes.map((parts) => parts.filter((part) => !sharedShape.includes(part)).join(", "));

/**
 * The change that the ranking goes by.
 * @param {number} variant
 */
function rankedChange(variant) {
  return baseline.standings[variant]?.[data.ranked_by_metric ? "metric" : "wall"] ?? null;
}

/**
 * A faulty variant's change is not drawn, and does not set the scale for the others.
 * @param {number} variant
 */
function plottedChange(variant) {
  return data.variants[variant].faulty ? null : rankedChange(variant);
}

function changeAxis() {
  return percentAxis(data.ranking.map(plottedChange)
    .flatMap((change) => change ? [change[1] ?? 0, change[2] ?? 0, change[3] ?? 0] : []));
}

/**
 * @param {Change} change
 * @param {(pct: number) => number} at
 */
function intervalPlot(change, at) {
  const [, pct = null, low = null, high = null] = change ?? [];
  return el("div", { class: `track ${verdictOf(change)}` },
    stretch(el("i", { class: "zero" }), at(0), at(0)),
    pct !== null && low === null && stretch(el("i", { class: "stem" }), at(0), at(pct)),
    low !== null && high !== null && stretch(el("i", { class: "whisker" }), at(low), at(high)),
    pct !== null && stretch(el("i", { class: "dot" }), at(pct), at(pct)));
}

function rankingTable() {
  const hasMetric = data.variants.some(({ metric }) => metric !== null);
  const hasChanges = data.ranking.some(rankedChange);
  const hasIntervals = data.ranking.some((variant) => formatInterval(rankedChange(variant)));
  const hasWalls = data.variants.some(({ wall_s }) => wall_s !== null);
  const hasShapes = ownShapes.some(Boolean);
  const axis = changeAxis();
  const heads = [
    columnHead("Variant", "corner"),
    hasMetric && columnHead(data.ranked_by_metric ? `Metric (${metricDirection})` : "Metric", "metric"),
    columnHead(hasWalls ? "Wall time" : "Time in functions"),
    hasChanges && columnHead(data.ranked_by_metric ? "Change in metric" : "Change"),
    hasIntervals && columnHead("Interval", "interval"),
    hasChanges && columnHead("Verdict", "text"),
    hasChanges && columnHead(axis.head, "plot"),
    hasShapes && columnHead("Run", "text shape"),
  ].filter((head) => head !== false);
  const rows = data.ranking.flatMap((variant, position) => {
    const own = data.variants[variant];
    const change = rankedChange(variant);
    const verdict = baseline.standings[variant] === null
      ? el("span", { class: "verdict" }, "baseline") : verdictLabel(change);
    const seconds = own.wall_s ?? own.time_sum_s;
    const weight = own.faulty ? "quiet" : "strong";
    const row = el("tr", {},
      rowHead(isRanked && el("span", { class: "place" }, `${own.place || "–"}`),
        variantName(variant)),
      hasMetric && el("td", { class: data.ranked_by_metric && weight, "data-label": "metric" },
        formatMetric(own.metric)),
      el("td", { class: data.ranked_by_metric ? "aside" : weight, "data-label": hasMetric && "time" },
        seconds === null ? "NA" : `${formatValue(seconds, "seconds")} s`),
      hasChanges && el("td", { class: weight },
        change?.[1] === null && data.ranked_by_metric ? formatMetric(change[0]) : formatChange(change)),
      hasIntervals && el("td", { class: "interval quiet" }, formatInterval(change)),
      hasChanges && el("td", { class: "text" }, !own.faulty && verdict, own.flag !== null &&
        [!own.faulty && ", ", el("span", { class: "verdict slower" }, own.flag.toLowerCase())]),
      hasChanges && el("td", { class: "plot" }, intervalPlot(plottedChange(variant), axis.at)),
      hasShapes && el("td", { class: "text quiet shape" }, ownShapes[variant]));
    const previous = data.variants[data.ranking[position - 1]];
    if (own.problem === null || own.problem === previous?.problem) return [row];
    return [el("tr", { class: "problem" },
      el("td", { class: "text quiet", colspan: heads.length }, `For ${own.problem}`)), row];
  });
  const failures = data.failed.map(({ name, reason }) => el("tr", {},
    rowHead(isRanked && el("span", { class: "place" }, "–"), el("bdi", { class: "variant" }, name)),
    el("td", { class: "text failure", colspan: heads.length - 1 },
      el("span", { class: "verdict slower" }, "failed: "), reason)));
  return scroller("Ranking", plainTable(heads, [...rows, ...failures], "ranking flowing"));
}

/** @param {string[]} texts */
function sentences(texts) {
  return el("ul", { class: "sentences" }, texts.map((text) => el("li", {}, prose(text))));
}

/** @param {number} wanted */
function warningsOn(wanted) {
  return data.warnings.filter(([, relevance]) => relevance === wanted).map(([text]) => text);
}

function rankingWarnings() {
  const texts = warningsOn(RELEVANT_TO_RANKING);
  return texts.length > 0 && el("aside", { id: "ranking-warnings", class: "caution" }, sentences(texts));
}

function warningsBox() {
  const [first, rest] = [warningsOn(RELEVANT_TO_DETAILS), warningsOn(RELEVANT_TO_NOTHING)];
  return first.length + rest.length > 0 &&
    el("aside", { id: "warnings", class: first.length > 0 && "caution" },
      first.length > 0 && [el("h3", {}, "Warnings"), sentences(first)],
      rest.length > 0 && el("details", {}, el("summary", {}, "Minor warnings"), sentences(rest)));
}

/** @param {Finding} finding */
function findingItem({ text, links }) {
  /** @type {(string | HTMLElement)[]} */
  let parts = [text];
  for (const [words, name, module] of [...links].sort(([a], [b]) => b.length - a.length)) {
    const row = data.functions.findIndex((other) => other.name === name && other.module === module);
    const whole = new RegExp(`(?<!\\w)${words.replace(/[^\w\s]/g, "\\$&")}(?!\\w)`);
    parts = parts.flatMap((part) => {
      const at = typeof part === "string" && row >= 0 ? part.search(whole) : -1;
      if (at < 0 || typeof part !== "string") return [part];
      return [part.slice(0, at), rowLink(words, row), part.slice(at + words.length)];
    });
  }
  return el("li", {}, ...parts.map((part) => typeof part === "string" ? prose(part) : part));
}

function findingLists() {
  const [major, minor] = [false, true].map((isMinor) =>
    baseline.findings.filter((finding) => finding.minor === isMinor).map(findingItem));
  return major.length > 0 && [
    el("h3", {}, "Findings"), el("ul", { class: "sentences" }, major),
    minor.length > 0 && el("details", {}, el("summary", {}, `${minor.length} more`),
      el("ul", { class: "sentences" }, minor)),
  ];
}

/** @param {string} category */
export function categoryTint(category) {
  return `tint-${category.toLowerCase().replace(/[^a-z]/g, "")}`;
}

function categoryBars() {
  const view = data.views.categories;
  const listed = view.rows.filter((row) =>
    data.ranking.some((variant) => viewValue(view, row, variant, "time_s")));
  const rows = listed.filter(({ depth }) => !depth); // The others are parts of these.
  /** @param {number} variant */
  const times = (variant) => rows.map((row) => viewValue(view, row, variant, "time_s") ?? 0);
  const longest = largest(data.ranking, (variant) => times(variant).reduce((a, b) => a + b, 0));
  if (!longest) return null;
  const bars = data.ranking.flatMap((variant) => {
    let end = 0;
    const pieces = times(variant).map((seconds, index) => {
      const text = formatValue(seconds, "seconds");
      const title = `${wholeName(rows[index].name)}: ${text} s`;
      const piece = el("span", { class: `piece ${categoryTint(wholeName(rows[index].name))}`, title },
        el("span", {}, text));
      end += seconds / longest;
      return seconds > 0 && stretch(piece, end - seconds / longest, end);
    });
    return [variantName(variant), el("div", { class: "track" }, pieces)];
  });
  return el("div", { id: "categories" },
    el("h3", {}, "Seconds by category"),
    el("div", { class: "stacks" }, bars),
    legend(rows.map((row) => [categoryTint(wholeName(row.name)), wholeName(row.name)])),
    el("details", {}, el("summary", {}, "As a table"),
      viewTable(view, listed, { isWhole: true }), viewNotes(view)));
}

export function answerSection() {
  const ranking = el("div", { id: "ranking" });
  const findings = el("div", { id: "findings" });
  followBaseline(() => {
    fill(ranking, rankingTable(),
      sharedShape.length > 0 && note(`${comparing ? "Each: " : ""}${sharedShape.join(", ")}.`),
      rankingWarnings(), sentences(baseline.explanations));
    fill(findings, findingLists());
  });
  return section("answer", isRanked ? "Ranking" : "Overview",
    ranking, findings, runsPlot(), categoryBars(), warningsBox());
}
