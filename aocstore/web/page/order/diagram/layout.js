// A layered drawing in the manner of Sugiyama: rank, order by barycentres, then straighten.

export const GAP = 16;
const LANE = 6;
const ROW_GAP = 56;
const SWEEPS = 8;

/**
 * Give each box ({id, parents, width, height, pin}) the `x` and `y` of its middle, and return the
 * edges as {child, parent, points}. A `pin` of -1 or 1 keeps a box at the left or right end of its
 * row. The box `centre`, if given, lies at the origin, with its ancestors as close as they can be.
 * A row that is wider than `room` is broken into lines, in the order of the `x` that its boxes have.
 */
export function arrange(boxes, centre, room = Infinity) {
  const byKey = new Map(boxes.map((box) => [box.id, Object.assign(box, { above: [], below: [] })]));
  const edges = boxes.flatMap((child) =>
    child.parents.filter((id) => byKey.has(id)).map((id) => ({ child, parent: byKey.get(id) })),
  );
  rank(boxes, edges, byKey.get(centre));
  const ranks = [];
  for (const box of boxes) (ranks[box.rank] ??= []).push(box);
  const rows = ranks.flatMap((row) => lines(row, room));
  rows.forEach((row, index) => row.forEach((box) => (box.rank = index)));
  // Answers from two revisions may form a cycle. An edge that points the wrong way is left out for now.
  const drawn = edges.filter(({ child, parent }) => parent.rank < child.rank);
  for (const edge of drawn) edge.stops = thread(edge, rows);
  position(rows, room);
  const origin = { x: 0, y: 0, ...byKey.get(centre) };
  for (const box of rows.flat()) Object.assign(box, { x: box.x - origin.x, y: box.y - origin.y });
  return drawn.map(({ child, parent, stops }) => ({ child, parent, points: stops.flatMap(passage).slice(2, -2) }));
}

// An edge runs straight through the whole height of a row and bends only between rows, so it misses tall boxes.
const passage = ({ x, y, height, band }) => [-band, -height, height, band].map((reach) => ({ x, y: y + reach / 2 }));

function rank(boxes, edges, centre) {
  const relax = (step) => boxes.forEach(() => edges.forEach(step));
  for (const box of boxes) box.rank = 0;
  relax(({ child, parent }) => (child.rank = Math.max(child.rank, parent.rank + 1)));
  const heights = new Map(centre ? [[centre, 0]] : []);
  relax(({ child, parent }) => {
    if (heights.has(child)) heights.set(parent, Math.max(heights.get(parent) ?? 0, heights.get(child) + 1));
  });
  const base = centre?.rank;
  for (const [box, height] of heights) box.rank = Math.max(0, base - height);
}

const span = (row) => row.reduce((sum, box) => sum + box.width + GAP, -GAP);

/** Break a row into as few lines of about equal length as fit the room. */
function lines(row, room) {
  if (row.length === 1 || span(row) <= room) return [row];
  row.sort((a, b) => a.x - b.x);
  for (let size = row.length - 1; ; size--) {
    const number = Math.ceil(row.length / size);
    const end = (line) => Math.ceil((line * row.length) / number);
    const broken = Array.from({ length: number }, (_, line) => row.slice(end(line), end(line + 1)));
    // The edges of the other lines pass through each line.
    const lanes = (line) => row.filter((box) => !line.includes(box) && box.parents.length).length * LANE;
    if (size <= 1 || broken.every((line) => span(line) + lanes(line) <= room)) return broken;
  }
}

/** Reserve a gap for an edge in each row that it crosses, so that it passes behind no box. */
function thread({ child, parent }, rows) {
  const stops = [parent];
  for (let row = parent.rank + 1; row <= child.rank; row++) {
    const stop = row === child.rank ? child : { width: LANE - GAP, height: 0, above: [], below: [] };
    if (stop !== child) (rows[row] ??= []).push(stop);
    stop.above.push(stops.at(-1));
    stops.at(-1).below.push(stop);
    stops.push(stop);
  }
  return stops;
}

function position(rows, room) {
  let top = 0;
  for (const row of rows) {
    const height = Math.max(...row.map((box) => box.height));
    for (const box of row) Object.assign(box, { y: top + height / 2, band: height });
    top += height + (row.some(({ below }) => below.length) ? ROW_GAP : 2 * GAP);
    spread(row, () => 0);
  }
  const mean = (box, others) => (others.length ? others.reduce((sum, { x }) => sum + x, 0) / others.length : box.x);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const [side, order] = sweep % 2 ? ["below", rows.toReversed()] : ["above", rows];
    for (const row of order) {
      const wish = (box) => mean(box, sweep < SWEEPS - 2 ? box[side] : [...box.above, ...box.below]);
      row.sort((a, b) => (a.pin ?? 0) - (b.pin ?? 0) || wish(a) - wish(b));
      spread(row, wish);
    }
  }
  // Rows that drift sideways widen the picture, which then shrinks to fit. Pull them under the widest row.
  const widest = rows.reduce((best, row) => (span(row) > span(best) ? row : best), []);
  if (!widest.length) return;
  const middle = mean(null, widest);
  const reach = Math.max(span(widest), Math.min(room, 420)) / 2;
  for (const row of rows) spread(row, (box) => box.x - middle, reach);
}

/** Set the `x` of a row's boxes: in order, within `reach` of zero, and as near to `wish(box)` as they fit. */
function spread(row, wish, reach = Infinity) {
  const runs = [];
  let used = 0;
  for (const box of row) {
    box.packed = used + box.width / 2;
    used += box.width + GAP;
    let run = { boxes: [box], shift: wish(box) - box.packed };
    while (runs.length && runs.at(-1).shift > run.shift) {
      const left = runs.pop();
      const boxes = [...left.boxes, ...run.boxes];
      run = { boxes, shift: (left.shift * left.boxes.length + run.shift * run.boxes.length) / boxes.length };
    }
    runs.push(run);
  }
  for (const { boxes, shift } of runs) {
    for (const box of boxes) box.x = box.packed + Math.min(Math.max(shift, -reach), reach - used + GAP);
  }
}
