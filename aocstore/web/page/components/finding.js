// The screen that finds components by name, service and tag.

import { fields } from "../address.js";
import { get } from "../client/api.js";
import { badge, count, element, joined, number } from "../dom.js";
import { loadPage } from "../pager.js";
import { ask, withPages } from "./answers.js";
import { countdown } from "./leases.js";
import { filterField, listing, names, rest, title } from "./parts.js";
import { componentLink, link, nameText, PAGE, place, searchInView, termChip, termOf, toSearch } from "./places.js";

const CHOICES = 10;
const termFilter = filterField("Filter services and tags", "term", "service-page", "tag-page");

const adding = (search, field, term) => toSearch({ ...search, [field]: [...search[field], term] });
const dropping = (search, field, term) => toSearch({ ...search, [field]: search[field].filter((one) => one !== term) });

export const loadMatches = (search) => loadPage("page", PAGE, (offset) => get("directory/search", { ...search, offset, limit: PAGE }));

export async function loadFinding() {
  const search = searchInView();
  const term = fields().get("term")?.trim() ?? "";
  const [found, facets] = await Promise.all([
    loadMatches(search),
    withPages(["service", "tag"], CHOICES, (pages) => ask("facets", { ...search, term, ...pages })),
  ]);
  const words = [search.q, ...search.provides, ...search.tag].filter(Boolean).join(", ");
  return {
    title: words ? `Components: ${words}` : "Components",
    content: () => [...title("Directory", count(found.total, "component")), chosen(search), ...matches(search, found)],
    side: () => narrowing(search, facets, found.total),
  };
}

/** The terms of the search, each a link that drops it. */
function chosen(search) {
  const drop = (href, text, kind, name) =>
    link(href, [nameText(text), " ×"], { class: `term ${kind}`, "aria-label": `Drop ${name}` });
  const providers = search.provides.length === 1 && place({ "without-all": search.provides });
  return element(
    "p",
    { class: "chips" },
    search.q !== "" && drop(toSearch({ ...search, q: "" }), `“${search.q}”`, "tag", `the name ${search.q}`),
    search.provides.map((term) => drop(dropping(search, "provides", term), term, "provides", `the service ${term}`)),
    search.tag.map((term) => drop(dropping(search, "tag", term), term, "tag", `the tag ${term}`)),
    search.leased && drop(toSearch({ ...search, leased: false }), "with a lease", "tag", "with a lease"),
    providers && link(providers, ["What breaks without ", nameText(search.provides[0]), "?"], { class: "option" }),
    element("button", { class: "option shortcut", "data-key": "narrow", onclick: () => termFilter(fields().get("term")).focus() }, "Narrow"),
  );
}

export function matches(search, found) {
  const others = found.terms.items.map(termOf).filter(([field, term]) => !search[field].includes(term));
  const chips = others.map(([field, term]) => termChip(field, term, adding({ ...search, q: "" }, field, term)));
  const more = found.terms.total > found.terms.items.length && link(toSearch({ ...search, q: "", term: search.q }), rest(found.terms));
  const isEverything = toSearch(search) === place();
  return [
    chips.length > 0 && element("section", { "aria-label": "Services and tags" }, element("h3", {}, "Services and tags named like that"), element("p", { class: "chips" }, chips, more)),
    listing({ label: "Matches", field: "page", page: found, row: card, empty: isEverything ? "No component is registered. Each appears here as it arrives." : "No component matches." }),
    !found.total && nearMisses(search, found),
  ];
}

function card({ name, version, source, provides, tags, left }) {
  const terms = (field, page) => [...page.items.map((term) => termChip(field, term)), rest(page)];
  return [
    element("p", { class: "line" }, componentLink(name), version && !name.includes(`@${version}`) && element("small", {}, nameText(version)), left !== null && countdown(name, left), badge(nameText(source), "end")),
    provides.total + tags.total > 0 && element("p", { class: "chips" }, terms("provides", provides), terms("tag", tags)),
  ];
}

function nearMisses(search, { nearest, alike }) {
  const rows = Object.entries(nearest).map(([attribute, page]) => {
    const [field, term] = termOf(attribute);
    const words = [`Without the ${field === "tag" ? "tag" : "service"} `, nameText(term), `, ${count(page.total, "component")}`];
    return [link(dropping(search, field, term), words), ": ", ...names(page)];
  });
  if (search.q && search.provides.length + search.tag.length) rows.push([link(toSearch({ ...search, q: "" }), "With any name")]);
  if (alike.length) rows.push(["Spelt alike: ", ...joined(alike.map((name) => link(place({ q: name }), nameText(name))), ", ")]);
  const list = element("ul", { class: "entries" }, rows.map((row) => element("li", {}, row)));
  return rows.length > 0 && element("section", { "aria-label": "Near misses" }, element("h3", {}, "Near misses"), list);
}

function narrowing(search, facets, total) {
  const list = (label, kind, field) => {
    const row = ({ term, matches }) => {
      const choice = link(adding(search, field, term), [nameText(term), element("small", {}, number(matches))], { class: "choice" });
      choice.style.setProperty("--share", `${(100 * matches) / total}%`);
      return [choice];
    };
    return listing({ label, field: `${kind}-page`, page: facets[kind], row, size: CHOICES, empty: "None would narrow the matches." });
  };
  return [element("h2", {}, "Narrow"), termFilter(fields().get("term")), list("Services", "service", "provides"), list("Tags", "tag", "tag")];
}
