// Puts the page together. A section with nothing to show is left out.

import { changeAddress, followArrivals } from "./address.js";
import { answerSection } from "./answer.js";
import { baseline, comparing, data, followBaseline } from "./data.js";
import { differenceSection } from "./difference.js";
import { el, labelled, menu, note, offer } from "./dom.js";
import { flameSection } from "./flame.js";
import { counted } from "./format.js";
import { fitFunctions, functionsSection } from "./functions.js";
import { heatSection } from "./heat.js";
import { messagesSection } from "./messages.js";
import { prepareForPrinting } from "./paper.js";
import { goToAddressedPlace, sectionLink } from "./places.js";
import { workSection } from "./roofline.js";
import { scalingSection } from "./scaling.js";
import { timelineSection } from "./timeline.js";
import { tuningSection } from "./tuning.js";
import { everyVariant, variantText } from "./variants.js";
import { factsSection, loopsSection, mpiSection, waitsSection } from "./views.js";

const TITLE_COLUMNS = 70;

function pageTitle() {
  const names = everyVariant.map((variant) => variantText(variant, comparing ? "label" : "name"));
  const listed = names.join(names.length === 2 ? " and " : ", ");
  return comparing && listed.length > TITLE_COLUMNS ? counted(names.length, "variant") : listed;
}

function baselineMenu() {
  const choice = menu("baseline", (variant) => changeAddress({ baseline: [data.variants[variant].name] }));
  const variants = data.baselines.map(({ variant }) => variant).sort((a, b) => a - b);
  followBaseline(() =>
    offer(choice, variants.map((variant) => [variant, variantText(variant)]), baseline.variant));
  return labelled("Baseline", choice);
}

function baselinesNote() {
  const offered = data.baselines.map(({ variant }) => variant);
  return data.variants.some(({ faulty }, variant) => !faulty && !offered.includes(variant)) &&
    note(`To keep this file small, ${offered.length} of the ${data.variants.length} ` +
      "variants can be the baseline. Name another with --baseline.");
}

function showPage() {
  const sections = [
    tuningSection(),
    answerSection(), differenceSection(), functionsSection(), loopsSection(), workSection(),
    timelineSection(), waitsSection(), heatSection(), flameSection(), scalingSection(), mpiSection(),
    messagesSection(),
    factsSection("efficiency", "Efficiency"),
    factsSection("summary", "Summary"),
  ].filter((node) => node instanceof HTMLElement);
  const date = data.variants.map((variant) => variant.date ?? "").sort().pop();
  document.title = `${pageTitle()} – crossprof`;
  const nav = el("nav", { "aria-label": "Sections" },
    el("div", {}, sections.map(sectionLink)), comparing && baselineMenu());
  document.body.append(
    el("header", {}, el("h1", {}, pageTitle()),
      el("p", {}, `crossprof ${data.version}`, date ? `, recorded ${date.slice(0, 10)}` : null)),
    nav, el("main", {}, sections, baselinesNote()));
  const measureNav = () => document.documentElement.style.setProperty("--nav", `${nav.offsetHeight}px`);
  addEventListener("resize", measureNav);
  measureNav();
  fitFunctions();
  followArrivals(goToAddressedPlace);
  prepareForPrinting();
}

showPage();
