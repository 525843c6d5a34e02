// The page's views, in the order of their tabs.
//
// A view has a `name` for the address and for the id of its <main>, and a `label` for its tab.
// `suits(store)` tells whether the store has its kind of data. `load(store)` asks the server for all
// that the address names, and returns a function that shows it and gives the tab's title. A view may
// also have `onChange(change)`, which hears each change to the store before the next `load`,
// and `onReset({revision})`, which hears that some changes were missed.
// hooks.js lists what a view may take over from the others.

import components from "./components/view.js";
import findings from "./findings/view.js";
import order from "./order/view.js";
import rules from "./rules/view.js";

export const VIEWS = [order, findings, components, rules];
