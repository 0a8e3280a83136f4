// The small inputs that the forms' controls are made of.

import { among, button, select } from "./controls.js";
import { h } from "./dom.js";
import { columnOf, observed } from "./store.js";

export const asList = (value) => [value ?? []].flat();
export const oneOrMore = (values) => (values.length > 1 ? values : (values[0] ?? null));
export const asValue = (text) => (text.trim() === "" ? null : Number.isFinite(Number(text)) ? Number(text) : text.trim());

// One of the library's own values, such as a range, and the arguments of one.
export const spec = (kind, given) => ({ $: { kind, arguments: given } });
export const argumentsOf = (value) => value?.$?.arguments;

export function typed(label, text, set, more = {}) {
  return h("input", { "aria-label": label, "data-key": label, value: text, oninput: (event) => set(event.target.value) }, more);
}

export const number = (label, value, set, placeholder) => typed(label, value, (text) => set(asValue(text)), { type: "number", step: "any", placeholder });

// One value of a variable: a list if it has few, and otherwise typed.
export function valueOf(name, label, value, set, none = "Automatic") {
  const column = columnOf(name);
  if (column?.levels) return select(label, among(column.levels, none), value, set);
  const placeholder = column?.summary ? `From ${column.summary}` : none;
  return typed(label, value, (text) => set(asValue(text)), { placeholder, disabled: !column });
}

// Any number of choices: those made, each with a button that drops it, and a list of the rest.
export function several(label, chosen, set, none, offered = observed(), more = "Add another…") {
  const drop = (one) => button(`${one} ×`, () => set(chosen.filter((other) => other !== one)), { kind: "token", label: `Drop ${one}` });
  const rest = offered.filter((one) => !chosen.includes(one));
  return [chosen.map(drop), select(label, among(rest, chosen.length > 0 ? more : none), null, (one) => set([...chosen, one]))];
}

// Two ends, either of which may be blank. `set` is given both, or null for neither.
export function ends(label, [low = null, high = null], set, more = {}) {
  const both = [low, high];
  const end = (at, side) => {
    const change = (text) => ((both[at] = asValue(text)), set(both.some((one) => one !== null) ? [...both] : null));
    return typed(`${label}: ${side}`, both[at], change, { placeholder: side, ...more });
  };
  return h("div.ends", end(0, "from"), h("span", "to"), end(1, "up to"));
}

// Some of a column's rows: any of its values if it has few, and otherwise a range.
export function rowsBy(name, label, value, set, none = "Choose…") {
  const column = columnOf(name);
  if (!column) return typed(label, null, set, { placeholder: none, disabled: true });
  if (column.levels) return several(label, asList(value), (chosen) => set(oneOrMore(chosen)), none, column.levels, "or…");
  const { low, high } = argumentsOf(value) ?? { low: value, high: value };
  const range = (both) => set(both && spec("between", { low: both[0], high: both[1] }));
  return [ends(label, [low, high], range, column.kind === "date" ? { type: "date" } : {}), h("small", `The table runs from ${column.summary}.`)];
}

// A line for each variable that is chosen. `current` gives the mapping as the user has typed it so far.
export function byVariable(label, current, set, none, line) {
  const names = Object.keys(current() ?? {});
  const keep = (kept) => set(Object.fromEntries(kept.map((name) => [name, current()?.[name] ?? null])));
  const row = (name) => h("div.condition", line(name, current()[name], (one) => set({ ...current(), [name]: one })));
  return [several(label, names, keep, none), names.map(row)];
}
