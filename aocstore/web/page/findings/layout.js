// Places the few classes of a picture in rows, with bases above their subclasses.

const GAP = { x: 14, y: 38 };

/** Give each box, which has a `width`, a `height` and `bases`, its `x`, `y` and the `floor` of its row. Returns the whole size. */
export function arrange(boxes) {
  const children = new Map(boxes.map((box, place) => [box, boxes.filter(({ bases }) => bases.includes(place))]));
  const levels = new Map(boxes.map((box) => [box, 0]));
  // A fixed number of passes also ends for a cycle of bases.
  for (const _ of boxes) {
    for (const box of boxes) levels.set(box, Math.max(0, ...children.get(box).map((child) => levels.get(child) + 1)));
  }
  const rows = [...Map.groupBy(boxes, (box) => levels.get(box))].sort(([one], [other]) => one - other).map(([, row]) => row);
  // Siblings stand together in the lowest row.
  rows[0].sort((one, other) => Math.max(-1, ...one.bases) - Math.max(-1, ...other.bases));
  const centre = (box) => (box.x ?? 0) + box.width / 2;
  for (const row of rows) {
    const wanted = new Map(row.map((box) => [box, mean(children.get(box).map(centre))]));
    row.sort((one, other) => wanted.get(one) - wanted.get(other));
    let edge = -Infinity;
    for (const box of row) {
      box.x = Math.max(edge, wanted.get(box) - box.width / 2);
      edge = box.x + box.width + GAP.x;
    }
    const shift = mean(row.map((box) => centre(box) - wanted.get(box)));
    for (const box of row) box.x -= shift;
  }
  const left = Math.min(...boxes.map(({ x }) => x));
  let top = 0;
  for (const row of rows.toReversed()) {
    const floor = top + Math.max(...row.map(({ height }) => height));
    for (const box of row) Object.assign(box, { x: box.x - left, y: top, floor });
    top = floor + GAP.y;
  }
  return { width: Math.max(...boxes.map(({ x, width }) => x + width)), height: top - GAP.y };
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
