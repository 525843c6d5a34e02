// The access token: taken from the link, kept for the tab, and asked for when it is missing or wrong.

import { byId, nextEvent } from "../dom.js";

const KEY = "aocstore-token";
const dialog = byId("token-dialog");
const form = dialog.querySelector("form");
let asking = null;

/** Move a token from the address bar to the tab's storage. */
export function takeFromLink() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (!fields.has("token")) return;
  sessionStorage.setItem(KEY, fields.get("token"));
  fields.delete("token");
  history.replaceState(null, "", fields.size ? `#${fields}` : location.pathname);
  dialog.close();
}

/** The token to try next. If the user must be asked for it, all refused requests share one dialog. */
export async function token(refused = null) {
  const usable = (text) => text !== null && text !== refused && /^[ -~]+$/.test(text);
  while (!usable(sessionStorage.getItem(KEY))) await (asking ??= ask(refused !== null));
  return sessionStorage.getItem(KEY);
}

async function ask(wasRefused) {
  form.reset();
  form.querySelector(".error").textContent = wasRefused ? "The server refused that token." : "";
  dialog.showModal();
  await nextEvent(dialog, "close");
  asking = null;
}

form.addEventListener("submit", () => {
  const text = form.elements.token.value.trim();
  const inLink = /^https?:\/\/.*#/.test(text) && new URLSearchParams(text.slice(text.indexOf("#") + 1)).get("token");
  sessionStorage.setItem(KEY, inLink || text);
});
