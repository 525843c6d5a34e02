// The screen of what would break without some components, and why.

import { fields, go, linkWith } from "../address.js";
import { get } from "../client/api.js";
import { badge, count, element, joined, number, sentence } from "../dom.js";
import { loadPage } from "../pager.js";
import { unknownName } from "./answers.js";
import { essentialWarning, filterField, listing, names, option, requirementText, title } from "./parts.js";
import { bare, componentLink, link, nameText, PAGE, place } from "./places.js";

const nameFilter = filterField("Does this one break?", "among", "page");

export async function loadImpact() {
  const [component, name] = ["without", "without-all"].map((field) => fields().getAll(field));
  const reach = ["direct", "later"].find((one) => one === fields().get("reach")) ?? "all";
  const query = { component, name, reach, q: fields().get("among")?.trim() ?? "", limit: PAGE };
  const gone = [...component, ...name];
  const found = await loadPage("page", PAGE, (offset) => get("directory/breaks", { ...query, offset })).catch(unknownName);
  const words = `Without ${gone.join(", ")}`;
  const head = (...outcome) => [title("Impact", "Without ", joined(gone.map(nameText), ", "), outcome), choices({ without: component, "without-all": name })];
  if (found.refusal) return { title: words, content: () => [head(), element("p", { class: "error" }, sentence(found.refusal.message))] };
  const choice = (one, text, total) => option(linkWith({ reach: one !== "all" && one, page: null }), `${number(total)} ${text}`, one === reach);
  const tools = () =>
    element(
      "p",
      { class: "chips" },
      choice("all", "in all", found.broken),
      choice("direct", "directly", found.direct),
      choice("later", "in turn", found.broken - found.direct),
      nameFilter(fields().get("among")),
    );
  const empty = query.q ? "None of that name would break." : "None would break.";
  return {
    title: words,
    content: () => [
      head(`, ${count(found.broken, "component")} would break`),
      element("p", {}, "Taken away: ", names(found.removed)),
      essentialWarning(found),
      found.broken > 0 && listing({ label: "Would break", field: "page", page: found, row: explained, tools: tools(), empty }),
    ],
  };
}

/** The names that are taken away, each a link that puts it back, and a field for one more. */
function choices(chosen) {
  const chips = Object.entries(chosen).flatMap(([field, all]) =>
    all.map((name) => {
      const href = place({ ...chosen, [field]: all.filter((other) => other !== name) });
      return link(href, [nameText(name), " ×"], { class: "term tag", "aria-label": `Put back ${name}` });
    }),
  );
  const label = "Also without a component or service";
  const input = element("input", { "aria-label": label, placeholder: label, "data-key": label, size: 32, autocomplete: "off", spellcheck: "false" });
  const onsubmit = (event) => {
    event.preventDefault();
    const name = input.value.trim();
    input.value = "";
    if (name) go(place({ ...chosen, "without-all": [...new Set([...chosen["without-all"], name])] }));
  };
  return element("div", { class: "chips" }, chips, element("form", { class: "another", onsubmit }, input, element("button", { class: "option" }, "Add")));
}

function explained({ name, depth, steps }) {
  const step = ({ component, requirement, supplier }) => {
    const isPlain = typeof requirement === "string" && bare(requirement) === supplier;
    const wanted = isPlain ? [componentLink(supplier), element("code", {}, requirement.slice(supplier.length))] : [requirementText(requirement), ", last supplied by ", componentLink(supplier)];
    return element("li", {}, nameText(component), " requires ", wanted);
  };
  const onward = linkWith({ among: steps.at(-1).supplier, reach: null, page: null });
  return [
    element("p", { class: "line" }, componentLink(name), badge(depth === 1 ? "directly" : `in ${number(depth)} steps`, "end")),
    element("ol", { class: "chain" }, steps.map(step), depth > steps.length && element("li", {}, link(onward, `and ${count(depth - steps.length, "more step")}`))),
  ];
}
