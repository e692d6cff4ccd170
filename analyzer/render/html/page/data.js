// The numbers, as analyzer/render/html/*.c writes them, and the reader's choice of baseline.
// The page draws these and derives none of its own. Lists are by variant unless they say otherwise.

import { chosenValues, followAddress } from "./address.js";

/**
 * @typedef {number} Name An index into `names`.
 * @typedef {number | null} Value null is NA.
 * @typedef {"seconds" | "percent" | "ratio" | "share" | "count" | "text"} Unit
 * @typedef {[delta: number, pct: Value, low: Value, high: Value, verdict: string] | null} Change
 *   Its interval is the one behind the verdict.
 *
 * @typedef {object} Variant
 * @property {string} name
 * @property {string} label Short, and unlike the others.
 * @property {string} shape
 * @property {string | null} build
 * @property {string | null} wrong_answer
 * @property {boolean} faulty Its answer is wrong, or it failed in some run.
 * @property {string | null} flag Says that, or that it is erratic.
 * @property {string | null} problem Given only where the variants solve several.
 * @property {string | null} date
 * @property {[number: number, seconds: number, disturbed: boolean, metric: Value][]} runs
 * @property {number} place 0 if it is not ranked.
 * @property {Value} wall_s NA for an imported table.
 * @property {Value} time_sum_s
 * @property {Value} metric
 * @property {number} hidden_pct
 * @property {Record<string, Value> | null} roofs As in the JSON report.
 *
 * @typedef {{key: string, title: string | null, unit: Unit}} Column
 * @typedef {[values: Value[], symbols: [Name, number][], more_symbols: number, mark?: string] | null} Cell
 *   The mark stands before a GFLOP/s that is not exact.
 * @typedef {{name: Name, module: Name, file: Name | null, line: number, cells: Cell[]}} Row
 *
 * @typedef {object} ViewRow
 * @property {Name} name
 * @property {Name | null} detail
 * @property {number} depth
 * @property {number} [line] Of a loop, in its source file.
 * @property {(Value[] | null)[]} cells Then by column. A text is a Name.
 * @property {Unit} [unit] In a view of facts.
 * @property {boolean} [marked] The variants differ here.
 *
 * @typedef {object} View
 * @property {string} title
 * @property {string} row_title
 * @property {Column[]} columns
 * @property {ViewRow[]} rows
 * @property {number} hidden
 * @property {string[]} notes
 *
 * @typedef {{name: Name, module: Name, delta_s: number, change: Change}} Part
 *
 * @typedef {object} Standing A variant against a baseline.
 * @property {number} against The baseline, or its counterpart in this variant's problem.
 * @property {Change} wall
 * @property {Change} metric
 * @property {Change[]} functions By row.
 * @property {{parts: Part[], rest_s: number, idle_s: Value, whole_s: number}} difference
 * @property {number[]} tree_deltas_s By row of the call tree.
 *
 * @typedef {object} Finding
 * @property {string} text
 * @property {number} stake_s
 * @property {boolean} minor
 * @property {[words: string, name: Name, module: Name][]} links Words of the text, and their rows.
 *
 * @typedef {object} Baseline
 * @property {number} variant
 * @property {string[]} explanations
 * @property {Finding[]} findings
 * @property {(Standing | null)[]} standings
 * @property {View} scaling
 *
 * @typedef {{name: string, detail: string, outcome: string, pct: Value, runs?: number}} Attempt
 * @typedef {object} Tuning The result of `crossprof tune`.
 * @property {string} answer
 * @property {[label: string, text: string][]} settings
 * @property {string[]} notes
 * @property {Attempt[]} tweaks
 * @property {Attempt[]} candidates
 *
 * @typedef {object} Tables
 * @property {Tuning | null} tuning
 * @property {string} version
 * @property {Variant[]} variants
 * @property {{name: string, reason: string}[]} failed
 * @property {number[]} ranking
 * @property {boolean} ranked_by_metric
 * @property {Value} matched_own_pct
 * @property {Column[]} columns
 * @property {Row[]} functions
 * @property {number} hidden
 * @property {boolean} trimmed Rows were hidden to keep the file small.
 * @property {Record<string, View>} views
 * @property {[text: string, relevance: number][]} warnings As in compare/notes.h.
 * @property {boolean} more_is_better Of the metric.
 * @property {Timeline} timeline
 * @property {string[]} notes On the function table.
 * @property {Baseline[]} baselines The first is the one that was asked for.
 * @property {[whole: string, brief?: string, tiny?: string][]} names
 *
 * @typedef {{name: Name, module: Name | null, cells: (number[] | null)[]}} Series
 *   Its cells are by step, in ten-thousandths of one.
 * @typedef {{labels: string[], step_s: number, cells: string}} RankMap
 * @typedef {object} TimeAxis
 * @property {number} step_s
 * @property {number} from_s
 * @property {number} end_s
 * @property {RankMap | null} ranks
 * @property {{end_s: number, busy: string}[]} runs `busy` has a 1 for each common step with CPU time.
 * @typedef {object} Timeline
 * @property {number} step_s The common step, by which --from and --to cut.
 * @property {(TimeAxis | null)[]} variants
 * @property {Series[]} categories
 * @property {Series[]} functions
 * @property {string[]} notes
 *
 * @typedef {object} CodeLoop
 * @property {number} variant
 * @property {string | null} name null for the code outside the innermost loops.
 * @property {number} time_s
 * @property {string | null} vectorised
 * @property {string | null} remedy
 * @property {{text: string, file: string, line: number}[]} remarks
 * @property {[address: number, line: number, pct: Value, text: string][]} instructions
 *
 * @typedef {{file: string, line: number, text: string | null, time_s: number[]}} CodeLine
 * @typedef {{lines: CodeLine[], loops: CodeLoop[]}} Code
 *
 * @typedef {{across: string[], down: string[], binned: boolean}} HeatGrid
 * @typedef {{grid: number, min_s: number, max_s: number, bins: string}} HeatMap
 * @typedef {object} Heat
 * @property {HeatGrid[]} grids
 * @property {(HeatMap | null)[]} maps Of useful time, then by row; null without time.
 */

/** @param {string} id */
function readData(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "");
}

/** @type {Tables} */
export const data = readData("tables-data");

/** @type {Record<number, Code | undefined>} By row of the function table. */
export const codes = readData("code-data");

/** @type {Heat[]} */
export const heats = readData("heats-data");

/**
 * @typedef {{ranks: number, ranks_per_bin: number, side: number, cells: number[]}} Matrix
 *   A cell in use is three numbers: its place, by sender and then by receiver; its bytes; its messages.
 */

/** @type {(Matrix | null)[]} By variant. */
export const matrices = readData("matrices-data");

export const comparing = data.variants.length > 1;

/**
 * @param {View} view
 * @param {ViewRow} row
 * @param {number} variant
 * @param {string} key Of a column.
 * @returns {Value}
 */
export function viewValue(view, row, variant, key) {
  return row.cells[variant]?.[view.columns.findIndex((column) => column.key === key)] ?? null;
}

function addressedBaseline() {
  const [name] = chosenValues("baseline");
  return data.baselines.find(({ variant }) => data.variants[variant].name === name) ?? data.baselines[0];
}

export let baseline = addressedBaseline();

/** @type {(() => void)[]} */
const followers = [];

/**
 * Call `draw` now, and whenever the baseline changes.
 * @param {() => void} draw
 */
export function followBaseline(draw) {
  followers.push(draw);
  draw();
}

followAddress(() => {
  if (baseline === addressedBaseline()) return;
  baseline = addressedBaseline();
  followers.forEach((draw) => draw());
});

/** The variants that are not the baseline: the best first, and the faulty last. */
export function challengers() {
  return data.ranking.filter((variant) => baseline.standings[variant] !== null)
    .sort((a, b) => Number(data.variants[a].faulty) - Number(data.variants[b].faulty));
}
