// The dialogs that add, edit and remove objects. The diagram learns of an edit from the stream of changes.

import { edit, get, lookUp, send } from "../../client/api.js";
import { checkedJson, labelled, openDialog } from "../../dialog.js";
import { count, element, notify, report } from "../../dom.js";
import { takenOver } from "../../hooks.js";
import { currentRoute, go } from "../route.js";
import { wholeName } from "./text.js";

const hasBreak = (text) => /[\r\n]/.test(text);
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export const offerEditing = (name) => offer("editObject", name, openForm).catch(report);
export const offerRemoval = (name) => offer("removeObject", name, confirmRemoval).catch(report);

let scales = [];
let isOpening = false;

/** With the scales at hand, the form for a new object opens before the next key is pressed. */
export async function loadScales() {
  ({ scales } = await get("scales"));
}

/** Opening may need the server, and a second click meanwhile must not bring a second dialog. */
async function offer(hook, name, open) {
  if (isOpening) return;
  isOpening = true;
  try {
    if (!(await takenOver(hook, name))) await open(name);
  } finally {
    isOpening = false;
  }
}

function confirmRemoval(name) {
  openDialog({
    title: ["Remove ", wholeName("object", name), "?"],
    content: element("p", {}, "Its attributes and data leave the store with it. This cannot be undone."),
    action: "Remove",
    danger: true,
    act: async (_, signal) => {
      await edit({ op: "remove_object", object: name }, signal);
      notify(`Removed ${name}.`);
    },
    explain: (error) => (error.status === 404 ? `${name} is no longer in the store.` : inWords(error)),
  });
}

/** Offer the form for an object, or for a new one if `name` is null. */
async function openForm(name) {
  const old = name === null ? null : await lookUp("object", name);
  if (name !== null && !old) return notify(`${name} is no longer in the store.`);
  const nameField = element("input", { autocomplete: "off", spellcheck: "false", required: true });
  const values = valueFields(old?.values ?? {});
  const plain = attributeField(scales.length > 0, old ? (old.plain ?? old.attributes) : scales.length ? [] : currentRoute().has);
  const data = element("textarea", { class: "code", rows: old?.data ? 7 : 2, spellcheck: "false" }, old?.data ?? "");
  const chosenName = () => name ?? nameField.value.trim();

  async function act(_, signal) {
    const object = chosenName();
    if (!object) throw new Error("A name needs more than blanks.");
    const dataText = data.value === data.defaultValue ? null : checkedJson(data.value.trim() ? data.value : "null");
    if (old) await requireUnchanged(old, signal);
    const edits = editsFor(object, old, values.read(), plain.read()).map((one) => JSON.stringify(one));
    // The data goes as it was typed, so that no number is rounded on the way.
    if (dataText) edits[0] = `${edits[0].slice(0, -1)},"data":${dataText}}`;
    await send("POST", "edits", `{"edits":[${edits}]}`, signal);
    go({ object });
  }

  openDialog({
    title: old ? ["Edit ", wholeName("object", name)] : "Add an object",
    content: [!old && labelled("Name", nameField), values.node, ...plain.nodes, labelled("Data, as JSON", data)],
    action: old ? "Save" : "Add",
    wide: scales.length > 6,
    act,
    explain: (error) => (error.status === 409 ? `There is already an object named ${chosenName()}. Choose another name, or find that one and edit it.` : inWords(error)),
  });
}

/** A field for each scaled column. `read` gives the row, or null if no field was changed. */
function valueFields(present) {
  const fields = scales.map(({ column, kind }) => {
    const value = Object.hasOwn(present, column) ? present[column] : "";
    const input = hasBreak(value) ? element("textarea", {}, value) : element("input", { value, autocomplete: "off", spellcheck: "false" });
    return { column, kind, value, input, start: input.value };
  });
  const isChanged = ({ input, start }) => input.value !== start;
  const cell = (field) => [field.column, isChanged(field) ? field.input.value.trim() : field.value];
  const shown = fields.filter(({ kind }) => kind !== "skip");
  return {
    node: element("div", { class: "columns" }, shown.map(({ column, input }) => labelled(column, input))),
    read: () => (fields.some(isChanged) ? Object.fromEntries(fields.map(cell).filter(([, value]) => value)) : null),
  };
}

/** The field for the attributes that no value gives. New lines lose their blanks, but present names stay exact. */
function attributeField(isScaled, present) {
  const [kept, lines] = [present.filter(hasBreak), new Set(present.filter((name) => !hasBreak(name)))];
  const area = element("textarea", { rows: isScaled ? 2 : 7, spellcheck: "false" }, [...lines].join("\n"));
  const note = kept.length > 0 && element("p", { class: "quiet" }, `It also keeps ${count(kept.length, "attribute")} with a line break.`);
  return {
    nodes: [labelled(`${isScaled ? "Other attributes" : "Attributes"}, one a line`, area), note],
    read: () => [...kept, ...area.value.split("\n").map((line) => (lines.has(line) ? line : line.trim())).filter(Boolean)],
  };
}

/** The edits that save a form. The first may be given data. */
function editsFor(object, old, values, plain) {
  if (!values) {
    const scaled = old?.plain ? old.attributes.filter((name) => !old.plain.includes(name)) : [];
    return [{ op: old ? "set_object" : "add_object", object, attributes: [...scaled, ...plain] }];
  }
  // A row replaces the whole object, and does not ask whether its name is taken.
  return [
    ...(old ? [] : [{ op: "add_object", object, attributes: [] }]),
    { op: "set_row", object, values, attributes: plain },
  ];
}

/** Saving replaces all of an object, which would undo what someone else did while the form was open. */
async function requireUnchanged(old, signal) {
  const now = await lookUp("object", old.name, signal);
  if (!now) throw new Error(`${old.name} is no longer in the store.`);
  // Thresholds come and go with the values of other objects.
  const own = ({ plain, attributes, values, data }) => [plain ?? attributes, values, data];
  if (!same(own(now), own(old))) throw new Error(`${old.name} was changed while this form was open. Cancel, and edit it anew.`);
  old.attributes = now.attributes;
}

const inWords = ({ message }) => message.replace(/^edit \d+: (.)/, (_, first) => first.toUpperCase());
