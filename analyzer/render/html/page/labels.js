// Room on a chart, so that no mark hides another and no label hides anything.

/**
 * @typedef {{x: number, y: number, radius: number}} Disc
 * @typedef {{left: number, right: number, top: number, bottom: number}} Box
 */

/** A mark's corners reach this far beyond its radius. */
const MARK_REACH = 1.3;

/** The middle of every mark stays this many pixels clear of those drawn over it. */
const CLEAR_PIXELS = 2.5;

const LABEL_HEIGHT = 14;
const LABEL_CHARACTER = 7;
const LABEL_STEP = 7;
const LABEL_RINGS = 30;

/** Where a label may stand from its mark, the best first. */
const LABEL_DIRECTIONS = [[1, 0], [-1, 0], [1, 1], [-1, 1], [1, -1], [-1, -1], [0, 1], [0, -1]];

/**
 * The discs in the order of drawing, the largest first. Each is moved sideways as little as leaves the
 * middles of those beneath it in view.
 * @template {Disc} T
 * @param {T[]} discs
 */
export function spreadDiscs(discs) {
  /** @type {T[]} */
  const placed = [];
  for (const disc of [...discs].sort((a, b) => b.radius - a.radius)) {
    const reach = MARK_REACH * disc.radius + CLEAR_PIXELS;
    let shift = 0;
    while (placed.some(({ x, y }) => Math.hypot(disc.x + shift - x, disc.y - y) < reach)) {
      shift = shift > 0 ? -shift : 1 - shift;
    }
    placed.push({ ...disc, x: disc.x + shift });
  }
  return placed;
}

/** @param {Disc} disc */
export function boxAround({ x, y, radius }) {
  return { left: x - radius, right: x + radius, top: y - radius, bottom: y + radius };
}

/**
 * The area that two boxes share.
 * @param {Box} a
 * @param {Box} b
 */
function sharedArea(a, b) {
  return Math.max(0, Math.min(a.right, b.right) - Math.max(a.left, b.left)) *
    Math.max(0, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));
}

/**
 * The free box within `bounds` that is nearest to one of `discs`, or else the one that hides least.
 * @param {string} text
 * @param {Disc[]} discs
 * @param {Box[]} taken
 * @param {Box} bounds
 */
export function placeLabel(text, discs, taken, bounds) {
  const width = text.length * LABEL_CHARACTER;
  let best = { box: boxAround(discs[0]), disc: discs[0], isNear: true, hidden: Infinity };
  for (let ring = 0; ring < LABEL_RINGS && best.hidden > 0; ring++) {
    for (const [across, down] of LABEL_DIRECTIONS) {
      for (const disc of discs) {
        const distance = disc.radius + 3 + ring * LABEL_STEP;
        const left = disc.x + across * distance + (across - 1) * width / 2;
        const top = disc.y + down * distance + (down - 1) * LABEL_HEIGHT / 2;
        const box = { left, right: left + width, top, bottom: top + LABEL_HEIGHT };
        const outside = Math.round(width * LABEL_HEIGHT - sharedArea(box, bounds));
        const hidden = taken.reduce((sum, other) => sum + sharedArea(box, other), 10 * outside);
        if (hidden < best.hidden) best = { box, disc, isNear: ring === 0, hidden };
      }
    }
  }
  return best;
}
