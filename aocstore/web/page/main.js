// Keeps the page in step with the address and with the store.

import { fields, linkTo, onAddress } from "./address.js";
import { get, restarted } from "./client/api.js";
import { listen } from "./client/events.js";
import { dialogsClosed } from "./dialog.js";
import { byId, count, element, notify, pause, pointerAtRest, refill, report } from "./dom.js";
import { useHooksOf } from "./hooks.js";
import { VIEWS } from "./views.js";

const REST_MILLISECONDS = 300;
const RETRY_MILLISECONDS = 2000;
const EARLIER = "aocstore-earlier-store";

/** What the server last said: the answers of `service`, `info` and `contents`, in one object. */
let store = null;
let latest = 0;
let shownAddress = null;

/** Load the view that the address names. Only the latest call is shown. */
async function showView() {
  const call = ++latest;
  const offered = VIEWS.filter((view) => view.suits(store));
  const view = offered.find(({ name }) => name === (fields().get("view") ?? "order")) ?? offered[0];
  useHooksOf(offered, store);
  document.body.ariaBusy = "true";
  const { show, error } = await view.load(store).then((show) => ({ show }), (error) => ({ error }));
  await pointerAtRest();
  if (call !== latest) return;
  // What was drawn for another address must not be acted on.
  const isWrong = Boolean(error) && shownAddress !== location.hash;
  byId("failure").hidden = !isWrong;
  for (const main of document.querySelectorAll("main")) main.hidden = isWrong || main.id !== view.name;
  document.body.dataset.view = view.name;
  refill(byId("views"), offered.length > 1 && offered.map((each) => tab(each, each === view)));
  if (error) showFailure(error, isWrong, call);
  else {
    document.title = [show(), store.name, "aocstore"].filter(Boolean).join(" · ");
    shownAddress = location.hash;
  }
  document.body.ariaBusy = "false";
}

function showFailure(error, inPlaceOfView, call) {
  if (inPlaceOfView) byId("failure").querySelector("[role=alert]").textContent = error.message;
  else report(error);
  if (error.mayPass) setTimeout(() => call === latest && showView(), RETRY_MILLISECONDS);
}

function tab({ name, label }, isCurrent) {
  const href = linkTo({ view: name !== "order" && name });
  return element("a", { href, "aria-current": isCurrent && "page", "data-key": name }, label);
}

async function refreshAll() {
  const fresh = Object.assign({}, ...(await Promise.all([get("service"), get("info"), get("contents")])));
  await Promise.all(VIEWS.map((view) => view.suits(fresh) && view.prepare?.(fresh)));
  store = fresh;
  const totals = ["object", "attribute", "concept"].map((noun) => count(store[`${noun}s`], noun));
  byId("totals").textContent = [...totals, `revision ${store.revision}`].join(" · ");
  byId("store-name").textContent = store.name;
  document.body.classList.toggle("writable", !store.read_only);
  await showView();
}

async function refresh() {
  while (!(await refreshAll().then(() => true, report))) await pause(RETRY_MILLISECONDS);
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
    await refresh();
    await pause(Math.max(REST_MILLISECONDS, performance.now() - start));
  }
  catchingUp = false;
}

function onChange(change) {
  for (const view of VIEWS) view.onChange?.(change);
  catchUp();
}

function onReset(reset) {
  for (const view of VIEWS) view.onReset?.(reset);
  catchUp();
}

function onConnection(live) {
  const label = byId("connection");
  if (live && label.className === "lost") catchUp();
  label.className = live ? "live" : "lost";
  label.textContent = live ? "live" : "no answer";
}

/** Another run of the server may have another store, mode or page, so nothing of this one is kept. */
async function startAnew() {
  await dialogsClosed();
  sessionStorage.setItem(EARLIER, store?.name ?? "");
  location.reload();
}

function tellOfRestart() {
  const earlier = sessionStorage.getItem(EARLIER);
  sessionStorage.removeItem(EARLIER);
  if (!earlier) return;
  const name = earlier === store.name ? store.name : `${store.name} in place of ${earlier}`;
  notify(`The server was restarted. It serves ${name}${store.read_only ? ", read-only" : ""}.`);
}

restarted.then(startAnew);
byId("failure").querySelector("button").addEventListener("click", showView);
onAddress(() => store && showView());
await refresh();
tellOfRestart();
listen(store.revision, { onChange, onConnection, onReset });
