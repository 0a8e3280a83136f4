// The controls of what-ifs and decisions: changes, and amounts of money.

import { select } from "./controls.js";
import { h } from "./dom.js";
import { argumentsOf, asList, byVariable, ends, number, spec, valueOf } from "./inputs.js";
import { columnOf, state } from "./store.js";

const MOST_COSTS = 30;
const WAYS = [["set", "is set to"], ["plus", "changes by"], ["times", "changes by this %"]];

const isNumber = (column) => column?.kind !== "date" && (column?.levels ?? [0]).every((level) => typeof level === "number");

function change(name, value, set) {
  const shift = { ...argumentsOf(value) };
  const way = "times" in shift ? "times" : "plus" in shift ? "plus" : "set";
  const turn = (to) => set(to === "set" ? null : spec("shift", { [to]: null }));
  const how = isNumber(columnOf(name)) ? select(`How ${name} changes`, WAYS, way, turn) : h("span", "is set to");
  if (way === "set") return [h("span.named", h("b", name), how), valueOf(name, `${name} is set to`, value, set, "Choose…")];
  const amend = (given) => set(spec("shift", { ...Object.assign(shift, given) }));
  const percent = way === "times";
  const amount = percent && shift.times !== null ? Number((100 * shift.times - 100).toPrecision(12)) : shift[way];
  const by = (given) => amend({ [way]: percent && given !== null ? (100 + given) / 100 : given });
  const within = (both) => amend({ within: both && spec("between", { low: both[0], high: both[1] }).$ });
  const { low, high } = shift.within?.arguments ?? {};
  return [
    h("span.named", h("b", name), how),
    number(`${name} changes by`, amount, by, "Negative for less"),
    h("small", "Optional: it stays within"),
    ends(`${name} stays within`, [low, high], within),
  ];
}

export const changes = ({ name, label }, _, set, values) => byVariable(label, () => values[name], set, "Choose…", change);

// The same for every row, or each row's own from a column.
function money(label, value, set, placeholder) {
  const columns = state.table.columns.filter(isNumber).map(({ name }) => [name, `Each row's ${name}`]);
  const column = typeof value === "string" ? value : null;
  return h("div.money", column === null && number(label, value, set, placeholder), select(`${label}: column`, [[null, "For every row"], ...columns], column, set));
}

export const amount = ({ label }, value, set) => money(label, value, set);

// An amount for each value of each treatment. With several treatments they are kept by name.
export function costs({ name: argument }, _, set, values) {
  const names = asList(values.treatment);
  if (names.length === 0) return h("small", "Choose what to change first.");
  const of = (name) => (names.length > 1 ? values[argument]?.[name] : values[argument]) ?? {};
  const without = (entries) => Object.fromEntries(Object.entries(entries).filter(([, one]) => one !== null && JSON.stringify(one) !== "{}"));
  const line = (name) => (level) => {
    const change = (cost) => {
      const own = without({ ...of(name), [level]: cost });
      set(names.length > 1 ? without({ ...values[argument], [name]: own }) : own);
    };
    return h("div.condition.even", h("span", `${name} is ${level}`), money(`Cost when ${name} is ${level}`, of(name)[level], change, "0"));
  };
  return names.map((name) => {
    const levels = (names.length === 1 && values.at?.length > 0 ? values.at : columnOf(name)?.levels)?.slice(0, MOST_COSTS);
    return levels?.map(line(name)) ?? h("small", `To give costs, first list the values of ${name} to try.`);
  });
}
