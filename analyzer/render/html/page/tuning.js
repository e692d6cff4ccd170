// The result of `crossprof tune`: what to type, and the search at a glance.

import { percentAxis } from "./axis.js";
import { data } from "./data.js";
import { el, note, prose, section, stretch } from "./dom.js";
import { signed } from "./format.js";
import { columnHead, plainTable, rowHead, scroller } from "./grid.js";

/** @import { Attempt } from "./data.js" */

/** @type {Record<string, string | undefined>} The colours are those of verdicts. */
const OUTCOME_CLASSES = { "kept": "faster", "wrong answer": "slower", "failed": "slower" };

/**
 * The estimate of an attempt that ran and was right.
 * @param {Attempt} attempt
 */
function soundPct({ outcome, pct }) {
  return OUTCOME_CLASSES[outcome] === "slower" ? null : pct;
}

/**
 * What was kept comes first, and then what has an estimate, the best first.
 * @param {Attempt} a
 * @param {Attempt} b
 */
function compareAttempts(a, b) {
  const sign = data.ranked_by_metric && data.more_is_better ? -1 : 1;
  /** @param {Attempt} attempt */
  const tier = (attempt) => attempt.outcome === "kept" ? 0 : soundPct(attempt) === null ? 2 : 1;
  return tier(a) - tier(b) || sign * ((soundPct(a) ?? 0) - (soundPct(b) ?? 0));
}

/**
 * @param {string} title
 * @param {string} detailTitle
 * @param {Attempt[]} attempts
 */
function attemptsTable(title, detailTitle, attempts) {
  const { at, head: ticks } = percentAxis(attempts.map((attempt) => soundPct(attempt) ?? 0));
  const hasRuns = attempts.some(({ runs }) => runs !== undefined);
  const heads = [
    columnHead(title, "corner"), columnHead("Outcome", "text"), hasRuns && columnHead("Runs"),
    columnHead("Estimate"), columnHead(ticks, "plot"), columnHead(detailTitle, "text"),
  ].filter((head) => head !== false);
  const rows = attempts.map((attempt) => {
    const { name, detail, outcome, pct, runs } = attempt;
    const isSound = soundPct(attempt) !== null;
    const tint = OUTCOME_CLASSES[outcome] ?? "untested";
    return el("tr", {},
      rowHead(el("bdi", {}, prose(name))),
      el("td", { class: "text" }, el("span", { class: `verdict ${tint}` }, outcome)),
      hasRuns && el("td", { "data-label": "runs" }, `${runs}`),
      el("td", { class: isSound ? "strong" : "quiet" }, pct === null ? "" : `${signed(pct, 1)}%`),
      el("td", { class: "plot" }, el("div", { class: `track ${tint}` },
        stretch(el("i", { class: "zero" }), at(0), at(0)),
        pct !== null && isSound && [stretch(el("i", { class: "stem" }), at(0), at(pct)),
          stretch(el("i", { class: "dot" }), at(pct), at(pct))])),
      el("td", { class: "text quiet detail" }, prose(detail)));
  });
  return scroller(`${title}s`, plainTable(heads, rows, "wide flowing"));
}

export function tuningSection() {
  const { tuning } = data;
  if (!tuning) return null;
  const tweaks = [...tuning.tweaks].sort(compareAttempts);
  return section("tuning", "Tuning",
    el("p", { id: "tuning-answer" }, prose(tuning.answer)),
    tuning.settings.length > 0 && el("dl", { id: "tuning-settings" },
      tuning.settings.flatMap(([label, text]) =>
        [el("dt", {}, label), el("dd", {}, el("code", {}, prose(text)))])),
    tuning.notes.map((text) => el("p", { class: "tuning-note" }, prose(text))),
    tuning.tweaks.length > 0 && el("div", { id: "tuning-tweaks" },
      el("h3", {}, "What was tried"), attemptsTable("Choice", "Why it was tried", tweaks)),
    tuning.candidates.length > 0 && [
      el("details", { id: "tuning-candidates" }, el("summary", {}, "Every candidate, in the order of trying"),
        attemptsTable("Candidate", "Flags or fault", tuning.candidates)),
      note("An estimate is fitted to a few runs, which also chose the winner, so it has no verdict. " +
        "A choice's is of its own effect, and a candidate's is against the baseline."),
    ]);
}
