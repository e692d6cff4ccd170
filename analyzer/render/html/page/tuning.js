// The result of `crossprof tune`: what to type, and the search at a glance.

import { data } from "./data.js";
import { el, note, section, stretch } from "./dom.js";
import { signed } from "./format.js";
import { columnHead, plainTable, rowHead, scroller } from "./grid.js";

/** @import { Attempt } from "./data.js" */

/** @type {Record<string, string | undefined>} The colours are those of verdicts. */
const OUTCOME_CLASSES = { "kept": "faster", "wrong answer": "slower", "failed": "slower" };

/**
 * @param {string} title
 * @param {string} detailTitle
 * @param {Attempt[]} attempts
 */
function attemptsTable(title, detailTitle, attempts) {
  const low = Math.min(-1, ...attempts.map(({ pct }) => pct ?? 0));
  const high = Math.max(1, ...attempts.map(({ pct }) => pct ?? 0));
  /** @param {number} pct */
  const at = (pct) => 0.05 + 0.9 * (pct - low) / (high - low);
  const hasRuns = attempts.some(({ runs }) => runs !== undefined);
  const heads = [
    columnHead(title, "corner"), columnHead("Outcome", "text"), hasRuns && columnHead("Runs"),
    columnHead("Estimate"), columnHead("As a bar", "plot"), columnHead(detailTitle, "text"),
  ].filter((head) => head !== false);
  const rows = attempts.map(({ name, detail, outcome, pct, runs }) => {
    const tint = OUTCOME_CLASSES[outcome] ?? "";
    return el("tr", {},
      rowHead(el("bdi", {}, name)),
      el("td", { class: "text" }, el("span", { class: `verdict ${tint}` }, outcome)),
      hasRuns && el("td", {}, `${runs}`),
      el("td", { class: "strong" }, pct === null ? "" : `${signed(pct, 1)}%`),
      el("td", { class: "plot" }, el("div", { class: `track ${tint}` },
        stretch(el("i", { class: "zero" }), at(0), at(0)),
        pct !== null && [stretch(el("i", { class: "stem" }), at(0), at(pct)),
          stretch(el("i", { class: "dot" }), at(pct), at(pct))])),
      el("td", { class: "text quiet detail" }, detail));
  });
  return scroller(`${title}s`, plainTable(heads, rows, "ranking"));
}

export function tuningSection() {
  const { tuning } = data;
  if (!tuning) return null;
  return section("tuning", "Tuning",
    el("p", { id: "tuning-answer" }, tuning.answer),
    tuning.settings.length > 0 && el("dl", { id: "tuning-settings" },
      tuning.settings.flatMap(([label, text]) => [el("dt", {}, label), el("dd", {}, el("code", {}, text))])),
    el("ul", { class: "sentences" }, tuning.notes.map((text) => el("li", {}, text))),
    tuning.tweaks.length > 0 && el("div", { id: "tuning-tweaks" },
      el("h3", {}, "What was tried"), attemptsTable("Choice", "Why", tuning.tweaks)),
    tuning.candidates.length > 0 && [
      el("details", { id: "tuning-candidates" }, el("summary", {}, "Every candidate, in the order of trying"),
        attemptsTable("Candidate", "Flags or fault", tuning.candidates)),
      note("An estimate is fitted to a few runs, which also chose the winner, so it has no verdict. " +
        "A choice's is of its own effect, and a candidate's is against the baseline."),
    ]);
}
