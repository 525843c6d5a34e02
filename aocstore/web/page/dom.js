// Small pieces of markup. Children are appended as nodes or text, so no name is ever parsed as HTML.

export const byId = (id) => document.getElementById(id);
export const number = (value) => value.toLocaleString("en");
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const sentence = (message) => message[0].toUpperCase() + message.slice(1);

/** Make an element. Keys such as `onclick` add listeners. Values of false and null are left out. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) made.setAttribute(name, value);
  }
  made.append(...present(children));
  return made;
}

const present = (children) => children.flat(Infinity).filter((child) => child !== false && child != null);

export const badge = (text, kind = "") => element("span", { class: `badge ${kind}` }, text);
export const joined = (items, separator) => items.flatMap((item, at) => [at > 0 && separator, item].flat());

/** Replace a panel's content, keeping the focus on the control with the same `data-key`, and what is being typed there. */
export function refill(panel, ...children) {
  const active = panel.contains(document.activeElement) ? document.activeElement : null;
  const selection = [active?.selectionStart, active?.selectionEnd, active?.selectionDirection];
  const fresh = element("div", {}, ...children);
  panel.replaceChildren(...fresh.childNodes);
  if (!active) return;
  const twin = [...panel.querySelectorAll("[data-key]")].find((each) => each.dataset.key === active.dataset.key);
  if (twin && selection[0] != null) {
    if (active.value !== active.defaultValue) twin.value = active.value;
    twin.setSelectionRange(...selection);
  }
  panel.tabIndex = -1;
  (twin ?? panel).focus({ preventScroll: true });
}

/** The listeners of a text field that acts on Enter, or when the user leaves it with a changed value. */
export const whenEntered = (act) => ({
  onkeydown: ({ key, target }) => key === "Enter" && act(target),
  // A refresh also takes the focus from the field, but then it has left the page.
  onblur: ({ target }) => queueMicrotask(() => target.isConnected && target.value !== target.defaultValue && act(target)),
});

/** The offset of the last page, for when a list has shrunk and the page in view is gone. */
export const lastPage = (total, size) => Math.max(0, Math.ceil(total / size) - 1) * size;

let noticeTimer;

/** Show a line over the view for a few seconds. */
export function notify(text) {
  byId("notice").textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => byId("notice").replaceChildren(), 7000);
}

let pressed = false;
addEventListener("pointerdown", (event) => (pressed = event.button === 0));
for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, () => (pressed = false));

/** Wait until a click in progress ends. Replacing its button now would lose the click. */
export async function pointerAtRest() {
  while (pressed) await pause(30);
}

export const nextEvent = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
export const report = (error) => notify(error.message);
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
