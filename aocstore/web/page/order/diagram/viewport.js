// Pan and zoom, by mouse, touch and keyboard.

import { byId } from "../../dom.js";

const SCALES = { least: 0.2, most: 3, leastFitted: 0.85, mostFitted: 1.3 };
const MARGIN = { x: 10, y: 52 };
const DRAG_THRESHOLD = 5;
const frame = byId("viewport");
const pointers = new Map();
const view = { x: 0, y: 0, scale: 1 };
let bounds = null;
let adjusted = false;
let dragging = false;

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** The frame's width. A scene is loaded before its view is shown, so the view may have to be unhidden for a moment. */
export function frameWidth() {
  const main = frame.closest("main");
  const wasHidden = main.hidden;
  main.hidden = false;
  const width = frame.clientWidth;
  main.hidden = wasHidden;
  return width;
}

function apply(glide) {
  byId("canvas").classList.toggle("gliding", glide);
  byId("canvas").style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale})`;
}

/** Fit a new picture to the frame, unless it shows the same place and the user has panned or zoomed. */
export function frameBounds(next, moved) {
  const first = bounds === null;
  bounds = next;
  if (moved || !adjusted) fit(!first);
}

/** How wide a picture may be, if it is to fit the frame and stay legible. */
export const legibleWidth = () => (frameWidth() - 2 * MARGIN.x) / SCALES.leastFitted;

/** Show as much as stays legible. Of a larger picture, that is the part around its anchor. */
function fit(glide = true) {
  if (!bounds) return;
  const { left, right, top, bottom, anchor } = bounds;
  const across = (frame.clientWidth - 2 * MARGIN.x) / (right - left);
  const down = (frame.clientHeight - 2 * MARGIN.y) / (bottom - top);
  view.scale = clamp(Math.min(across, down), SCALES.leastFitted, SCALES.mostFitted);
  const shift = (start, end, wanted, size, margin) => {
    const reach = Math.min((size / 2 - margin) / view.scale, (end - start) / 2);
    return size / 2 - view.scale * clamp(wanted, start + reach, end - reach);
  };
  view.x = shift(left, right, anchor?.x ?? (left + right) / 2, frame.clientWidth, MARGIN.x);
  view.y = shift(top, bottom, anchor?.y ?? top, frame.clientHeight, MARGIN.y);
  adjusted = false;
  apply(glide);
}

export function pan(x, y, glide = true) {
  Object.assign(view, { x: view.x + x, y: view.y + y });
  adjusted = true;
  apply(glide);
}

function zoom(factor, pointer) {
  const { left, top, width, height } = frame.getBoundingClientRect();
  const [x, y] = pointer ? [pointer.clientX - left, pointer.clientY - top] : [width / 2, height / 2];
  const growth = clamp(view.scale * factor, SCALES.least, SCALES.most) / view.scale;
  view.scale *= growth;
  pan((x - view.x) * (1 - growth), (y - view.y) * (1 - growth), !pointer);
}

/** Pan just enough to show a box of the layout. */
export function reveal({ x, y, width, height }) {
  const shortfall = (middle, size, shift, room) => {
    const [shown, reach] = [middle * view.scale + shift, (size * view.scale) / 2 + 8];
    return clamp(shown, reach, room - reach) - shown;
  };
  const by = [shortfall(x, width, view.x, frame.clientWidth), shortfall(y, height, view.y, frame.clientHeight)];
  if (by.some(Boolean)) pan(...by);
}

const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

frame.addEventListener("pointerdown", (event) => {
  if (event.button !== 0) return;
  if (!pointers.size) dragging = false;
  pointers.set(event.pointerId, event);
});
frame.addEventListener("pointermove", (event) => {
  const last = pointers.get(event.pointerId);
  if (!last || (!dragging && distance(last, event) < DRAG_THRESHOLD)) return;
  // The pointer is captured only once it drags. So a plain click reaches a box, and a drag does not click one.
  dragging = true;
  frame.setPointerCapture(event.pointerId);
  const other = [...pointers.values()].find(({ pointerId }) => pointerId !== event.pointerId);
  if (other) zoom(distance(event, other) / (distance(last, other) || 1), other);
  else pan(event.clientX - last.clientX, event.clientY - last.clientY, false);
  pointers.set(event.pointerId, event);
});
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, (event) => pointers.delete(event.pointerId));
frame.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    zoom(Math.exp(-clamp(event.deltaY, -60, 60) / (event.ctrlKey ? 100 : 400)), event);
  },
  { passive: false },
);

/** Tell whether a key is meant for the diagram, rather than for a field, a dialog, another view or the browser. */
export const isShortcut = ({ target, ctrlKey, metaKey, altKey }) =>
  frame.clientWidth > 0 && !ctrlKey && !metaKey && !altKey && !target.closest("input, textarea, select, dialog");

const zooms = { "+": () => zoom(1.25), "=": () => zoom(1.25), "-": () => zoom(0.8), 0: () => fit() };
byId("zoom-in").addEventListener("click", zooms["+"]);
byId("zoom-out").addEventListener("click", zooms["-"]);
byId("zoom-fit").addEventListener("click", zooms[0]);
addEventListener("keydown", (event) => isShortcut(event) && zooms[event.key]?.());
new ResizeObserver(() => adjusted || fit(false)).observe(frame);
