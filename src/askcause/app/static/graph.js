// The graph's screen: the columns and the text, the stages or the drawing, and the plan.

import { arrows, isCrowded } from "./arrows.js";
import { fit, zoomBy } from "./camera.js";
import { button, checkbox, dialog, field, fileButton } from "./controls.js";
import { h, part } from "./dom.js";
import { inspector } from "./inspector.js";
import { plan } from "./plan.js";
import { inStages, stages } from "./stages.js";
import { act, download, edit, observed, show, state, stem, upload, view } from "./store.js";
import { suggestions } from "./suggestions.js";
import { text } from "./text.js";
import { tray } from "./tray.js";
import { roleOf, ROLES } from "./variable.js";

const EXPORTS = { txt: "Graph file (text)", dot: "Graph file (DOT)", png: "Picture (PNG)", svg: "Picture (SVG)" };

const travel = (way) => act(way).then(() => state.graph.staged || show({ mode: "Arrows" }));
const openGraph = (file) => upload("graph", file).then(() => show({ mode: null, camera: null }));

function addHiddenCause() {
  const name = h("input", { required: true, placeholder: "Such as Loyalty or Health" });
  const effects = new Set(view.selected.filter((one) => observed().includes(one)));
  const effect = (one) => checkbox(one, effects.has(one), (on) => (on ? effects.add(one) : effects.delete(one)));
  dialog("Add a hidden cause", (close) => {
    const onsubmit = async (event) => {
      event.preventDefault();
      if ((await edit("add_hidden_cause", { name: name.value, of: [...effects] })).problem) return;
      close();
      show({ mode: "Arrows", camera: null });
    };
    return h(
      "form.stack",
      { onsubmit },
      h("p", "Something that matters but is not in the table. The plan will work around it, or say that it cannot."),
      field("Its name", name),
      h("fieldset", h("legend", "It affects"), h("div.checks", observed().map(effect))),
      h("div.row", h("button.primary", "Add it"), button("Cancel", close)),
    );
  });
}

function save() {
  dialog("Save or export", (close) => {
    const choice = ([suffix, words]) =>
      button(words, () => (close(), download(`export/graph.${suffix}`, `${stem()}-graph.${suffix}`)));
    const about = "A graph file opens here, in Python and on the command line. A picture shows the plan, with a legend.";
    return [h("p", about), h("div.pairs", Object.entries(EXPORTS).map(choice)), h("div.row", button("Cancel", close))];
  });
}

function tools() {
  const { nodes, can_undo, can_redo } = state.graph;
  const mode = (name) => button(name, () => show({ mode: name, camera: null }), { "aria-pressed": inStages() === (name === "Stages") });
  return [
    h("div.switch", { role: "group", "aria-label": "View" }, mode("Stages"), mode("Arrows")),
    button("Undo", () => travel("undo"), { disabled: !can_undo, title: "Ctrl+Z" }),
    button("Redo", () => travel("redo"), { disabled: !can_redo, title: "Ctrl+Shift+Z" }),
    button("Add a hidden cause", addHiddenCause, { disabled: nodes.length === 0 }),
    h("span.spring"),
    fileButton("Open graph", openGraph),
    button("Save or export", save, { disabled: nodes.length === 0 }),
  ];
}

function hint() {
  if (inStages()) return "Earlier to later, left to right. Ctrl-click picks several. Keys: 1 to 9, or ← →, move a column.";
  if (isCrowded()) return `Too many arrows to draw at once (${state.graph.edges.length.toLocaleString("en")}). Select a variable to see its own.`;
  return "Drag from a variable's dot to draw an arrow. Click an arrow to reverse or delete it.";
}

const rolesShown = () => Object.keys(ROLES).filter((role) => state.graph.nodes.some(({ name }) => roleOf(name) === role));

const beneath = () => [
  h("div", h("div.legend", rolesShown().map((role) => h("span", h(`i.${role}`), ROLES[role]))), h("small", hint())),
  !inStages() &&
    state.graph.nodes.length > 0 &&
    h(
      "div.zoom",
      button("Tidy", () => edit("tidy").then(fit), { kind: "small" }),
      button("−", () => zoomBy(0.8), { kind: "small", label: "Zoom out" }),
      button("+", () => zoomBy(1.25), { kind: "small", label: "Zoom in" }),
      button("Fit", fit, { kind: "small" }),
    ),
];

// These come first, since the canvas is fitted to the room that these leave.
const toolbar = part("div.toolbar", () => [inStages(), state.graph.can_undo, state.graph.can_redo, !state.graph.nodes.length], tools);
const key = part("div.beneath", () => [rolesShown(), hint(), !state.graph.nodes.length], beneath);
const canvas = part(
  "div.canvas",
  () => [inStages(), state.graph, state.plan, state.suggestions, view.selected, view.edge, view.camera],
  () => (inStages() ? stages() : arrows(canvas)),
);

document.addEventListener("keydown", (event) => {
  if (!graphScreen.isConnected || event.target.closest("textarea, input:not([type=checkbox]), dialog")) return;
  const letter = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
  if (letter === "z" || letter === "y") {
    event.preventDefault();
    travel(letter === "y" || event.shiftKey ? "redo" : "undo");
  } else if (event.key === "Escape") {
    show({ selected: [], edge: null });
  } else if (view.edge && ["Delete", "Backspace"].includes(event.key)) {
    const [a, b, symbol] = view.edge;
    edit("disconnect", { a, b, symbol });
    show({ edge: null });
  }
});

export const graphScreen = h(
  "div.graph-screen",
  h("aside.side.left", tray, text),
  h("section.middle", { "aria-label": "The graph" }, toolbar, canvas, key),
  h("aside.side.right", plan, inspector, suggestions),
);
