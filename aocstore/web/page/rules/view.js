// The rules that hold among the objects in view: all, those with some attributes, or those of a concept.

import { go, linkTo, linkWith } from "../address.js";
import { byId, count, element, number, refill, whenEntered } from "../dom.js";
import { attributeLabel } from "../hooks.js";
import { pager } from "../pager.js";
import { attribute, ruleList } from "./list.js";
import { attributesInView, currentQuestion, DEFAULTS, loadRules, PAGE, SUPPORT } from "./question.js";

const SHOWN_ATTRIBUTES = 30;
/** The link to another question, which starts at its first page. */
const asking = (changes) => linkWith({ ...changes, page: null });
let shownPage = null;

async function load() {
  const question = currentQuestion();
  const below = await attributesInView(question);
  const gone = { problem: `Concept #${question.concept} is no longer in the store.` };
  const answer = below ? await loadRules(question, below).catch(explain) : gone;
  return () => {
    const content = [introduction(question, below ?? [], answer), controls(question), ...results(question, below, answer)];
    refill(byId("rules"), element("div", {}, ...content));
    if (shownPage !== location.hash) byId("rules").scrollTop = 0;
    shownPage = location.hash;
    return below?.length ? `Rules with ${below.slice(0, 3).map(attributeLabel).join(", ")}` : "Rules";
  };
}

/** An unknown attribute or too large a store is told in place of the rules, so that the controls stay at hand. */
function explain(error) {
  if (![404, 422].includes(error.status)) throw error;
  return { problem: `No rules can be shown: ${error.message}.` };
}

function introduction({ concept, has }, below, { objects }) {
  const chosen = below.slice(0, SHOWN_ATTRIBUTES).map((name) => {
    const href = asking({ concept: null, has: below.filter((other) => other !== name) });
    return attribute(name, element("a", { href, "aria-label": `Stop narrowing by ${attributeLabel(name)}` }, "×"));
  });
  const among = objects === undefined ? "" : ` among ${below.length || objects === 1 ? "" : "all "}${count(objects, "object")}`;
  const isNarrowed = concept !== null || has.length > 0;
  return element(
    "section",
    { "aria-label": "Objects in view" },
    element("h2", { class: "title" }, `Rules${among}`),
    element(
      "p",
      { class: "sides" },
      chosen.length > 0 && element("span", { class: "quiet" }, "with"),
      chosen,
      below.length > chosen.length && `and ${number(below.length - chosen.length)} more`,
      element("a", { class: "link", href: linkTo({ concept, has }) }, isNarrowed ? "Show them in the order" : "Narrow them in the order"),
      isNarrowed && element("a", { class: "link", href: asking({ concept: null, has: null }) }, "Take all objects"),
    ),
  );
}

function controls({ support, confidence }) {
  const kind = (text, value, isCurrent) =>
    element("a", { href: asking({ confidence: value }), "aria-current": isCurrent && "true", "data-key": text }, text);
  const threshold = (text, name, value, pattern, title, unit) => {
    const apply = (field) => {
      if (field.value === field.defaultValue || !field.reportValidity()) return;
      field.defaultValue = field.value;
      go(asking({ [name]: field.value }));
    };
    const input = element("input", { value, pattern, title, required: "", autocomplete: "off", "data-key": name, ...whenEntered(apply) });
    return element("label", {}, text, input, unit);
  };
  return element(
    "div",
    { class: "controls" },
    element(
      "nav",
      { "aria-label": "Kinds of rules" },
      kind("Always true", null, confidence === null),
      kind("With exceptions", confidence ?? DEFAULTS.confidence, confidence !== null),
    ),
    threshold("Least support", "support", support, SUPPORT, "A number of objects such as 20, or a share such as 5%"),
    confidence !== null && threshold("Least confidence", "confidence", confidence, "\\d{1,2}", "A percentage from 0 to 99", "%"),
  );
}

function results({ support, confidence }, below, answer) {
  if (answer.problem) return [element("p", { class: "note", role: "status" }, answer.problem)];
  const { objects, min_support, raised, basis, total } = answer;
  const least = `at least ${count(min_support, "object")}`;
  const command = element("code", {}, confidence === null ? "aocstore implications --basis" : "aocstore rules");
  const note = [`A support of ${support} allows too many combinations to try at once, so these rules have ${least}. `, "For rarer ones, narrow the objects or run ", command, "."];
  const lower = min_support > 1 && !raised && element("a", { class: "link", href: asking({ support: Math.ceil(min_support / 5) }) }, "Look for rarer rules");
  const found = total < basis ? `The ${count(total, "most telling rule")} of ${number(basis)}` : count(total, "rule");
  const nothing = objects ? `No rule holds for ${least}.` : "No object has all of these attributes.";
  return [
    raised && element("p", { class: "note" }, note),
    element(
      "div",
      { class: "bar" },
      element("p", { class: "quiet", role: "status" }, total ? `${found}, each true of ${least}.` : nothing, " ", lower),
      pager("Rules", "page", total, PAGE),
    ),
    total > 0 && ruleList(answer, below),
  ];
}

export default { name: "rules", label: "Rules", suits: (store) => store.objects > 0, load };
