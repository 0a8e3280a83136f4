// The check of the graph against the table, and the arrows that it finds missing.

import { button, notice, progress } from "./controls.js";
import { h, part } from "./dom.js";
import { act, edit, show, state } from "./store.js";

const latest = () => state.answers.find((answer) => answer.title === "check");

function check() {
  const { method, treatment, outcome } = state.plan;
  act("ask", { title: "check", values: method ? { treatment, on: outcome } : {} });
}

function suggestion({ pair: [x, y], strength, arrows, matters }) {
  const accept = (text, given) => button(text, () => edit("connect", given).then(() => show({ mode: "Arrows" })), { kind: "small" });
  return h(
    "li.suggestion",
    h("p", h("b", x), " and ", h("b", y), ` are more closely linked than the graph allows (correlation ${strength.toFixed(2)}).`, matters && " This could change the plan."),
    h(
      "div.row",
      arrows.map(([a, b]) => accept(`Add ${a} → ${b}`, { a, b })),
      accept("Add a hidden common cause", { a: x, b: y, hidden: true }),
      button("Dismiss", () => act("dismiss", { x, y }), { kind: "small", label: `Dismiss ${x} and ${y}` }),
    ),
  );
}

function outcome({ finding, problem, missing, earlier_graph, earlier_table }) {
  const outdated = (earlier_graph || earlier_table) && h("p.faint", "The graph or the table has changed since the last check.");
  if (state.suggestions.length > 0) return [outdated, h("ul.stack", state.suggestions.map(suggestion))];
  if (outdated) return outdated;
  if (problem) return notice("fault", problem);
  return finding && (missing.length > 0 ? h("p.faint", "You have dismissed every suggestion.") : h("p", finding));
}

export const suggestions = part(
  "section.check-graph.stack",
  () => [latest(), state.suggestions, state.graph.nodes.length > 1],
  () => {
    const last = latest();
    if (last?.progress) return progress(last.progress, () => act("cancel", { key: last.key }));
    return [button("Check against the table", check, { disabled: state.graph.nodes.length < 2 }), last && outcome(last)];
  },
);
