// Lists that are shown a page at a time. The number of the page is a field of the address.

import { go, linkWith, whole } from "./address.js";
import { element, lastPage, number, whenEntered } from "./dom.js";

const pageIn = (field) => Math.min(whole(field) || 1, 1e9);

/** The offset of the page that the address names. */
export const offsetOf = (field, size) => (pageIn(field) - 1) * size;

/**
 * Load the page that the address names, or the last one if the list has shrunk.
 * `load(offset)` gives an object with a `total`, to which this adds the `offset`.
 */
export async function loadPage(field, size, load) {
  const wanted = offsetOf(field, size);
  const page = await load(wanted);
  const offset = Math.min(wanted, lastPage(page.total, size));
  return { ...(offset === wanted ? page : await load(offset)), offset };
}

/** The controls of a list; nothing if it fits one page. Back passes over the turns. */
export function pager(label, field, total, size) {
  if (total <= size) return null;
  const pages = Math.ceil(total / size);
  // Presses may come faster than pages load, so each counts from the address.
  const present = () => Math.min(pageIn(field), pages);
  const open = (wanted) => {
    const page = Math.min(Math.max(wanted, 1), pages);
    input.value = input.defaultValue = page;
    if (page !== pageIn(field)) go(linkWith({ [field]: page > 1 && page }), true);
  };
  const typed = () => {
    const digits = input.value.replace(/[\s,.'’_]/g, "");
    open(/^\d+$/.test(digits) ? Number(digits) : present());
  };
  const named = (name) => ({ "aria-label": `${name} of ${label}`, "data-key": `${name} ${label}` });
  const step = (name, sign, by, end) =>
    element("button", { ...named(name), type: "button", "aria-disabled": present() === end && "true", onclick: () => open(present() + by) }, sign);
  const input = element("input", {
    ...named("Page"),
    inputmode: "numeric",
    value: present(),
    ...whenEntered(typed),
  });
  return element("div", { class: "pager" }, step("Previous page", "‹", -1, 1), input, `of ${number(pages)}`, step("Next page", "›", 1, pages));
}
