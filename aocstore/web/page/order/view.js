// The order: a Hasse diagram around one concept, with its panels.

import { note, showActivity } from "./panels/activity.js";
import * as address from "../address.js";
import { get } from "../client/api.js";
import { loadDetails, showConcept, showOverview, showSelection } from "./panels/details.js";
import { draw, rowSize } from "./diagram/diagram.js";
import { byId, notify } from "../dom.js";
import { offerAddition } from "./panels/editing.js";
import { featuring } from "./panels/names.js";
import { loadNarrowing, showNarrowing } from "./panels/narrowing.js";
import { currentRoute, go, record } from "./route.js";
import { classify, conceptScene, fitsWhole, selectionScene, topScene, wholeScene } from "./diagram/scene.js";
import { enableSearch } from "./panels/search.js";

let info = null;
let shown = { address: null, concept: null };
let heir = null;
const removed = new Set();

const reload = () => address.go(location.hash || "#", true);

async function load(store) {
  info = store;
  const route = currentRoute();
  let [view, narrowing] = await Promise.all([loadView(route), loadNarrowing(route.has)]);
  const candidates = view ? [] : fallbacks(route.concept);
  let successor;
  while (!view) {
    successor = candidates.shift();
    view = await loadView({ concept: successor ?? null, object: null, has: route.has, up: 0, down: 0 });
  }
  return () => {
    if (successor !== undefined) {
      record({ concept: successor }, true);
      notify(`Concept #${route.concept} is no longer in the store. Showing ${view.concept?.title ?? "the overview"}.`);
    }
    showActivity();
    showNarrowing(narrowing, reload);
    showPlace(view);
    return view.concept?.title;
  };
}

function showPlace(view) {
  const moved = shown.address !== location.hash;
  if (view.concept?.id !== shown.concept?.id) byId("details").scrollTop = 0;
  shown = { address: location.hash, concept: view.concept };
  if (!removed.has(view.concept?.id)) forgetRemovals();
  draw(view.scene, moved);
  byId("empty").hidden = view.scene.nodes.size > 0;
  if (view.concept) showConcept(view.concept, reload);
  else if (view.place) showSelection(view.place);
  else showOverview(info);
}

function forgetRemovals() {
  removed.clear();
  heir = null;
}

/** The scene and details of a route, or null if its concept is gone. */
async function loadView(route) {
  let id = route.concept;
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
  if (removed.has(id)) return null;
  let [concept, scene] = await Promise.all([
    loadDetails(id, route.object),
    fitsWhole(info) ? wholeScene(id) : conceptScene(id, route, rowSize()),
  ]);
  // The order may have outgrown a whole picture since `info` was read.
  if (concept && scene?.whole && !scene.nodes.has(id)) scene = await conceptScene(id, route, rowSize());
  if (!concept || !scene) return null;
  scene.nodes.set(id, featuring(scene.nodes.get(id), concept.object));
  return { concept, scene };
}

/** Where to go if the concept in view is gone: to where its labels went, to a neighbour, or to the top. */
function fallbacks(id) {
  if (shown.concept?.id !== id) return [null];
  const neighbours = [...shown.concept.parents.items, ...shown.concept.children.items].slice(0, 5);
  return [...(heir === null ? [] : [heir]), ...neighbours.map((summary) => summary.id), null];
}

function onChange(change) {
  note(change);
  const route = currentRoute();
  if (!address.fields().has("view") && route.object !== null && Object.hasOwn(change.objects, route.object)) {
    const concept = change.objects[route.object][1];
    record(concept === null ? { ...route, object: null } : { concept, object: route.object }, true);
  }
  for (const id of change.concepts_removed) removed.add(id);
  const followed = heir ?? shown.concept?.id;
  if (removed.has(followed)) {
    const moves = [...Object.values(change.objects), ...Object.values(change.attributes)];
    heir = moves.find(([before, after]) => before === followed && after !== null)?.[1] ?? null;
  }
}

enableSearch();
byId("home").addEventListener("click", () => go({ has: [] }));
byId("add").addEventListener("click", offerAddition);

export default { name: "order", label: "Order", suits: () => true, load, onChange, onReset: forgetRemovals };
