// Keeps the page in step with the address and with the store.

import { fields, linkTo, onAddress } from "./address.js";
import { get } from "./client/api.js";
import { listen } from "./client/events.js";
import { byId, count, element, pause, pointerAtRest, refill, report } from "./dom.js";
import { useHooksOf } from "./hooks.js";
import { VIEWS } from "./views.js";

const REST_MILLISECONDS = 300;

/** What the server last said: the answers of `service`, `info` and `contents`, in one object. */
let store = null;
let latest = 0;

/** Load the view that the address names. Only the latest call is shown. */
async function showView() {
  const call = ++latest;
  const offered = VIEWS.filter((view) => view.suits(store));
  const view = offered.find(({ name }) => name === (fields().get("view") ?? "order")) ?? offered[0];
  useHooksOf(offered, store);
  document.body.ariaBusy = "true";
  const show = await view.load(store).catch(report);
  await pointerAtRest();
  if (call !== latest) return;
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== view.name;
  document.body.dataset.view = view.name;
  refill(byId("views"), offered.length > 1 && offered.map((each) => tab(each, each === view)));
  if (show) document.title = [show(), store.name, "aocstore"].filter(Boolean).join(" · ");
  document.body.ariaBusy = "false";
}

function tab({ name, label }, isCurrent) {
  const href = linkTo({ view: name !== "order" && name });
  return element("a", { href, "aria-current": isCurrent && "page", "data-key": name }, label);
}

async function refreshAll() {
  store = Object.assign({}, ...(await Promise.all([get("service"), get("info"), get("contents")])));
  const totals = ["object", "attribute", "concept"].map((noun) => count(store[`${noun}s`], noun));
  byId("totals").textContent = [...totals, `revision ${store.revision}`].join(" · ");
  byId("store-name").textContent = store.name;
  document.body.classList.toggle("writable", !store.read_only);
  await showView();
}

let stale = false;
let catchingUp = false;

/** Refresh the page. However fast changes come, each refresh is followed by a pause at least as long. */
async function catchUp() {
  stale = true;
  if (catchingUp) return;
  catchingUp = true;
  while (stale) {
    stale = false;
    const start = performance.now();
    await refreshAll().catch(report);
    await pause(Math.max(REST_MILLISECONDS, performance.now() - start));
  }
  catchingUp = false;
}

function onChange(change) {
  for (const view of VIEWS) view.onChange?.(change);
  catchUp();
}

function onReset() {
  for (const view of VIEWS) view.onReset?.();
  catchUp();
}

function onConnection(live) {
  const label = byId("connection");
  if (live && label.className === "lost") catchUp();
  label.className = live ? "live" : "lost";
  label.textContent = live ? "live" : "reconnecting";
}

onAddress(() => store && showView());
while (!(await refreshAll().then(() => true, report))) await pause(2000);
listen(store.revision, { onChange, onConnection, onReset });
