// Loads the part of the order that is drawn. A scene has `nodes` (by key) and a `centre` (a key or null).
// A node is a concept's summary, the user's selection of attributes, or a `fold` that stands for the rest of a row.

import { get, getConcept } from "../../client/api.js";
import { lastPage } from "../../dom.js";

const WHOLE_ORDER_LIMIT = 24;
const LARGEST_PAGE = 1000;
export const SELECTION = "selection";

export const fitsWhole = (info) => info.concepts <= WHOLE_ORDER_LIMIT;

/** Load all of a small order, so that the picture stays still while the user moves around in it. */
export async function wholeScene(centre) {
  const nodes = new Map();
  let summaries = (await get("concepts", { limit: WHOLE_ORDER_LIMIT })).items;
  while (summaries.length && nodes.size <= WHOLE_ORDER_LIMIT) {
    const unseen = [...new Set(summaries.map(({ id }) => id))].filter((id) => !nodes.has(id));
    for (const summary of summaries) nodes.set(summary.id, summary);
    summaries = (await expand(unseen, WHOLE_ORDER_LIMIT)).flatMap((concept) => concept.children.items);
  }
  return { nodes, centre, whole: true };
}

/** One page of the concepts that have no parent, and some of their children. */
export async function topScene(route, size) {
  const scene = { nodes: new Map(), centre: null };
  const tops = await get("concepts", { offset: route.down, limit: size });
  if (route.down && !tops.items.length) return topScene({ down: lastPage(tops.total, size) }, size);
  addRow(scene, "down", tops, route.down, size);
  await addSecondRow(scene, tops.items, "children", size);
  return connect(scene);
}

/** A concept, one page of its parents and of its children, and some of theirs. Null if it is gone. */
export async function conceptScene(id, { up, down }, size) {
  const concept = await getConcept(id, { limit: 3, neighbours: size, parents_offset: up, children_offset: down });
  if (!concept) return null;
  const { parents, children } = concept;
  if ((up && !parents.items.length) || (down && !children.items.length)) return conceptScene(id, { up: 0, down: 0 }, size);
  return surround({ ...concept, parents: [] }, parents, children, { up, down }, size);
}

/** Ask where an object with the route's attributes would sit, with enough neighbours for the pages in view. */
export function classify({ has, up, down }, size) {
  return get("classify", { attribute: has, limit: Math.min(Math.max(up, down) + size, LARGEST_PAGE) });
}

/** The scene for selected attributes that are not the intent of any concept. */
export function selectionScene(place, route, size) {
  const within = (offset, summaries) => (offset < summaries.length ? offset : 0);
  const [up, down] = [within(route.up, place.parents), within(route.down, place.children)];
  const parents = { total: place.parents_total, items: place.parents.slice(up, up + size) };
  const children = { total: place.children_total, items: place.children.slice(down, down + size) };
  const ids = parents.items.map(({ id }) => id);
  for (const child of children.items) child.parents.push(SELECTION);
  const own_attributes = { total: route.has.length, items: route.has.slice(0, 3) };
  const centre = { id: SELECTION, own_attributes, own_objects: { total: 0, items: [] }, parents: ids };
  return surround(centre, parents, children, { up, down }, size);
}

async function surround(centre, parents, children, { up, down }, size) {
  const scene = { nodes: new Map([[centre.id, centre]]), centre: centre.id };
  addRow(scene, "up", parents, up, size);
  addRow(scene, "down", children, down, size);
  await Promise.all([
    addSecondRow(scene, parents.items, "parents", size),
    addSecondRow(scene, children.items, "children", size),
  ]);
  return connect(scene);
}

function addRow(scene, side, { total, items }, offset, size) {
  const addFold = (end, hidden, to) => {
    if (hidden <= 0) return;
    const id = `${side} ${end}`;
    const parents = side === "down" && scene.centre !== null ? [scene.centre] : [];
    scene.nodes.set(id, { id, parents, fold: { side, end, hidden, to } });
    if (side === "up") scene.nodes.get(scene.centre).parents.push(id);
  };
  addFold("before", offset, Math.max(0, offset - size));
  for (const summary of items) scene.nodes.set(summary.id, summary);
  addFold("after", total - offset - items.length, offset + size);
}

/** Add at most `size` parents or children of the concepts in `row`, taking one from each in turn. */
async function addSecondRow(scene, row, side, size) {
  const concepts = await expand(row.map(({ id }) => id), size);
  let room = size;
  for (let turn = 0; turn < size; turn++) {
    for (const concept of concepts) {
      const summary = concept[side].items[turn];
      if (summary && !scene.nodes.has(summary.id) && room-- > 0) scene.nodes.set(summary.id, summary);
    }
  }
}

/** Give each concept its edges in the scene, and the numbers of its neighbours that have no box. */
async function connect(scene) {
  const { concepts } = await get("covers", { concept: [...scene.nodes.keys()].filter(Number.isInteger) });
  for (const { id, parents, parents_total, children_total } of concepts) {
    const node = scene.nodes.get(id);
    const children = concepts.filter((other) => other.parents.includes(id));
    // The centre's other neighbours are counted by its folds.
    if (id !== scene.centre) node.hidden = { parents: parents_total - parents.length, children: children_total - children.length };
    // The selection stands between its children and its parents, in place of their edges.
    const replaced = node.parents.includes(SELECTION) ? scene.nodes.get(SELECTION).parents : [];
    node.parents = [...parents.filter((key) => !replaced.includes(key)), ...node.parents.filter((key) => !Number.isInteger(key))];
  }
  return scene;
}

async function expand(ids, neighbours) {
  return (await Promise.all(ids.map((id) => getConcept(id, { limit: 0, neighbours })))).filter(Boolean);
}
