// Cuts long names to fit their boxes, so that names that differ still look different.

const LONGEST = 80;
const PACKAGE = /\b(?:[a-z][a-z\d_]*\.){2,}(?=[A-Z])/g;
const REMARK = /(?<=\S) \([^()]*\)$/;
const RELATION = /^(some|only|every) .*?: \((.*?)(?: after round \d+)?\)+( ?#\d+)?$/s;
const essence = (name) => name.replace(RELATION, "$1…$2$3").replace(REMARK, "…").replace(PACKAGE, "…");
const segmenter = new Intl.Segmenter();
const letters = (text) => Array.from(segmenter.segment(text), ({ segment }) => segment);

/**
 * Return a text for each {name, fits(text)}. A name first loses its packages, as in `java.util.Map`, and a
 * closing remark in brackets, and then its middle. Names that would then look alike also keep the place where they part.
 * The brackets of a relational name hold its target, so it loses the name of its relation instead.
 */
export function shorten(names) {
  const labels = names.map(({ name, fits }) => ({ name, fits, source: fits(name) ? name : essence(name), kept: [] }));
  for (const label of labels) label.text = cut(label);
  for (let round = 0; round < labels.length; round++) {
    const pairs = labels.map((label) => [label, labels.find(({ name, text }) => text === label.text && name !== label.name)]);
    const alike = pairs.filter(([, twin]) => twin).map(([label, twin]) => [label, twin.source]);
    if (!alike.length) break;
    for (const [label, other] of alike) {
      if (other === label.source) Object.assign(label, { source: label.name, kept: [] });
      else label.kept.push(parting(label.source, other));
      label.text = cut(label);
    }
  }
  return labels.map(({ text }) => text);
}

function parting(text, other) {
  const [own, others] = [letters(text), letters(other)];
  const place = own.findIndex((letter, index) => letter !== others[index]);
  return place < 0 ? own.length - 1 : place;
}

/** Keep as many letters as fit: those nearest to the places in `kept` and to the two ends. */
function cut({ source, kept, fits }) {
  if (fits(source)) return source;
  const all = letters(source);
  const toEnd = (index) => Math.min(index, all.length - 1 - index) * (kept.length ? 2 : 1) + 0.5;
  // What follows a parting tells more than what the names share before it.
  const distance = (index) => Math.min(toEnd(index), ...kept.map((place) => (index < place ? 2 * (place - index) : index - place)));
  const nearest = [...all.keys()].sort((a, b) => distance(a) - distance(b));
  for (let size = Math.min(all.length - 1, LONGEST); ; size--) {
    const places = nearest.slice(0, size).sort((a, b) => a - b);
    const pieces = [...places, all.length].map((place, index) => (place > (places[index - 1] ?? -1) + 1 ? "…" : "") + (all[place] ?? ""));
    const text = pieces.join("").replace(/…+/g, "…");
    if (fits(text) || size <= kept.length + 2) return text;
  }
}
