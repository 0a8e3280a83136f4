// The line of an edge: straight where it can be, and otherwise bowed around the boxes in its way.

export const HEIGHT = 40;
const BOWS = [0, 50, -50, 90, -90, 140, -140, 200, -200];
const steps = (count) => Array.from({ length: count + 1 }, (_, step) => step / count);
const [COARSE, FINE] = [steps(24), steps(160)];

const covers = (node, point, margin) =>
  Math.abs(point[0] - node.place[0]) < node.width / 2 + margin && Math.abs(point[1] - node.place[1]) < HEIGHT / 2 + margin;

// The point at each fraction of the way.
function bowed([x0, y0], [x1, y1], bow) {
  const length = Math.hypot(x1 - x0, y1 - y0) || 1;
  const [dx, dy] = [(bow * (y1 - y0)) / length, (bow * (x0 - x1)) / length];
  return (t) => [x0 + t * (x1 - x0) + 2 * t * (1 - t) * dx, y0 + t * (y1 - y0) + 2 * t * (1 - t) * dy];
}

function clearest(lines, obstacles) {
  let [best, fewest] = [null, Infinity];
  for (const line of lines) {
    const probes = COARSE.map(line);
    const crossed = obstacles.filter((node) => probes.some((point) => covers(node, point, 6))).length;
    if (crossed < fewest) [best, fewest] = [line, crossed];
    if (fewest === 0) break;
  }
  return best;
}

// An SVG path between two boxes' borders, and its middle. A `bent` one leaves room for a straight one.
export function curve(from, to, nodes, bent) {
  const lines = BOWS.slice(bent ? 1 : 0).map((bow) => bowed(from.place, to.place, bow));
  const line = clearest(lines, nodes.filter((node) => node !== from && node !== to));
  const first = FINE.find((t) => !covers(from, line(t), 2)) ?? 0;
  const last = FINE.findLast((t) => !covers(to, line(t), 2)) ?? 1;
  const [start, middle, end] = [first, (first + last) / 2, last].map(line);
  const control = middle.map((value, axis) => 2 * value - (start[axis] + end[axis]) / 2);
  return { d: `M ${start} Q ${control} ${end}`, middle };
}
