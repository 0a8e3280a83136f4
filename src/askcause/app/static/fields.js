// A control for each kind of argument that a question can take. Its choices come from the table.

import { among, button, checkbox, fileButton, select } from "./controls.js";
import { h } from "./dom.js";
import { columnOf, observed, upload } from "./store.js";

export const asList = (value) => [value ?? []].flat();
const oneOrMore = (values) => (values.length > 1 ? values : values[0]);
const replaced = (values, at, value) => values.map((old, place) => (place === at ? value : old));
const asValue = (text) => (text.trim() === "" ? null : Number.isFinite(Number(text)) ? Number(text) : text.trim());

function typed(label, text, set, more = {}) {
  return h("input", { "aria-label": label, "data-key": label, value: text, oninput: (event) => set(event.target.value) }, more);
}

// One value of a variable: a list if it has few, and otherwise typed.
function valueOf(name, label, value, set, none = "Automatic") {
  const column = columnOf(name);
  if (column?.levels) return select(label, among(column.levels, none), value, set);
  const placeholder = column?.summary ? `From ${column.summary}` : none;
  return typed(label, value, (text) => set(asValue(text)), { placeholder, disabled: !column });
}

// Any number of names: those chosen, each with a button that drops it, and a list of the rest.
function several(label, names, set, none) {
  const drop = (name) => button(`${name} ×`, () => set(names.filter((one) => one !== name)), { kind: "token", label: `Drop ${name}` });
  const rest = observed().filter((name) => !names.includes(name));
  return [names.map(drop), select(label, among(rest, names.length > 0 ? "Add another…" : none), null, (name) => set([...names, name]))];
}

const variable = ({ label, required }, value, set) => select(label, among(observed(), required ? "Choose…" : "None"), value, set);
const variables = ({ label, required }, value, set) => several(label, asList(value), set, required ? "Choose…" : "Choose any…");

function treatments(field, value, set) {
  const names = asList(value);
  const change = (changed) => set(oneOrMore(changed.filter(Boolean)));
  const other = (at) => (name) => change([...names.slice(0, at), name, ...names.slice(at + 1)]);
  const more = (name, at) => select(`Together with (${at})`, among(observed(), name ? "Nothing else" : "and nothing else"), name, other(at));
  return [variable(field, names[0], other(0)), names.length > 0 && [...names.slice(1), null].map((name, at) => more(name, at + 1))];
}

function level({ name: argument, label }, value, set, values) {
  const names = asList(values.treatment);
  if (names.length < 2) return valueOf(names[0], label, value, set);
  const parts = () => names.map((_, at) => asList(values[argument])[at] ?? null);
  const change = (at) => (part) => {
    const arm = replaced(parts(), at, part);
    set(arm.some((one) => one !== null) ? arm : null);
  };
  return names.map((name, at) => valueOf(name, `${label}: ${name}`, parts()[at], change(at), `${name}: automatic`));
}

function levels({ label }, value, set, values) {
  const [names, chosen] = [asList(values.treatment), value ?? []];
  const known = names.length === 1 && columnOf(names[0])?.levels;
  if (known) {
    const toggle = (level) => (on) => set(known.filter((one) => (one === level ? on : chosen.includes(one))));
    return [h("div.checks", known.map((level) => checkbox(String(level), chosen.includes(level), toggle(level)))), h("small", "With none ticked, all are tried.")];
  }
  const joint = names.length > 1;
  const parts = (text) => text.split(",").map(asValue).filter((part) => part !== null);
  const read = (text) => (joint ? text.split(";").map(parts).filter((arm) => arm.length > 0) : parts(text));
  const placeholder = joint ? "Automatic, or as in 0, 0; 1, 1" : "Automatic, or as in 10, 15, 20";
  return typed(label, chosen.join(joint ? "; " : ", "), (text) => set(read(text)), { placeholder });
}

function conditions({ name: argument, label }, value, set, values) {
  const names = Object.keys(value ?? {});
  const keep = (kept) => set(Object.fromEntries(kept.map((name) => [name, values[argument]?.[name] ?? columnOf(name)?.levels?.[0] ?? null])));
  const condition = (name) =>
    h("div.condition", h("span", `${name} is`), valueOf(name, `${name} is`, value[name], (one) => set({ ...values[argument], [name]: one }), "Choose…"));
  return [several(label, names, keep, "All rows"), names.map(condition)];
}

function file({ label }, value, set) {
  const take = async (chosen) => set((await upload("model", chosen)).result ?? value);
  return [
    value ? button(`${value} ×`, () => set(null), { kind: "token", label: `Drop ${value}` }) : fileButton("Choose a file", take, { label }),
    h("small", "An XGBoost (.json, .ubj) or LightGBM (.txt) file. Without one, a model is trained where it is needed."),
  ];
}

const CONTROLS = {
  variable,
  treatment: variable,
  treatments,
  variables,
  any_variables: variables,
  conditions,
  level,
  levels,
  file,
  event: ({ label }, value, set, values) => valueOf(values.on, label, value, set),
  choice: ({ label, choices, default: usual }, value, set) => select(label, usual ? choices : [[null, "Automatic"], ...choices], value, set),
  number: ({ label }, value, set) => typed(label, value, (text) => set(asValue(text)), { type: "number", step: "any" }),
  other: ({ label }, value, set) => typed(label, value, set, { placeholder: "A number, a column's name, or as in Python" }),
};

// `values` are the whole form's, and are kept up to date as the user types.
export function control(field, values, set) {
  const value = values[field.name];
  if (field.takes === "flag") return h("div.wide", checkbox(field.label, value, set));
  if (field.takes === "event" && !columnOf(values.on)?.levels) return null;
  const made = (CONTROLS[field.takes] ?? CONTROLS.other)(field, value, set, values);
  return h("fieldset", h("legend", field.label), h("div.controls", made));
}
