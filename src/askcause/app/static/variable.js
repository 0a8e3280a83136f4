// A variable's box, which looks and is selected alike in the list, in the stages and on the drawing.

import { h } from "./dom.js";
import { nodeOf, show, state, view } from "./store.js";

export const ROLES = {
  treatment: "treatment",
  outcome: "outcome",
  adjusted: "adjusted for",
  used: "used",
  mediator: "mediator",
  instrument: "instrument",
  barred: "kept out",
  unneeded: "not needed",
  latent: "not observed",
};
const DRAGGED = "application/x-askcause-variables";

const IN_A_LIST = {
  ArrowUp: (event) => event.target.previousElementSibling?.focus(),
  ArrowDown: (event) => event.target.nextElementSibling?.focus(),
};

// A name such as "constructor" must not find what every object inherits.
export const under = (object, name) => (Object.hasOwn(object, name) ? object[name] : undefined);

export const roleOf = (name) => (nodeOf(name)?.hidden ? "latent" : under(state.plan.roles, name));
export const withSelected = (name) => (view.selected.includes(name) ? view.selected : [name]);
export const shownPath = () => (view.selected.length === 1 && under(state.plan.paths, view.selected[0])?.nodes) || [];

export function choose(name, event) {
  const others = view.selected.filter((one) => one !== name);
  const adds = event.ctrlKey || event.metaKey || event.shiftKey || event.key === " ";
  show({ edge: null, selected: !adds ? [name] : others.length < view.selected.length ? others : [...others, name] });
}

// `keys` maps the name of a key to what it does here.
export function box(name, keys, ...more) {
  const [node, role] = [nodeOf(name), roleOf(name)];
  const stray = node && !node.hidden && !node.column;
  const words = stray ? "not a column" : [ROLES[role], node?.randomised && "randomised"].filter(Boolean).join(", ");
  const onkeydown = (event) => {
    const chosen = () => choose(name, event);
    const pressed = { Enter: chosen, " ": chosen, ...IN_A_LIST, Backspace: keys.Delete, ...keys }[event.key];
    if (!pressed || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    pressed(event);
  };
  return h(
    `div.variable.${stray ? "stray" : (role ?? "")}.${shownPath().includes(name) ? "on-path" : ""}`,
    { role: "button", tabindex: 0, title: name, "data-key": `variable ${name}`, "data-name": name, onkeydown },
    { "aria-pressed": view.selected.includes(name) },
    h("b", name),
    words && h("small", words),
    more,
  );
}

// The attributes of a box that is dragged from a list, with all that are selected beside it.
export const draggable = (name) => ({
  draggable: "true",
  onclick: (event) => choose(name, event),
  ondragstart: (event) => event.dataTransfer.setData(DRAGGED, JSON.stringify(withSelected(name))),
});

// The attributes of a place where those can be dropped.
export const dropping = (take) => ({
  ondragover(event) {
    if (!event.dataTransfer.types.includes(DRAGGED)) return;
    event.preventDefault();
    event.currentTarget.classList.add("over");
  },
  ondragleave: (event) => event.currentTarget.classList.remove("over"),
  ondrop(event) {
    const names = event.dataTransfer.getData(DRAGGED);
    event.currentTarget.classList.remove("over");
    if (!names) return;
    event.preventDefault();
    take(JSON.parse(names), event);
    show({ selected: [] });
  },
});
