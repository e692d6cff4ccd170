// Naming a variant. Every name on the page comes from here, so that a faulty one is always marked.

import { changeAddress, chosenValues, followAddress } from "./address.js";
import { data } from "./data.js";
import { el, menu, offer } from "./dom.js";

/** A name of this many characters is no wider than the figures below it. */
const UNBROKEN_LABEL = 8;

export const everyVariant = data.variants.map((_, variant) => variant);

/** @param {number} variant */
function faultOf(variant) {
  const { faulty, wrong_answer } = data.variants[variant];
  return !faulty ? null : wrong_answer === null ? "failed" : "wrong";
}

/**
 * Its name as plain text, for a menu or a read-out.
 * @param {number} variant
 * @param {"label" | "name"} [form]
 */
export function variantText(variant, form = "label") {
  return (faultOf(variant) ? `(${faultOf(variant)}) ` : "") + data.variants[variant][form];
}

/**
 * In a narrow column, a long name may break between its words.
 * @param {number} variant
 */
export function variantName(variant) {
  const { name, label, wrong_answer, faulty, flag } = data.variants[variant];
  const words = (label.length > UNBROKEN_LABEL ? label.split(/(?<=[_+/])(?=..)/) : [label])
    .flatMap((word, at) => at ? [el("wbr"), word] : [word]);
  if (!faulty) return el("bdi", { class: "variant", title: name }, words);
  return el("bdi", { class: `variant ${faultOf(variant)}`, title: `${name}: ${wrong_answer ?? flag}` },
    words);
}

/**
 * A box that says so if either side of a difference is faulty.
 * @param {number[]} variants
 */
export function faultCaution(...variants) {
  const faults = variants.filter(faultOf).map((variant) => data.variants[variant].name +
    (faultOf(variant) === "wrong" ? " gives a wrong answer" : " failed in some runs"));
  return faults.length > 0 &&
    el("p", { class: "caution" }, `${faults.join(" and ")}, so no difference here is a gain or a loss.`);
}

/**
 * A menu whose choice the address keeps, under the name of its section. Call `refresh` to fill it.
 * @param {string} place The section's id.
 * @param {() => number[]} offered
 * @param {() => number} usual The variant that is shown until the reader chooses one.
 * @param {(variant: number) => void} draw
 */
export function variantMenu(place, offered, usual, draw) {
  const node = menu(`${place}-variant`, (variant) =>
    changeAddress({ [place]: [data.variants[variant].name], at: [place] }));
  const wanted = () =>
    offered().find((variant) => chosenValues(place).includes(data.variants[variant].name)) ?? usual();
  let shown = NaN;
  const refresh = () => {
    shown = wanted();
    draw(offer(node, offered().map((variant) => [variant, variantText(variant)]), shown));
  };
  followAddress(() => shown === wanted() || refresh());
  return { node, refresh };
}
