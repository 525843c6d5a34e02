// How one name is written.

import { element } from "../../dom.js";
import { attributeLabel } from "../../hooks.js";

const SHORT = 20;
const RELATIONAL = /^((?:some|only|every) .*\()([^(]*?)(\)+(?: ?#\d+)?)$/s;

export const label = (kind, name) => (kind === "attribute" ? attributeLabel(name) : name);

/** A name in full. Blanks at its ends would not be seen, so they bring quotation marks. */
export function wholeName(kind, name) {
  const text = label(kind, name);
  return element("bdi", { class: text !== text.trim() && "padded" }, text);
}

/** A name on one line. Long names tend to start alike, so the end of the first part is cut first. */
export function nameText(kind, name) {
  const text = label(kind, name);
  const letters = [...text];
  if (letters.length <= SHORT) return wholeName(kind, name);
  const parts = RELATIONAL.exec(text)?.slice(1) ?? [letters.slice(0, -12).join(""), letters.slice(-12).join("")];
  return element("bdi", { class: "cut" }, parts.map((part) => element("span", {}, part)));
}
