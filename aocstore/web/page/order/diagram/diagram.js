// Draws a scene: buttons for the concepts, over an SVG of the edges.

import { freshness } from "../panels/activity.js";
import { byId, count, element, number } from "../../dom.js";
import { arrange, GAP } from "./layout.js";
import { describe, label } from "../panels/names.js";
import { currentRoute, go } from "../route.js";
import { offerRules } from "../../rules/entrance.js";
import { SELECTION } from "./scene.js";
import { shorten } from "./shorten.js";
import { frameBounds, frameWidth, isShortcut, legibleWidth, pan, reveal } from "./viewport.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const WIDTHS = { least: 110, most: 260, ofWhole: 170, padding: 26 };
const ruler = new OffscreenCanvas(1, 1).getContext("2d");
const layer = byId("nodes");
let boxes = new Map();

/** How many concepts a row can hold legibly. */
export const rowSize = () => Math.min(Math.max(Math.floor(frameWidth() / 150), 2), 10);

/** Draw a scene. A box that was there before keeps its element, so it glides and keeps the focus. */
export function draw(scene, moved) {
  offerRules(scene.centre === SELECTION ? null : scene.centre);
  const hadKeyboard = layer.contains(document.activeElement);
  const before = boxes;
  boxes = new Map();
  for (const node of scene.nodes.values()) {
    const button = before.get(node.id)?.button ?? layer.appendChild(newButton(node.id));
    if (node.fold) fillFold(button, node.fold, scene);
    else fillConcept(button, node, scene);
    boxes.set(node.id, { ...node, button, pin: { before: -1, after: 1 }[node.fold?.end] });
  }
  for (const [id, { button }] of before) if (!boxes.has(id)) button.remove();
  const all = [...boxes.values()];
  const edges = measureAndArrange(all, scene);
  for (const { id, button, x, y, width, height } of all) {
    button.classList.toggle("gliding", before.has(id));
    button.style.translate = `${Math.round(x - width / 2)}px ${Math.round(y - height / 2)}px`;
  }
  const shifted = all.some(({ id, x, y }) => before.get(id)?.x !== x || before.get(id)?.y !== y);
  drawEdges(edges, scene, moved && shifted);
  if (!all.length) return;
  const reach = (pick, sign, middle, size) => pick(...all.map((box) => box[middle] + (sign * box[size]) / 2));
  const [left, right] = [reach(Math.min, -1, "x", "width"), reach(Math.max, 1, "x", "width")];
  const [top, bottom] = [reach(Math.min, -1, "y", "height"), reach(Math.max, 1, "y", "height")];
  const centre = boxes.get(scene.centre);
  frameBounds({ left, right, top, bottom, anchor: centre }, moved && shifted);
  if (moved && centre) reveal(centre);
  const held = all.find(({ button }) => button === document.activeElement);
  const entry = (moved && !held?.fold ? centre : held) ?? centre ?? held ?? all[0];
  makeEntry(entry);
  if (hadKeyboard) entry.button.focus({ preventScroll: true });
}

/** Lay the boxes out twice. The first pass shows how crowded each row is, which limits their widths. */
function measureAndArrange(all, { whole, centre }) {
  const [room, origin] = [legibleWidth(), whole ? null : centre];
  arrange(all.map((box) => Object.assign(box, { width: 1, height: 1 })), origin);
  for (const { button } of all) button.style.maxWidth = `${WIDTHS.most}px`;
  for (const box of all) box.width = box.button.offsetWidth;
  const widths = all.map(({ rank }) => {
    const row = all.filter((other) => other.rank === rank);
    return Math.max(widestIn(row, Math.min(room, frameWidth() * 1.1)), whole ? WIDTHS.ofWhole : WIDTHS.least);
  });
  fitNames(all, widths);
  for (const box of all) Object.assign(box, { width: box.button.offsetWidth, height: box.button.offsetHeight });
  // A neighbourhood has pages instead of lines, so that a row stands for one step.
  return arrange(all, origin, whole ? room : Infinity);
}

/** How wide a box of a row may be. What the narrow ones leave of the room is shared among the rest. */
function widestIn(row, room) {
  const wishes = row.map(({ width }) => width).sort((a, b) => b - a);
  let left = room - row.length * GAP;
  while (wishes.length && wishes.at(-1) <= left / wishes.length) left -= wishes.pop();
  return wishes.length ? left / wishes.length : WIDTHS.most;
}

/** Limit the boxes to these widths, and cut their names to fit. */
function fitNames(all, widths) {
  const labels = all.flatMap(({ button }, index) => {
    button.style.maxWidth = `${widths[index]}px`;
    return [...button.querySelectorAll("bdi")].map((bdi) => ({ bdi, room: widths[index] - WIDTHS.padding }));
  });
  const names = labels.map(({ bdi, room }) => {
    const { fontStyle, fontSize, fontFamily } = getComputedStyle(bdi);
    const fitsLine = (text) => Object.assign(ruler, { font: `${fontStyle} ${fontSize} ${fontFamily}` }).measureText(text).width <= room;
    return { name: bdi.textContent, fits: (text) => fitsTwoLines(text, fitsLine) };
  });
  shorten(names).forEach((text, index) => (labels[index].bdi.textContent = text));
}

/** A name of several words, such as a relational attribute, may break once at a blank. */
function fitsTwoLines(text, fitsLine) {
  const words = text.split(" ");
  const end = words.findIndex((_, last) => !fitsLine(words.slice(0, last + 1).join(" ")));
  return end < 0 || (end > 0 && fitsLine(words.slice(end).join(" ")));
}

function newButton(id) {
  return element("button", {
    "data-node": id,
    onclick: () => {
      const { fold } = boxes.get(id);
      if (fold) go({ ...currentRoute(), [fold.side]: fold.to });
      else if (id !== SELECTION) go({ concept: id });
    },
    onkeydown: (event) => steer(event, boxes.get(id)),
    onfocus: () => {
      makeEntry(boxes.get(id));
      if (boxes.get(id).button.matches(":focus-visible")) reveal(boxes.get(id));
    },
    onpointerenter: () => trace(id),
    onpointerleave: () => trace(null),
  });
}

function fillConcept(button, node, scene) {
  const band = (kind, { total, items }) => {
    const shown = items.slice(0, total > 3 ? 2 : 3);
    const rest = total > shown.length && element("small", {}, `+${number(total - shown.length)} more`);
    return total > 0 && element("span", { class: kind }, shown.map((name) => element("bdi", {}, label(kind, name))), rest);
  };
  const bands = [band("attribute", node.own_attributes), band("object", node.own_objects)].filter(Boolean);
  button.replaceChildren(...bands);
  button.className = `node ${node.id === SELECTION ? "selection" : ""} ${freshness("concept", node.id)}`;
  button.title = describe(node);
  button.ariaLabel = [describe(node), relation(node, scene), ...hiddenInWords(node)].filter(Boolean).join(", ");
  button.ariaCurrent = node.id === scene.centre ? "true" : null;
}

function hiddenInWords({ hidden: { parents, children } = {} }) {
  return [parents && count(parents, "hidden parent"), children && count(children, "hidden child", "hidden children")];
}

function relation(node, { nodes, centre }) {
  if (node.parents.includes(centre)) return "child";
  return nodes.get(centre)?.parents.includes(node.id) ? "parent" : null;
}

function fillFold(button, { side, end, hidden }, scene) {
  const below = scene.centre === null ? ["top concept"] : ["child", "children"];
  const [one, many = `${one}s`] = side === "up" ? ["parent"] : below;
  const word = end === "before" ? "earlier" : "more";
  // A new neighbour that is not among the boxes must be in the fold.
  const edgeTo = (id) => (side === "up" ? [scene.centre, id] : [id, scene.centre]);
  const inSight = [...scene.nodes.keys()].some((id) => freshness("edge", edgeTo(id)));
  button.className = `node fold ${inSight ? "" : freshness(side, scene.centre)}`;
  button.replaceChildren(
    element("strong", {}, end === "before" ? `‹ ${number(hidden)}` : `${number(hidden)} ›`),
    element("small", {}, word),
  );
  button.ariaLabel = button.title = count(hidden, `${word} ${one}`, `${word} ${many}`);
}

function drawEdges(edges, scene, fadeIn) {
  const paths = edges.map(({ child, parent, points }) => {
    const ids = [child.id, parent.id];
    const dashed = child.fold || parent.fold || ids.includes(SELECTION);
    const kind = `${ids.includes(scene.centre) ? "near" : ""} ${dashed ? "dashed" : ""}`;
    return drawing("path", { d: curve(points), class: `${kind} ${freshness("edge", ids)}`, "data-ends": ids });
  });
  const tallies = [...boxes.values()].flatMap(hiddenNeighbours);
  byId("edges").replaceChildren(...paths, ...tallies);
  if (fadeIn) byId("edges").animate({ opacity: [0, 0, 1] }, 400);
}

function curve([first, ...rest]) {
  let last = first;
  const pieces = rest.map((point) => {
    const bend = (point.y - last.y) * 0.3;
    const piece = `C${last.x} ${last.y + bend} ${point.x} ${point.y - bend} ${point.x} ${point.y}`;
    last = point;
    return piece;
  });
  return `M${first.x} ${first.y}${pieces.join("")}`;
}

/** Make the small numbers at a box's corners, which count its neighbours that have no box. */
function hiddenNeighbours({ id, hidden, x, y, width, height }) {
  const tally = (total, arrow, baseline) => {
    if (!total) return [];
    const text = drawing("text", { x: x + width / 2, y: baseline, "data-of": id });
    text.textContent = `${arrow}${number(total)}`;
    return [text];
  };
  return [...tally(hidden?.parents, "↑", y - height / 2 - 4), ...tally(hidden?.children, "↓", y + height / 2 + 13)];
}

function drawing(tag, attributes) {
  const made = document.createElementNS(byId("edges").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function trace(id) {
  for (const edge of byId("edges").querySelectorAll("path")) {
    edge.classList.toggle("traced", edge.dataset.ends.split(",").includes(`${id}`));
  }
}

/** Make one box the only stop for Tab in the diagram. The arrow keys move between boxes. */
function makeEntry(entry) {
  for (const box of boxes.values()) box.button.tabIndex = box === entry ? 0 : -1;
}

function steer(event, from) {
  if (!(event.key in ARROWS) || !isShortcut(event)) return;
  event.preventDefault();
  const [across, down] = ARROWS[event.key];
  if (event.shiftKey) return pan(-80 * across, -80 * down);
  const ahead = (box) => (down ? (box.y - from.y) * down > 0 : box.y === from.y && (box.x - from.x) * across > 0);
  const apart = (box) => Number(!box.parents.includes(from.id) && !from.parents.includes(box.id));
  const gap = (box, axis) => Math.abs(box[axis] - from[axis]);
  const nearest = (a, b) => apart(a) - apart(b) || gap(a, "y") - gap(b, "y") || gap(a, "x") - gap(b, "x");
  [...boxes.values()].filter(ahead).sort(nearest)[0]?.button.focus({ preventScroll: true });
}

// Until something has the focus, the arrows start from the box that Tab would reach.
addEventListener("keydown", (event) => {
  const entry = [...boxes.values()].find(({ button }) => button.tabIndex === 0);
  if (!entry || event.target !== document.body) return;
  steer(event, entry);
  if (event.defaultPrevented && document.activeElement === document.body) focusDiagram();
});

export const focusDiagram = () => layer.querySelector('[tabindex="0"]')?.focus({ preventScroll: true });
