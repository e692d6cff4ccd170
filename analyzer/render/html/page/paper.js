// Paper does not scroll, and small type cannot be read. So for as long as printing takes, a wide table
// becomes several, each with its names and some of its columns.

/** What print.css leaves of a sheet of A4, in CSS pixels. */
const PAPER_WIDTH = 700;

/**
 * The least that it can take on paper.
 * @param {HTMLTableElement} table
 */
function paperWidth(table) {
  table.classList.add("narrowest");
  const width = table.offsetWidth;
  table.classList.remove("narrowest");
  return width;
}

/**
 * The cells of `table`, each with the columns that it spans. The first column is 0.
 * @param {HTMLTableElement} table
 */
function placedCells(table) {
  return [...table.rows].flatMap((row, index) => {
    let end = index === 1 && table.rows[0].cells[0].rowSpan > 1 ? 1 : 0;
    return [...row.cells].map((cell) => {
      cell.dataset.span ??= `${cell.colSpan}`;
      const first = end;
      end += Number(cell.dataset.span);
      return { cell, first, end };
    });
  });
}

/**
 * Show the first column, and those from `from` to before `to`.
 * @param {HTMLTableElement} table
 * @param {number} from
 * @param {number} to
 */
function keepColumns(table, from, to) {
  for (const { cell, first, end } of placedCells(table)) {
    const span = Number(first === 0) + Math.max(0, Math.min(end, to) - Math.max(first, from));
    cell.hidden = span === 0;
    cell.colSpan = Math.max(span, 1);
  }
}

/** @param {HTMLTableElement} table */
function splitTable(table) {
  const count = placedCells(table).reduce((most, { end }) => Math.max(most, end), 0);
  const starts = placedCells(table).filter(({ cell }) => cell.classList.contains("first"));
  for (let part = table, from = 1; ;) {
    let to = count;
    for (keepColumns(part, from, to); to > from + 1 && paperWidth(part) > PAPER_WIDTH;) {
      keepColumns(part, from, --to);
    }
    if (to >= count) return;
    // A group of columns stays together if it can.
    const [begin, limit] = [from, to];
    from = starts.reduce((best, { first }) =>
      first > begin && first <= limit ? Math.max(best, first) : best, 0) || limit;
    keepColumns(part, begin, from);
    part = /** @type {HTMLTableElement} */ (table.cloneNode(true));
    part.querySelectorAll(".opened").forEach((row) => row.remove());
    part.classList.add("continued");
    table.parentElement?.append(part);
  }
}

function leavePaper() {
  document.querySelectorAll(".unfolded").forEach((part) => {
    part.removeAttribute("open");
    part.classList.remove("unfolded");
  });
  document.querySelectorAll(".continued").forEach((copy) => copy.remove());
  document.querySelectorAll("table").forEach((table) => keepColumns(table, 1, Infinity));
}

function fitPaper() {
  leavePaper();
  document.querySelectorAll(":is(#answer details:has(.sentences), .details details):not([open])")
    .forEach((part) => {
      part.setAttribute("open", "");
      part.classList.add("unfolded");
    });
  document.querySelectorAll("table").forEach((table) => table.matches(".listing") || splitTable(table));
}

export function prepareForPrinting() {
  addEventListener("beforeprint", fitPaper);
  addEventListener("afterprint", leavePaper);
}
