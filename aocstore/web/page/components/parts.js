// Pieces of markup that several screens share.

import { go, linkWith } from "../address.js";
import { element, joined, number, refill } from "../dom.js";
import { pager } from "../pager.js";
import { componentLink, link, nameText, PAGE } from "./places.js";

const TYPING_MILLISECONDS = 100;

export const quiet = (...text) => element("p", { class: "quiet" }, ...text);
export const title = (kind, ...text) => [element("p", { class: "kind" }, kind), element("h2", { class: "title", tabindex: -1 }, ...text)];
export const rest = ({ total, items }) => total > items.length && element("small", {}, ` and ${number(total - items.length)} more`);

/** The first names of a list as links, and how many are left out. */
export const names = (page) => [...joined(page.items.map(componentLink), ", "), rest(page)];

export const requirementText = (requirement) => element("code", {}, joined([requirement].flat().map(nameText), " | "));

export function essentialWarning({ essential }) {
  return essential.total > 0 && element("p", { class: "warning" }, element("b", {}, "Essential: "), names(essential), ". Others may rely on these without saying so, so more may break.");
}

/** One of several links, of which the one in view is marked. */
export const option = (href, content, isCurrent) => link(href, content, { class: "option", "aria-current": isCurrent && "true" });

/** Fill a panel with what `build` gives. Links to one place share a key, so they are numbered, and the focus stays on the same one. */
export function renew(panel, build) {
  const active = panel.contains(document.activeElement) ? document.activeElement : null;
  const fresh = element("div", {}, build?.());
  const seen = new Map();
  for (const { dataset } of fresh.querySelectorAll("a[data-key]")) {
    seen.set(dataset.key, (seen.get(dataset.key) ?? 0) + 1);
    dataset.key += ` ${seen.get(dataset.key)}`;
  }
  refill(panel, ...fresh.childNodes);
  // A filter is moved into the new content, which takes the focus from it.
  if (active?.isConnected) active.focus({ preventScroll: true });
}

/** A titled page of a list. `field` holds the number of the page, and `row` gives an entry's content. */
export function listing({ label, field, page, row, empty, size = PAGE, tools = null }) {
  const heading = element("h3", {}, label, " ", element("span", { class: "total" }, number(page.total)));
  return element(
    "section",
    { "aria-label": label },
    element("div", { class: "bar" }, heading, pager(label, field, page.total, size)),
    tools,
    page.total ? element("ul", { class: "entries" }, page.items.map((item) => element("li", {}, ...row(item)))) : quiet(empty),
  );
}

/**
 * Make a text field that follows a field of the address, and leads to `linkFor(text)` as the user types.
 * Returns a function that gives the one input, set to the address's text, so a refresh keeps the caret.
 */
export function typedField(label, linkFor, isNewPlace = () => false) {
  let timer = null;
  let typedAt = null;
  const follow = () => {
    clearTimeout(timer);
    timer = null;
    if (typedAt === location.hash) go(linkFor(input.value), !isNewPlace());
  };
  const input = element("input", {
    type: "search",
    "aria-label": label,
    "data-key": label,
    placeholder: label,
    autocomplete: "off",
    spellcheck: "false",
    oninput: () => {
      clearTimeout(timer);
      typedAt = location.hash;
      timer = setTimeout(follow, TYPING_MILLISECONDS);
    },
    onkeydown: ({ key }) => key === "Enter" && timer && follow(),
  });
  return (text) => {
    if (!(timer && typedAt === location.hash) && input.value !== (text ?? "")) input.value = text ?? "";
    return input;
  };
}

/** A field that filters a list, and returns it to its first page. */
export const filterField = (label, field, ...pageFields) =>
  typedField(label, (text) => linkWith({ [field]: text, ...Object.fromEntries(pageFields.map((one) => [one, null])) }));
