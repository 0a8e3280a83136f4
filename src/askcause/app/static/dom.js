// Elements from plain values. Text is only ever set as text, so no name or cell can become markup.

export const h = (tag, ...content) => filled(tag, (name) => document.createElement(name), content);
export const svg = (tag, ...content) =>
  filled(tag, (name) => document.createElementNS("http://www.w3.org/2000/svg", name), content);

// `tag` may carry classes, as in "p.note". Plain objects are attributes, and `on…` ones are listeners.
function filled(tag, create, content) {
  const [name, ...classes] = tag.split(".");
  const element = create(name);
  element.classList.add(...classes.filter(Boolean));
  for (const item of present(content)) {
    if (item.constructor !== Object) element.append(item);
    else for (const [key, value] of Object.entries(item)) set(element, key, value);
  }
  return element;
}

function set(element, key, value) {
  if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
  else if (key.startsWith("aria-") && typeof value === "boolean") element.setAttribute(key, value);
  else if (value || value === 0) element.setAttribute(key, value === true ? "" : value);
}

const present = (content) => [content].flat(Infinity).filter(Boolean);

const parts = [];

// An element that is drawn again whenever what `inputs` gives has changed.
export function part(tag, inputs, draw) {
  const element = h(tag);
  parts.push({ element, inputs, draw });
  return element;
}

// The keyboard's focus stays on the control with the same `data-key`, even if that has moved or is new.
export function redraw() {
  const focused = document.activeElement;
  for (const one of parts.filter(({ element }) => element.isConnected)) {
    if (JSON.stringify(one.inputs()) === one.drawn) continue;
    one.element.replaceChildren(...present(one.draw()));
    one.drawn = JSON.stringify(one.inputs()); // drawing may have settled one, such as the zoom
  }
  if (!focused.isConnected) byKey(focused.dataset.key)?.focus();
}

export const byKey = (key) => key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
