// What a view that suits the store may take over from the others.
//
// `removeObject(name, store)` and `editObject(name, store)` open the view's own dialog and give true, or give
// false to leave it to the order's. Both may be async. The name is null for a new object.
// `attributeLabel(name)` gives a readable label, or null for an attribute that it does not know.
// `searchRoute` names a route that finds attributes by those labels.
// `objectLink(name, data)` gives a link to the view's own place for an object with this JSON text, or null.
// `prepare(store)` is awaited after each change to the store, before any view loads.

let views = [];
let store = null;

export function useHooksOf(offered, latest) {
  [views, store] = [offered, latest];
}

/** Tell whether some view has dealt with an object through this hook. */
export async function takenOver(hook, name) {
  for (const view of views) if (await view[hook]?.(name, store)) return true;
  return false;
}

export const searchRoute = () => views.find((view) => view.searchRoute)?.searchRoute ?? "search";
export const objectLinks = (name, data) => views.map((view) => view.objectLink?.(name, data));

export const attributeLabel = (name) => views.map((view) => view.attributeLabel?.(name)).find(Boolean) ?? name;
