// The line of an edge: straight where it can be, and otherwise bowed around the boxes in its way.

export const HEIGHT = 40;
const BOWS = [0, 50, -50, 90, -90, 140, -140, 200, -200];
const STEPS = Array.from({ length: 101 }, (_, step) => step / 100);

const covers = ({ place, width }, [x, y], margin) =>
  Math.abs(x - place[0]) < width / 2 + margin && Math.abs(y - place[1]) < HEIGHT / 2 + margin;

function bowed(from, to, bow) {
  const [[x0, y0], [x1, y1]] = [from.place, to.place];
  const length = Math.hypot(x1 - x0, y1 - y0) || 1;
  const [dx, dy] = [(bow * (y1 - y0)) / length, (bow * (x0 - x1)) / length];
  const at = (t) => [x0 + t * (x1 - x0) + 2 * t * (1 - t) * dx, y0 + t * (y1 - y0) + 2 * t * (1 - t) * dy];
  return STEPS.map(at).filter((point) => !covers(from, point, 2) && !covers(to, point, 2));
}

// An SVG path between two boxes' borders, and its middle. A `bent` one leaves room for a straight one.
export function curve(from, to, nodes, bent) {
  let [best, fewest] = [null, Infinity];
  for (const bow of BOWS.slice(bent ? 1 : 0)) {
    const points = bowed(from, to, bow);
    const probes = points.filter((_, step) => step % 3 === 0);
    const crossed = nodes.filter((node) => node !== from && node !== to && probes.some((point) => covers(node, point, 5)));
    if (crossed.length < fewest) [best, fewest] = [points, crossed.length];
    if (fewest === 0) break;
  }
  if (best.length < 2) best = [from.place, to.place];
  const [start, middle, end] = [best[0], best[best.length >> 1], best.at(-1)];
  const control = middle.map((value, axis) => 2 * value - (start[axis] + end[axis]) / 2);
  return { d: `M ${start} Q ${control} ${end}`, middle };
}
