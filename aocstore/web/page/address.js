// The address holds all that is in view, so Back, Forward, reload and bookmarks keep the reader's place.

import { takeFromLink } from "./client/token.js";

/** The fields after the `#`. `view` names the view, and is left out for the order. */
export const fields = () => new URLSearchParams(location.hash.slice(1));

/** The values of a repeated field, without repeats and empty ones. */
export const distinct = (name) => [...new Set(fields().getAll(name))].filter(Boolean);

/** A field as a whole number, or null. */
export function whole(name) {
  const text = fields().get(name);
  return /^\d{1,15}$/.test(text) ? Number(text) : null;
}

/** The link to these fields. An array repeats its field, and null, false and "" leave it out. */
export function linkTo(values, start = new URLSearchParams()) {
  for (const [name, value] of Object.entries(values)) {
    start.delete(name);
    for (const each of [value].flat()) if (each != null && each !== false && each !== "") start.append(name, each);
  }
  return `#${start}`;
}

/** The link to the present place with some fields changed. */
export const linkWith = (values) => linkTo(values, fields());

/** Write a link to the address bar without loading it. */
export function record(link, replace = false) {
  const hash = link === "#" ? "" : link;
  history[replace || hash === location.hash ? "replaceState" : "pushState"](null, "", location.pathname + hash);
}

/** Follow a link, as a click on it would. With `replace`, Back passes over the present place. */
export function go(link, replace = false) {
  record(link, replace);
  dispatchEvent(new Event("popstate"));
}

export function onAddress(listener) {
  takeFromLink();
  addEventListener("popstate", () => {
    takeFromLink();
    listener();
  });
}
