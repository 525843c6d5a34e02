// The classes of a finding as they are and as they would be, as two pictures.

import { element, number } from "../dom.js";
import { arrange } from "./layout.js";
import { shortName } from "./words.js";

const FONTS = { name: "600 13px system-ui", module: "11px system-ui", member: "12px monospace" };
const [LINE, HEAD, PAD, ARROW] = [17, 40, 9, 8];
const MOST_MEMBERS = 6;
const MOST_LETTERS = 28;
const SMALLEST_SCALE = 0.85;
const ruler = new OffscreenCanvas(1, 1).getContext("2d");

export function hierarchies({ before, after, left_out, finding }) {
  const rest = left_out ? `, without ${number(left_out)} more` : "";
  return element("div", { class: "pictures" }, picture(`Before${rest}`, before, null), picture(`After${rest}`, after, finding.name));
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function picture(title, classes, newName) {
  const boxes = classes.map((each) => measured(each, each.name === newName));
  const { width, height } = arrange(boxes);
  const edges = boxes.flatMap((box) => box.bases.map((base) => edge(box, boxes[base], box.new_bases.includes(base))));
  const size = { width: width + 2, height: height + 2, viewBox: `-1 -1 ${width + 2} ${height + 2}` };
  const words = `${title}: ${classes.map((each) => inWords(each, classes)).join(" ")}`;
  const drawing = shape("svg", { ...size, role: "img", "aria-label": words }, ...edges, ...boxes.map(drawn));
  drawing.style.minWidth = `${width * SMALLEST_SCALE}px`;
  return element("figure", {}, element("figcaption", { class: "kind" }, title), element("div", { tabindex: 0 }, drawing));
}

function inWords({ name, bases, members }, classes) {
  const above = bases.map((base) => shortName(classes[base].name)).join(" and ");
  return `${shortName(name)}${above && `, below ${above}`}${members.length ? `, with ${members.join(", ")}` : ""}.`;
}

function measured(box, isNew) {
  const name = shortName(box.name);
  const module = isNew ? "new class" : box.name.slice(0, -name.length - 1);
  const members = box.members.slice(0, MOST_MEMBERS);
  if (box.members.length > members.length) members.push(`+${number(box.members.length - members.length)} more`);
  const lines = [
    { text: name, kind: "name", y: 17 },
    { text: module.length > MOST_LETTERS ? `…${module.slice(-MOST_LETTERS).replace(/^[^.]*\./, "")}` : module, kind: "module", y: 32 },
    ...members.map((text, row) => ({ text, kind: "member", y: HEAD + LINE * (row + 1) })),
  ];
  const widths = lines.map(({ text, kind }) => Object.assign(ruler, { font: FONTS[kind] }).measureText(text).width);
  const height = HEAD + (members.length && members.length * LINE + PAD);
  return { ...box, isNew, lines, height, width: Math.ceil(Math.max(...widths)) + 2 * PAD };
}

function drawn({ name, x, y, width, height, lines, is_copy, isNew }) {
  const texts = lines.map(({ text, kind, y }) => {
    const made = shape("text", { x: PAD, y, class: kind }, text);
    made.style.font = FONTS[kind];
    return made;
  });
  return shape(
    "g",
    { transform: `translate(${x} ${y})` },
    shape("title", {}, name),
    shape("rect", { width, height, rx: 4, class: "body" }),
    shape("rect", { y: HEAD, width, height: height - HEAD, class: is_copy ? "copies" : "home" }),
    shape("rect", { width, height, rx: 4, class: isNew ? "frame new" : "frame" }),
    ...texts,
  );
}

function edge(box, base, isNew) {
  const [from, to] = [box.x + box.width / 2, base.x + base.width / 2];
  const tip = base.y + base.height;
  const middle = (box.y + base.floor + ARROW) / 2;
  return shape(
    "g",
    { class: isNew ? "arrow new" : "arrow" },
    shape("path", { d: `M${from} ${box.y}C${from} ${middle} ${to} ${middle} ${to} ${base.floor + ARROW}V${tip + ARROW}` }),
    shape("polygon", { points: `${to},${tip} ${to + 5},${tip + ARROW} ${to - 5},${tip + ARROW}` }),
  );
}
