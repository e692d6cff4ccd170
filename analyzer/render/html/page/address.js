// What the reader has chosen lives in the address, after the #. So it survives a reload, can be sent
// on, and Back undoes it. A bare word there is a section.

/** @type {(() => void)[]} */
const addressFollowers = [];

/** The state of a step in the history that this page has shown. A new address has none. */
const SEEN = "seen";

/** The key that was changed last. */
let lastKey = "";

function addressChoices() {
  const text = location.hash.slice(1);
  return new URLSearchParams(text.includes("=") || !text ? text : `at=${text}`);
}

/** @param {string} key */
export function chosenValues(key) {
  return addressChoices().getAll(key);
}

/**
 * Call `apply` whenever the choices may have changed.
 * @param {() => void} apply
 */
export function followAddress(apply) {
  addressFollowers.push(apply);
}

/**
 * @param {Record<string, string[]>} changes
 * @param {boolean} [isTyping] Then a run of changes is one step for Back.
 */
export function changeAddress(changes, isTyping = false) {
  const choices = addressChoices();
  for (const [key, values] of Object.entries(changes)) {
    choices.delete(key);
    values.forEach((value) => choices.append(key, value));
  }
  const [key] = Object.keys(changes);
  history[isTyping && key === lastKey ? "replaceState" : "pushState"](SEEN, "", `#${choices}`);
  lastKey = key;
  addressFollowers.forEach((apply) => apply());
}

addEventListener("popstate", () => {
  lastKey = "";
  addressFollowers.forEach((apply) => apply());
});

/**
 * Call `arrive` now, and whenever the reader enters a new address. Back restores its own position.
 * @param {() => void} arrive
 */
export function followArrivals(arrive) {
  const greet = () => {
    history.replaceState(SEEN, "");
    arrive();
  };
  addEventListener("popstate", ({ state }) => state === SEEN || greet());
  greet();
}
