// The screen of one component.

import { fields, linkTo, linkWith } from "../address.js";
import { get } from "../client/api.js";
import { badge, count, element, joined } from "../dom.js";
import { unknownName, withPages } from "./answers.js";
import { loadMatches, matches } from "./finding.js";
import { countdown, duration } from "./leases.js";
import { listing, names, option, quiet, requirementText, rest, title } from "./parts.js";
import { bare, componentLink, link, nameText, PAGE, place, termChip } from "./places.js";
import { offerRegistration } from "./registering.js";
import { offerRemoval } from "./removing.js";

export async function loadProfile(name) {
  const role = fields().get("role") || [];
  const lists = ["requirements", "dependants", "substitutes"];
  const found = await withPages(lists, PAGE, (pages) => get("directory/profile", { name, role, ...pages })).catch(unknownName);
  if (found.refusal) return loadAbsent(name, found.refusal);
  const linked = element("div", { class: "columns" }, element("div", {}, requirements(found), substitutes(found)), dependants(found));
  return { title: found.name, content: () => [...title("Component", nameText(found.name)), actions(found), facts(found), linked] };
}

/** A name that means no component, or several, leads to those that are named like it. */
async function loadAbsent(name, refusal) {
  const search = { q: name, provides: [], tag: [], leased: false };
  const found = await loadMatches(search);
  const reason = refusal.status === 404 ? "No component has this name now. If one arrives, it appears here." : refusal.message;
  return { title: name, content: () => [...title("Component", nameText(name)), quiet(reason), ...matches(search, found)] };
}

function actions(found) {
  const button = (text, onclick) => element("button", { class: "option writes", "data-key": text, onclick }, text);
  return element(
    "p",
    { class: "chips actions" },
    option(place({ without: found.name }), "What breaks without it?"),
    option(linkTo({ object: found.name }), "Show in the order"),
    button("Edit", () => offerRegistration(found)),
    button("Remove", () => offerRemoval(found.name)),
  );
}

function facts({ name, record, source, data, left, ttl, inherited, versions }) {
  const text = (value) => value != null && nameText(value);
  const chips = (field, terms) => terms.length > 0 && element("p", { class: "chips" }, terms.map((term) => termChip(field, term)));
  const all = link(place({ "without-all": record.name }), "What breaks without any version?");
  const rows = {
    Version: text(record.version),
    "Other versions": versions.total > 0 && [...names(versions), " · ", all],
    Source: source === "manual" ? "registered by hand" : nameText(source),
    Ecosystem: record.ecosystem !== source && text(record.ecosystem),
    Architecture: record.architecture && [nameText(record.architecture), record.multi_arch && ` (Multi-Arch: ${record.multi_arch})`],
    Essential: record.essential && "Others may rely on it without saying so.",
    Lease: left !== null && [countdown(name, left), ` of ${duration(ttl)}`],
    Provides: chips("provides", record.provides),
    "By subtypes": chips("provides", inherited),
    Tags: chips("tag", record.tags),
    Data: data !== null && element("pre", { tabindex: 0, "data-key": "data" }, data),
  };
  const shown = Object.entries(rows).filter(([, value]) => value);
  return element("dl", {}, shown.flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]));
}

function requirements(found) {
  const supplied = ({ name, suppliers }) => {
    const more = suppliers.total > suppliers.items.length && link(place({ provides: name }), rest(suppliers));
    return suppliers.total ? ["met by ", ...joined(suppliers.items.map(componentLink), ", "), more] : [link(place({ provides: name }), "nothing meets it", { class: "quiet" })];
  };
  const row = (options) => {
    const isUnmet = options.every(({ suppliers }) => !suppliers.total);
    return options.map((one, at) =>
      element("p", { class: "line" }, at > 0 && element("small", {}, "or"), requirementText(one.text), " ", element("span", {}, supplied(one)), !at && isUnmet && badge("unmet", "bad end")),
    );
  };
  return listing({ label: "Requirements", field: "requirements-page", page: found.requirements, row, empty: "It requires nothing." });
}

function dependants(found) {
  const row = ({ name, requirements, breaks }) => [
    element("p", { class: "line" }, componentLink(name), " ", element("span", {}, joined(requirements.map(requirementText), ", ")), !breaks && badge("has another supplier", "end")),
  ];
  return listing({ label: "Dependants", field: "dependants-page", page: found.dependants, row, empty: "Nothing requires it." });
}

function substitutes(found) {
  const role = fields().get("role") || null;
  const roles = [...new Set([...found.record.provides.map(bare), ...found.inherited])].slice(0, PAGE);
  const choice = (one, text) => option(linkWith({ role: one, "substitutes-page": null }), text, one === role);
  const tools = (roles.length > 1 || role !== null) && element("p", { class: "chips" }, choice(null, "For all it provides"), roles.map((one) => choice(one, ["as ", nameText(one)])));
  const row = ({ name, extra, broken }) => [
    element("p", { class: "line" }, componentLink(name), !extra.length && badge("strict"), broken > 0 && badge(`${count(broken, "dependant")} would break`, "bad end")),
    extra.length > 0 && quiet("also requires ", joined(extra.map(requirementText), ", ")),
  ];
  return listing({ label: "Substitutes", field: "substitutes-page", page: found.substitutes, row, tools, empty: "Nothing else can stand in for it." });
}
