// The places of this view, and links to them.

import { distinct, fields, linkTo } from "../address.js";
import { element } from "../dom.js";

export const PAGE = 25;

export const place = (values = {}) => linkTo({ view: "components", ...values });
export const isInView = () => fields().get("view") === "components";

/** The search that the address names, as the routes take it. */
export function searchInView() {
  const all = fields();
  return { q: all.get("q")?.trim() ?? "", provides: distinct("provides"), tag: distinct("tag"), leased: all.has("leased") };
}

export const toSearch = (search) => place({ ...search, leased: search.leased && "1" });

/** A link that keeps the focus when its panel is filled anew. */
export const link = (href, content, attributes = {}) => element("a", { href, "data-key": href, ...attributes }, content);

/** A name, in quotes if it starts or ends with a blank that would not be seen. */
export const nameText = (name) => element("bdi", {}, name === name.trim() ? name : `“${name}”`);
export const componentLink = (name) => link(place({ component: name }), nameText(name), { "data-component": name });

/** The name in a service or requirement such as `api (= 2.1)`. */
export const bare = (text) => text.replace(/(?<=.) \([<>=!~^].*\)$/s, "");

/** A service or a tag, which leads to all that have it. `field` is "provides" or "tag". */
export function termChip(field, text, href = place({ [field]: field === "tag" ? text : bare(text) })) {
  return link(href, nameText(text), { class: `term ${field}`, title: field === "tag" ? "Tag" : "Service" });
}

/** Split one of the store's attributes into the field of a search and the name. */
export const termOf = (attribute) => attribute.match(/^(provides|tag):(.*)$/s).slice(1);
