// How one name is written.

import { element } from "../../dom.js";
import { attributeLabel } from "../../hooks.js";

export const label = (kind, name) => (kind === "attribute" ? attributeLabel(name) : name);

/** A name in full. Blanks at its ends would not be seen, so they bring quotation marks. */
export function wholeName(kind, name) {
  const text = label(kind, name);
  return element("bdi", { class: text !== text.trim() && "padded" }, text);
}
