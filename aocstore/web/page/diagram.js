// Draws a scene: buttons for the concepts, over an SVG of the edges.

import { freshness } from "./activity.js";
import { byId, count, element, number } from "./dom.js";
import { arrange } from "./layout.js";
import { describe } from "./names.js";
import { currentRoute, go } from "./route.js";
import { SELECTION } from "./scene.js";
import { frameBounds, pan, reveal } from "./viewport.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const layer = byId("nodes");
let boxes = new Map();

/** How many concepts a row can hold legibly. */
export const rowSize = () => Math.min(Math.max(Math.floor(byId("viewport").clientWidth / 150), 2), 10);

/** Boxes that stay keep their element, so they glide to their new place and keep the keyboard. */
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
  for (const box of all) Object.assign(box, { width: box.button.offsetWidth, height: box.button.offsetHeight });
  const edges = arrange(all, scene.whole ? null : scene.centre);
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
  const entry = all.find(({ button }) => button === document.activeElement) ?? boxes.get(scene.centre) ?? all[0];
  makeEntry(entry);
  if (hadKeyboard) entry.button.focus({ preventScroll: true });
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
  button.className = "node fold";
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
    return path(curve(points), `edge ${kind} ${freshness("edge", ids)}`, ids);
  });
  for (const box of boxes.values()) {
    const hiddenChildren = (box.childCount ?? 0) - edges.filter(({ parent }) => parent === box).length;
    paths.push(...stubs(box, -1, box.parents.filter((id) => !boxes.has(id)).length), ...stubs(box, 1, hiddenChildren));
  }
  byId("edges").replaceChildren(...paths);
  if (fadeIn) byId("edges").animate({ opacity: [0, 0, 1] }, 400);
}

function curve([first, ...rest]) {
  let last = first;
  const pieces = rest.map((point) => {
    const bend = (point.y - last.y) * 0.35;
    const piece = `C${last.x} ${last.y + bend} ${point.x} ${point.y - bend} ${point.x} ${point.y}`;
    last = point;
    return piece;
  });
  return `M${first.x} ${first.y}${pieces.join("")}`;
}

/** Up to three short lines, for edges that leave the picture. */
function stubs({ id, x, y, height }, direction, hidden) {
  const slants = [-9, 9, -20].slice(0, Math.max(hidden, 0));
  return slants.map((slant) => path(`M${x} ${y + (direction * height) / 2}l${slant} ${direction * 13}`, "stub", [id]));
}

function path(outline, kind, ids) {
  const made = document.createElementNS(byId("edges").namespaceURI, "path");
  made.setAttribute("d", outline);
  made.setAttribute("class", kind);
  made.dataset.ends = ids.join();
  return made;
}

function trace(id) {
  for (const edge of byId("edges").children) edge.classList.toggle("traced", edge.dataset.ends.split(",").includes(`${id}`));
}

/** The diagram is one stop for Tab; arrow keys move within it. */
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
