// How large the drawing is shown, and where its origin lies.

import { HEIGHT } from "./curves.js";
import { show, state, view } from "./store.js";

const MARGIN = 36;
const SMALLEST_FIT = 0.75; // Beneath this names cannot be read, so a larger graph scrolls.

export function bounds() {
  const { nodes } = state.graph;
  const reach = (pick, sign) => [
    pick(...nodes.map(({ place, width }) => place[0] + sign * (width / 2 + MARGIN))),
    pick(...nodes.map(({ place }) => place[1] + sign * (HEIGHT / 2 + MARGIN))),
  ];
  return { low: reach(Math.min, -1), high: reach(Math.max, 1) };
}

// It is fitted once and then keeps still, unless a variable would lie where no scrolling reaches.
export function cameraFor(frame) {
  const { low, high } = bounds();
  if (!view.camera || low.some((edge, axis) => edge + MARGIN < view.camera.origin[axis] - 1)) {
    const [size, room] = [high.map((edge, axis) => edge - low[axis]), [frame.offsetWidth - 16, frame.offsetHeight - 16]];
    const zoom = Math.max(SMALLEST_FIT, Math.min(1, room[0] / size[0], room[1] / size[1]));
    view.camera = { zoom, origin: low.map((edge, axis) => edge - Math.max(0, room[axis] / zoom - size[axis]) / 2) };
  }
  return view.camera;
}

export const fit = () => show({ camera: null });

export function zoomBy(factor) {
  if (view.camera) show({ camera: { ...view.camera, zoom: Math.min(2, Math.max(0.25, view.camera.zoom * factor)) } });
}
