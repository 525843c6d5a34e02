// Draws a scene: buttons for the concepts, over an SVG of the edges.

import { freshness } from "../panels/activity.js";
import { byId, count, element, number } from "../../dom.js";
import { arrange } from "./layout.js";
import { describe } from "../panels/names.js";
import { currentRoute, go } from "../route.js";
import { SELECTION } from "./scene.js";
import { frameBounds, pan, reveal } from "./viewport.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const PARENTS_IN_A_SUMMARY = 50;
const layer = byId("nodes");
let boxes = new Map();

/** How many concepts a row can hold legibly. */
export const rowSize = () => Math.min(Math.max(Math.floor(byId("viewport").clientWidth / 150), 2), 10);

/** Draw a scene. A box that was there before keeps its element, so it glides and keeps the focus. */
export function draw(scene, moved) {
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
  const edges = measureAndArrange(all, scene.whole ? null : scene.centre);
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
  frameBounds({ left, right, top, bottom }, moved && shifted);
  const centre = boxes.get(scene.centre);
  if (moved && centre) reveal(centre);
  const held = all.find(({ button }) => button === document.activeElement);
  const entry = (moved && !held?.fold ? centre : held) ?? centre ?? held ?? all[0];
  makeEntry(entry);
  if (hadKeyboard) entry.button.focus({ preventScroll: true });
}

/** Lay the boxes out twice. The first pass shows how crowded each row is, which limits their widths. */
function measureAndArrange(all, centre) {
  arrange(all.map((box) => Object.assign(box, { width: 1, height: 1 })), centre);
  for (const { button, rank } of all) {
    const share = byId("viewport").clientWidth / all.filter((other) => other.rank === rank).length;
    button.style.maxWidth = `${Math.min(Math.max(share - 30, 150), 260)}px`;
  }
  for (const box of all) Object.assign(box, { width: box.button.offsetWidth, height: box.button.offsetHeight });
  return arrange(all, centre);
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
    return total > 0 && element("span", { class: kind }, shown.map((name) => element("bdi", {}, name)), rest);
  };
  const bands = [band("attribute", node.own_attributes), band("object", node.own_objects)].filter(Boolean);
  button.replaceChildren(...bands);
  button.className = `node ${node.id === SELECTION ? "selection" : ""} ${freshness("concept", node.id)}`;
  button.title = describe(node);
  button.ariaLabel = [describe(node), relation(node, scene)].filter(Boolean).join(", ");
  button.ariaCurrent = node.id === scene.centre ? "true" : null;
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
  const tallies = [...boxes.values()].filter(({ id }) => id !== scene.centre).flatMap((box) => hiddenEdges(box, edges));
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

/** Make the small numbers at a box's corners, which count its edges that are not drawn. */
function hiddenEdges(box, edges) {
  const tally = (hidden, arrow, y, atLeast = false) => {
    if (!(hidden > 0)) return [];
    const text = drawing("text", { x: box.x + box.width / 2, y });
    text.textContent = `${arrow}${number(hidden)}${atLeast ? "+" : ""}`;
    return [text];
  };
  const drawn = (end) => edges.filter((edge) => edge[end] === box).length;
  const cutShort = box.parentCount === undefined && box.parents.length >= PARENTS_IN_A_SUMMARY;
  return [
    ...tally((box.parentCount ?? box.parents.length) - drawn("child"), "↑", box.y - box.height / 2 - 4, cutShort),
    ...tally(box.childCount - drawn("parent"), "↓", box.y + box.height / 2 + 12),
  ];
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
  if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [across, down] = ARROWS[event.key];
  if (event.shiftKey) return pan(-80 * across, -80 * down);
  const ahead = (box) => (down ? (box.y - from.y) * down > 0 : box.y === from.y && (box.x - from.x) * across > 0);
  const apart = (box) => Number(!box.parents.includes(from.id) && !from.parents.includes(box.id));
  const gap = (box, axis) => Math.abs(box[axis] - from[axis]);
  const nearest = (a, b) => apart(a) - apart(b) || gap(a, "y") - gap(b, "y") || gap(a, "x") - gap(b, "x");
  [...boxes.values()].filter(ahead).sort(nearest)[0]?.button.focus({ preventScroll: true });
}

export const focusDiagram = () => layer.querySelector('[tabindex="0"]')?.focus({ preventScroll: true });
