// The quick way to a graph: columns sorted by when they get their values.

import { button, empty } from "./controls.js";
import { h } from "./dom.js";
import { edit, nodeOf, show, state, view } from "./store.js";
import { box, draggable, dropping, withSelected } from "./variable.js";

// Stages cannot say all that arrows can, so a drawn graph is shown as arrows.
export const inStages = () => (view.mode ?? (state.graph.staged ? "Stages" : "Arrows")) === "Stages";

export const putInStage = (names, stage, fresh = false) => edit("put_in_stage", { names, stage, new: fresh });

// The keys 1 to 9 send a variable to that stage.
export const stageKeys = (name, then = () => {}) =>
  Object.fromEntries([..."123456789"].map((key) => [key, () => (then(), putInStage(withSelected(name), key - 1))]));

function member(name, stage) {
  const step = (by) => (event) => {
    const fresh = event.shiftKey || stage + by < 0;
    putInStage(withSelected(name), fresh ? stage + Math.max(by, 0) : stage + by, fresh);
  };
  const remove = () => edit("remove", { names: withSelected(name) });
  return box(name, { ...stageKeys(name), ArrowLeft: step(-1), ArrowRight: step(1), Delete: remove }, draggable(name));
}

function inTableOrder(names) {
  const position = (name) => state.table.names.indexOf(nodeOf(name).column);
  return [...names].sort((a, b) => position(a) - position(b));
}

const lane = (names, stage) =>
  h(
    "section.lane",
    { "aria-label": `Stage ${stage + 1}`, style: `flex-grow: ${Math.ceil(names.length / 9)}` },
    dropping((dropped) => putInStage(dropped, stage)),
    h("h3", `Stage ${stage + 1}`, h("small", String(names.length))),
    h("div.members", inTableOrder(names).map((name) => member(name, stage))),
  );

const gap = (stage, tag, ...content) =>
  h(tag, { title: "Drop here for a new stage" }, dropping((names) => putInStage(names, stage, true)), content);

export function stages() {
  const { stages, staged } = state.graph;
  if (!staged) {
    const turn = button("Turn into stages", () => edit("turn_into_stages"));
    const back = button("Keep the arrows", () => show({ mode: "Arrows" }), { kind: "primary" });
    const text = "Stages would keep its order, and let each variable cause every later one. Undo brings the arrows back.";
    return empty("This graph is drawn with arrows", text, h("div.row", back, turn));
  }
  if (stages.length === 0) {
    const text =
      "Drag here the columns that were settled earliest, such as age or region. What you could change goes in a " +
      "later stage, and the outcome in the last. Anything earlier may cause anything later.";
    return h("div.board", gap(0, "div.next-lane.first", empty("What came first?", text)));
  }
  return h(
    "div.board",
    stages.map((names, stage) => [gap(stage, "div.gap", stage ? "→" : "+"), lane(names, stage)]),
    gap(stages.length, "div.next-lane", h("b", "+"), "Drop what comes later"),
  );
}
