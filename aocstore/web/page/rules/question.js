// The rules' part of the address, and the server's answer to it.

import { distinct, fields, whole } from "../address.js";
import { get, getConcept } from "../client/api.js";
import { loadPage } from "../pager.js";

export const PAGE = 20;
export const DEFAULTS = { support: "1%", confidence: 80 };
/** A number of objects, or a percentage of them. */
export const SUPPORT = "\\d{1,15}|100%|\\d{1,2}(\\.\\d{1,9})?%";
const LARGEST_PAGE = 1000;

/** Read the question. A `confidence`, in percent, asks for rules with exceptions; without them it is null. */
export function currentQuestion() {
  const support = fields().get("support");
  const confidence = whole("confidence");
  return {
    concept: whole("concept"),
    has: distinct("has"),
    support: new RegExp(`^(?:${SUPPORT})$`).test(support) ? support : DEFAULTS.support,
    confidence: confidence !== null && confidence < 100 ? confidence : null,
  };
}

/** The attributes that pick the objects in view, or null if their concept is gone. */
export async function attributesInView({ concept: id, has }) {
  if (id === null) return has;
  const intent = [];
  for (;;) {
    const concept = await getConcept(id, { offset: intent.length, limit: LARGEST_PAGE, neighbours: 0 });
    if (!concept) return null;
    // Only this concept's objects have an own attribute of it, so one is enough.
    if (concept.own_attributes.items.length) return concept.own_attributes.items.slice(0, 1);
    intent.push(...concept.intent.items);
    if (intent.length >= concept.intent.total) return intent;
  }
}

export function loadRules({ support, confidence }, below) {
  const query = { below, min_support: /^[0.%]+$/.test(support) ? 1 : support, ranked: true, quick: true, limit: PAGE };
  const [path, own] = confidence === null ? ["implications"] : ["rules", { min_confidence: `${confidence}%` }];
  return loadPage("page", PAGE, (offset) => get(path, { ...query, ...own, offset }));
}
