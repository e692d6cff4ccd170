// Puts the page together. A section with nothing to show is left out.

import { changeAddress, chosenValues } from "./address.js";
import { answerSection } from "./answer.js";
import { baseline, comparing, data, followBaseline } from "./data.js";
import { differenceSection } from "./difference.js";
import { el, labelled, menu, note, offer } from "./dom.js";
import { flameSection } from "./flame.js";
import { counted } from "./format.js";
import { fitFunctions, functionsSection } from "./functions.js";
import { heatSection } from "./heat.js";
import { prepareForPrinting } from "./paper.js";
import { workSection } from "./roofline.js";
import { scalingSection } from "./scaling.js";
import { timelineSection } from "./timeline.js";
import { tuningSection } from "./tuning.js";
import { factsSection, loopsSection, mpiSection, waitsSection } from "./views.js";

const TITLE_COLUMNS = 70;

function pageTitle() {
  const names = data.variants.map(({ name, label }) => comparing ? label : name);
  const listed = names.join(names.length === 2 ? " and " : ", ");
  return comparing && listed.length > TITLE_COLUMNS ? counted(names.length, "variant") : listed;
}

function baselineMenu() {
  const choice = menu("baseline", (variant) => changeAddress({ baseline: [data.variants[variant].name] }));
  const variants = data.baselines.map(({ variant }) => variant).sort((a, b) => a - b);
  followBaseline(() =>
    offer(choice, variants.map((variant) => [variant, data.variants[variant].label]), baseline.variant));
  return labelled("Baseline", choice);
}

/** @param {HTMLElement} target */
function sectionLink(target) {
  const link = el("a", { href: `#${target.id}` }, target.ariaLabel);
  link.addEventListener("click", (event) => {
    event.preventDefault();
    changeAddress({ at: [target.id] });
    target.scrollIntoView();
  });
  return link;
}

function showPage() {
  const sections = [
    tuningSection(),
    answerSection(), differenceSection(), functionsSection(), loopsSection(), workSection(),
    timelineSection(), waitsSection(), heatSection(), flameSection(), scalingSection(), mpiSection(),
    factsSection("efficiency", "Efficiency"),
    factsSection("summary", "Summary"),
  ].filter((node) => node instanceof HTMLElement);
  const date = data.variants.map((variant) => variant.date ?? "").sort().pop();
  document.title = `${pageTitle()} – crossprof`;
  document.body.append(
    el("header", {}, el("h1", {}, pageTitle()),
      el("p", {}, `crossprof ${data.version}`, date ? `, recorded ${date.slice(0, 10)}` : null)),
    el("nav", { "aria-label": "Sections" },
      el("div", {}, sections.map(sectionLink)),
      comparing && baselineMenu()),
    el("main", {}, sections, data.baselines.length < data.variants.length &&
      note(`To keep this file small, ${data.baselines.length} of the ${data.variants.length} ` +
        "variants can be the baseline. Name another with --baseline.")));
  fitFunctions();
  sections.find(({ id }) => chosenValues("at").includes(id))?.scrollIntoView();
  prepareForPrinting();
}

showPage();
