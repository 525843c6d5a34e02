// Numbered lines of source, and the folds that hold them.

import { element } from "../dom.js";

/** A fold, whose content is made when it first opens. */
export function folded(summary, open, content) {
  const fold = element("details", { class: "fold", open: open && "" }, element("summary", {}, summary));
  const fill = () => fold.append(...content());
  if (open) fill();
  else fold.addEventListener("toggle", fill, { once: true });
  return fold;
}

/** The numbers are drawn by the stylesheet, so that a selection copies only the code. */
export function codeLine(numbers, text, kind = "") {
  const gutter = numbers.map((number) => element("i", { "data-number": number ?? "" }));
  return element("div", { class: kind }, gutter, element({ added: "ins", removed: "del" }[kind] ?? "span", {}, text));
}

export function listing(label, lines) {
  const all = element("div");
  for (const line of lines) all.append(line);
  return element("div", { class: "listing", role: "group", "aria-label": label, tabindex: 0 }, all);
}
