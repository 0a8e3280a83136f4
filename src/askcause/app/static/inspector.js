// The selected variable: why the plan treats it so, and every edit of it that needs no mouse.

import { edgeButtons } from "./arrows.js";
import { button, checkbox, complain, counted, notice, select } from "./controls.js";
import { h, part } from "./dom.js";
import { inStages, putInStage } from "./stages.js";
import { columnOf, edit, nodeOf, state, view } from "./store.js";
import { roleOf, ROLES, under } from "./variable.js";

const SIGNS = { "<->": "↔", "->": "→", "<-": "←", "--": "—" };
const withSigns = (text) => text.replace(/ (<->|->|<-|--)(?= )/g, (_, symbol) => ` ${SIGNS[symbol]}`);

function why(name) {
  const [reason, path, node] = [under(state.plan.reasons, name), under(state.plan.paths, name), nodeOf(name)];
  const problem = node?.hidden ? null : columnOf(name)?.problem;
  return [
    reason && h("p.reason", withSigns(reason)),
    path && h("p.path", withSigns(path.text)),
    problem && notice("caution", problem),
    node && !node.hidden && !node.column &&
      notice("caution", `The table has no column ${name}. Mend its name in the text, or take it out and add it as a hidden cause.`),
  ];
}

// A choice that takes effect on a button, since the arrow keys change a closed list at every press.
function chooseThen(label, options, text, apply) {
  let chosen = null;
  const list = select(label, [[null, `${label}…`], ...options], null, (value) => (chosen = value));
  const go = () => (chosen === null ? complain(`Choose from “${label}” first.`) : apply(chosen));
  return h("div.inline", list, button(text, go));
}

function stageChoice(names) {
  const { stages } = state.graph;
  const options = [
    ...stages.map((_, stage) => [[stage, false], `Stage ${stage + 1}`]),
    ...stages.map((_, stage) => [[stage, true], `A new stage before ${stage + 1}`]),
    [[stages.length, true], "A new last stage"],
  ];
  return chooseThen("Put in stage", options, "Move", (choice) => putInStage(names, ...choice));
}

function arrowsOf(name) {
  const others = state.graph.nodes.filter((node) => node.name !== name).map((node) => [node.name, node.name]);
  const own = state.graph.edges.filter(([a, b]) => a === name || b === name);
  const line = (edge) => h("li", h("span", withSigns(`${edge[0]} ${edge[2]} ${edge[1]}`)), edgeButtons(edge));
  return [chooseThen("Draw an arrow to", others, "Draw", (b) => edit("connect", { a: name, b })), h("ul.edges", own.map(line))];
}

function draw() {
  const names = view.selected;
  if (names.length === 0) return state.plan.method && h("p.faint", "Click a variable to see why it is in or out.");
  const [name] = names;
  const [single, placed] = [names.length === 1, names.filter(nodeOf)];
  const node = single && nodeOf(name);
  const sorting = inStages() && state.graph.staged;
  return [
    h("div.titled", h("h2", single ? name : counted(names.length, "variable")), node && roleOf(name) && h(`span.badge.${roleOf(name)}`, ROLES[roleOf(name)])),
    single && why(name),
    node && checkbox("Randomised: assigned by chance alone", node.randomised, (on) => edit("mark_randomised", { name, on })),
    sorting ? stageChoice(names) : node && arrowsOf(name),
    !sorting && placed.length < names.length && button("Add to the graph", () => edit("add", { names })),
    placed.length > 0 && button("Take out of the graph", () => edit("remove", { names }), { kind: "quiet" }),
  ];
}

export const inspector = part("section.inspector.stack", () => [view.selected, state.graph, state.plan, inStages()], draw);
