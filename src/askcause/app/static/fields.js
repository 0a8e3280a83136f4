// A control for each kind of argument that a question can take. Its choices come from the table.

import { among, button, checkbox, fileButton, select } from "./controls.js";
import { amount, changes, costs } from "./decisions.js";
import { h } from "./dom.js";
import { asList, asValue, byVariable, ends, number, oneOrMore, rowsBy, several, typed, valueOf } from "./inputs.js";
import { columnOf, observed, state, upload } from "./store.js";

const WIDE = ["changes", "costs", "conditions"];

const replaced = (values, at, value) => values.map((old, place) => (place === at ? value : old));
const allColumns = () => state.table.columns.map(({ name }) => name);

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

function conditions({ name: argument, label }, _, set, values) {
  const line = (name, value, change) => [h("span", `${name} is`), h("div.controls", rowsBy(name, `${name} is`, value, change))];
  return byVariable(label, () => values[argument], set, "All rows", line);
}

function settings({ name: argument, label }, _, set, values) {
  const line = (name, value, change) => [h("span", `${name} is`), valueOf(name, `${label}: ${name}`, value, change, "Choose…")];
  return byVariable(label, () => values[argument], set, "Automatic", line);
}

// A column of durations, or the columns of two dates.
function duration({ label }, value, set) {
  const [start, stop] = asList(value);
  const isDate = (name) => columnOf(name)?.kind === "date";
  const first = select(label, among(allColumns(), "No: it is known for every row"), start, (name) => set(isDate(name) ? [name, null] : name));
  const dates = allColumns().filter((name) => isDate(name) && name !== start);
  return [first, isDate(start) && select("Until the date in", among(dates, "Until the date in…"), stop, (name) => set([start, name]))];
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
  settings,
  changes,
  costs,
  amount,
  duration,
  outcome: variable,
  column: ({ label }, value, set) => select(label, among(allColumns(), "Choose…"), value, set),
  side: ({ label }, value, set, values) => rowsBy(values.between, label, value, set, "Automatic"),
  pair: ({ label }, value, set) => ends(label, value ?? [], set),
  level,
  levels,
  file,
  event: ({ label }, value, set, values) => valueOf(values.on, label, value, set),
  choice: ({ label, choices, default: usual }, value, set) => select(label, usual ? choices : [[null, "None"], ...choices], value, set),
  number: ({ label }, value, set) => number(label, value, set),
  other: ({ label }, value, set) => typed(label, value, set, { placeholder: "A number, a column's name, or as in Python" }),
};

// `values` are the whole form's, and are kept up to date as the user types.
export function control(field, values, set) {
  const value = values[field.name];
  if (field.takes === "flag") return h("div.wide", checkbox(field.label, value, set));
  if (field.takes === "event" && !columnOf(values.on)?.levels) return null;
  if (field.needs_time && !values.time) return null;
  const made = (CONTROLS[field.takes] ?? CONTROLS.other)(field, value, set, values);
  return h(`fieldset.${WIDE.includes(field.takes) ? "wide" : ""}`, h("legend", field.label), h("div.controls", made, field.hint && h("small", field.hint)));
}
