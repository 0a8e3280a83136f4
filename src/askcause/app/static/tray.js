// The columns that are not in the graph yet.

import { button } from "./controls.js";
import { h, part } from "./dom.js";
import { inStages, putInStage, stageKeys } from "./stages.js";
import { edit, show, state, view } from "./store.js";
import { box, draggable, dropping, withSelected } from "./variable.js";

const search = h("input", { type: "search", placeholder: "Find a column", "aria-label": "Find a column", oninput: () => show() });

function unplaced() {
  const placed = new Set(state.graph.nodes.map((node) => node.column));
  const wanted = search.value.trim().toLowerCase();
  return state.table.columns.filter(({ name }) => !placed.has(name) && name.toLowerCase().includes(wanted));
}

const sorting = () => inStages() && state.graph.staged;

function entry({ name, problem }) {
  // The focus goes on to the next column, so that a long list is sorted with one key for each.
  const onward = () => document.activeElement.nextElementSibling?.focus();
  const keys = sorting() ? stageKeys(name, onward) : { "+": () => (onward(), edit("add", { names: withSelected(name) })) };
  return box(name, keys, draggable(name), problem && [{ title: problem }, h("small", "cannot be used as it is")]);
}

function addAll() {
  const names = unplaced().filter((column) => !column.problem).map((column) => column.name);
  const add = () => (sorting() ? putInStage(names, 0) : edit("add", { names }));
  return names.length > 1 && button(sorting() ? "All to stage 1" : "Add all", add, { kind: "quiet" });
}

const inputs = () => [unplaced().map(({ name, problem }) => [name, problem]), sorting(), view.selected];

export const tray = h(
  "section.tray",
  { "aria-label": "Columns" },
  dropping((names) => edit("remove", { names })),
  part("div.titled", inputs, () => [h("h2", "Columns"), addAll()]),
  search,
  part("div.entries", inputs, () =>
    unplaced().length > 0
      ? unplaced().map(entry)
      : h("p.faint", search.value ? "No other column has that in its name." : "Every column is in the graph."),
  ),
);
