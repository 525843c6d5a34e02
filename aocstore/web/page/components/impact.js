// The screen of what would break without some components, and why.

import { fields, linkWith } from "../address.js";
import { get } from "../client/api.js";
import { count, element, number } from "../dom.js";
import { loadPage } from "../pager.js";
import { unknownName } from "./answers.js";
import { badge, essentialWarning, filterField, joined, listing, names, option, requirementText, title } from "./parts.js";
import { bare, componentLink, link, nameText, PAGE } from "./places.js";
import { loadAbsent } from "./profile.js";

const nameFilter = filterField("Does this one break?", "among", "page");

export async function loadImpact() {
  const [component, name] = ["without", "without-all"].map((field) => fields().getAll(field));
  const reach = ["direct", "later"].find((one) => one === fields().get("reach")) ?? "all";
  const query = { component, name, reach, q: fields().get("among")?.trim() ?? "", limit: PAGE };
  const gone = [...component, ...name];
  const found = await loadPage("page", PAGE, (offset) => get("directory/breaks", { ...query, offset })).catch(unknownName);
  if (found.refusal) return loadAbsent(gone[0], found.refusal);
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
    title: `Without ${gone.join(", ")}`,
    content: () => [
      ...title("Impact", "Without ", joined(gone.map(nameText), ", "), `, ${count(found.broken, "component")} would break`),
      element("p", {}, "Taken away: ", names(found.removed)),
      essentialWarning(found),
      found.broken > 0 && listing({ label: "Would break", field: "page", page: found, row: explained, tools: tools(), empty }),
    ],
  };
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
