// A function's source with each variant's time, and its hot loops as instructions.

import { codes, comparing } from "./data.js";
import { el, note } from "./dom.js";
import { formatValue } from "./format.js";
import { columnHead, largest, numberCell, plainTable, scroller } from "./grid.js";
import { everyVariant, variantName, variantText } from "./variants.js";

/** @import { CodeLine, CodeLoop } from "./data.js" */

/** @param {CodeLine[]} lines */
function sourceTable(lines) {
  const longest = largest(lines, (line) => Math.max(...line.time_s));
  const rows = lines.flatMap(({ file, line, text, time_s: times }, index) => {
    const previous = lines[index - 1];
    const cells = times.map((seconds, variant) => {
      const cell = numberCell(seconds ? seconds.toFixed(3) : "", seconds / longest);
      if (seconds) cell.dataset.label = comparing ? variantText(variant) : "seconds";
      return cell;
    });
    const row = el("tr", { "data-line": line }, cells,
      el("td", { class: "quiet" }, line ? `${line}` : ""), el("td", { class: "code" }, text));
    if (previous?.file === file && line <= previous.line + 1) return [row];
    return [el("tr", {}, el("td", { colspan: times.length + 1 }),
      el("td", { class: "code quiet" }, previous?.file === file ? "…" : file)), row];
  });
  const heads = [...everyVariant.map((variant) => columnHead(variantName(variant))),
    columnHead("Line"), columnHead("Source", "text")];
  return scroller("Source", plainTable(heads, rows, "listing source"));
}

/**
 * @param {CodeLoop} loop
 * @param {boolean} open
 */
function loopListing({ name, time_s: seconds, vectorised, remedy, remarks, instructions }, open) {
  const most = largest(instructions, ([, , pct]) => pct);
  const rows = instructions.map(([address, line, pct, text]) => el("tr", {},
    numberCell(pct ? `${pct.toFixed(1)}%` : "", (pct ?? 0) / most),
    el("td", { class: "quiet" }, line ? `${line}` : ""),
    el("td", { class: "quiet address" }, address.toString(16)), el("td", { class: "code" }, text)));
  const heads = [columnHead("Share"), columnHead("Line"), columnHead("Address", "address"),
    columnHead("Instruction", "text")];
  return el("details", { open },
    el("summary", {}, `${name ?? "Outside the innermost loops"}, ${formatValue(seconds, "seconds")} s`,
      vectorised !== null && `. Vectorised? ${vectorised}`),
    remedy !== null && note(remedy),
    el("ul", { class: "remarks" }, remarks.map(({ text, file, line }) =>
      el("li", {}, `${file.split("/").pop()}:${line}: ${text}`))),
    rows.length > 0 && scroller("Instructions", plainTable(heads, rows, "listing")));
}

/** @param {number} row */
export function codeOf(row) {
  const code = codes[row];
  if (!code) return null;
  const columns = everyVariant.map((variant) => code.loops.filter((loop) => loop.variant === variant))
    .filter((loops) => loops.length)
    .map((loops) => el("div", {}, comparing && el("h5", {}, variantName(loops[0].variant)),
      loops.map((loop, index) => loopListing(loop, index === 0))));
  return el("div", { class: "annotation" },
    code.lines.length > 0 && [el("h4", {}, "Source, with seconds"), sourceTable(code.lines)],
    columns.length > 0 && [el("h4", {}, "Instructions"), el("div", { class: "side-by-side" }, columns),
      note("Shares are of the function. A sample often lands just after the slow instruction.")]);
}
