// The order: a Hasse diagram around one concept, with its panels.

import { note, noteGap, showActivity } from "./panels/activity.js";
import { get, lookUp } from "../client/api.js";
import { loadDetails, showConcept, showOverview, showSelection, showUnknown } from "./panels/details.js";
import { draw, rowSize } from "./diagram/diagram.js";
import { byId, notify } from "../dom.js";
import { loadScales, offerEditing } from "./panels/editing.js";
import { featuring } from "./panels/names.js";
import { loadNarrowing, showNarrowing } from "./panels/narrowing.js";
import { currentRoute, go, NOWHERE, record, samePlace } from "./route.js";
import { classify, conceptScene, fitsWhole, selectionScene, topScene, wholeScene } from "./diagram/scene.js";
import { enableSearch } from "./panels/search.js";

let info = null;
let shown = { route: null, concept: null };
let heir = null;
const removed = new Set();

async function load(store) {
  info = store;
  const route = currentRoute();
  let [view, narrowing] = await Promise.all([loadView(route), loadNarrowing(route.has)]);
  if (view?.place && narrowing.unknown.length) view = { ...(await loadView(NOWHERE)), unknown: narrowing.unknown };
  const candidates = view ? [] : fallbacks(route);
  let successor;
  while (!view) {
    successor = candidates.shift() ?? null;
    view = await loadView({ ...NOWHERE, concept: successor, has: route.has });
  }
  return () => {
    if (successor !== undefined) {
      record({ concept: successor }, true);
      const lost = route.object ?? route.attribute ?? `Concept #${route.concept}`;
      notify(`${lost} is ${samePlace(route, shown.route) ? "no longer" : "not"} in the store. Showing ${view.concept?.title ?? "the overview"}.`);
    }
    showActivity();
    showNarrowing(narrowing);
    return showPlace(view);
  };
}

/** Draw a view, and return its title. */
function showPlace(view) {
  const [route, before] = [currentRoute(), shown];
  shown = { route, concept: view.concept };
  if (!removed.has(view.concept?.id)) forgetRemovals();
  draw(view.scene, !samePlace(route, before.route) || route.up !== before.route.up || route.down !== before.route.down);
  byId("empty").hidden = view.scene.nodes.size > 0;
  if (before.route && !samePlace(route, before.route)) {
    byId("details").scrollTop = 0;
    // On a phone the panels are below the diagram. Someone who is narrowing stays with that panel.
    const isNarrowing = `${route.has}` !== `${before.route.has}` && byId("narrowing").contains(document.activeElement);
    if (!isNarrowing) byId("stage").scrollIntoView();
  }
  if (view.unknown) return showUnknown(view.unknown);
  if (view.concept) return showConcept(view.concept);
  return view.place ? showSelection(view.place) : showOverview(info);
}

function forgetRemovals() {
  removed.clear();
  heir = null;
}

/** The scene and details of a route, or null if what it names is gone. */
async function loadView(route) {
  const kind = ["object", "attribute"].find((each) => route[each] !== null);
  if (!kind) return removed.has(route.concept) ? null : loadConcept(route.concept, route);
  // A name may move between two requests, and its old concept may vanish with that.
  for (let tries = 0; tries < 3; tries++) {
    const named = await lookUp(kind, route[kind]);
    const view = named && (await loadConcept(named.concept, route, named));
    if (view || !named) return view;
  }
  return null;
}

async function loadConcept(id, route, named = null) {
  if (id === null && route.has.length) {
    const place = await classify(route, rowSize());
    if (!place.concept) return { place, scene: await selectionScene(place, route, rowSize()) };
    id = place.concept.id;
  }
  if (id === null && fitsWhole(info)) return { scene: await wholeScene(null) };
  if (id === null) {
    const tops = await get("concepts", { limit: 1 });
    if (tops.total !== 1) return { scene: await topScene(route, rowSize()) };
    id = tops.items[0].id;
  }
  let [concept, scene] = await Promise.all([
    loadDetails(id, named),
    fitsWhole(info) ? wholeScene(id) : conceptScene(id, route, rowSize()),
  ]);
  // The order may have outgrown a whole picture since `info` was read.
  if (concept && scene?.whole && !scene.nodes.has(id)) scene = await conceptScene(id, route, rowSize());
  if (!concept || !scene) return null;
  scene.nodes.set(id, featuring(scene.nodes.get(id), named));
  return { concept, scene };
}

/** Where to go if the concept in view is gone: to where its labels went, to a neighbour, or to the top. */
function fallbacks(route) {
  if (!shown.concept || !samePlace(route, shown.route)) return [];
  const neighbours = [...shown.concept.parents.items, ...shown.concept.children.items].slice(0, 5);
  return [shown.concept.id, heir, ...neighbours.map((summary) => summary.id)].filter((id) => id !== null);
}

function onChange(change) {
  note(change);
  for (const id of change.concepts_removed) removed.add(id);
  const followed = heir ?? shown.concept?.id;
  if (removed.has(followed)) {
    const moves = [...Object.values(change.objects), ...Object.values(change.attributes)];
    heir = moves.find(([before, after]) => before === followed && after !== null)?.[1] ?? null;
  }
}

function onReset(reset) {
  noteGap(reset);
  forgetRemovals();
}

enableSearch();
for (const skip of byId("skips").children) skip.addEventListener("click", () => byId(skip.dataset.to).focus());
byId("home").addEventListener("click", () => go({ has: [] }));
byId("add").addEventListener("click", () => offerEditing(null));

export default { name: "order", label: "Order", suits: () => true, prepare: loadScales, load, onChange, onReset };
