// The few controls that every screen is made of.

import { forThePage } from "./advice.js";
import { h } from "./dom.js";

export function button(text, onclick, { kind = "", label, ...more } = {}) {
  return h(`button.${kind}`, { type: "button", onclick, "aria-label": label, "data-key": label ?? text, ...more }, text);
}

// `options` are [value, text] pairs, and `choose` is given the value as it was, not as text.
// A choice that is no longer offered is still shown, since it is what a form would send.
export function select(label, offered, chosen, choose, more = {}) {
  const gone = (chosen ?? null) !== null && !offered.some(([value]) => value === chosen);
  const options = gone ? [...offered, [chosen, chosen]] : offered;
  const onchange = (event) => choose(options[event.target.selectedIndex][0]);
  return h(
    "select",
    { "aria-label": label, "data-key": label, onchange, ...more },
    options.map(([value, text]) => h("option", { selected: value === (chosen ?? null) }, String(text))),
  );
}

// Options for `select`. The first one, `none`, stands for null.
export const among = (values, none) => [[null, none], ...values.map((value) => [value, value])];

export const field = (label, control, hint) =>
  h("label.field", h("span", label), control, hint && h("small", hint));

export function checkbox(text, checked, toggle) {
  const onchange = (event) => toggle(event.target.checked);
  return h("label.check", h("input", { type: "checkbox", checked, onchange, "data-key": `check ${text}` }), h("span", text));
}

export function fileButton(text, take, options) {
  const choose = () => {
    const input = h("input", { type: "file", onchange: () => input.files[0] && take(input.files[0]) });
    input.click();
  };
  return button(text, choose, options);
}

export function notice(tone, message, remedies = []) {
  return h(
    `div.notice.${tone}`,
    h("p", forThePage(message)),
    remedies.length > 0 && [h("strong", "What would help"), h("ul", remedies.map((remedy) => h("li", forThePage(remedy))))],
  );
}

export const empty = (title, text, ...more) => h("div.empty", h("h2", title), h("p", text), more);

export function progress([label, done, steps], cancel) {
  const bar = h("progress", { "aria-label": label }, steps > 1 && { max: steps, value: done });
  return h("div.working", h("span", `${label}…`), bar, button("Cancel", cancel));
}

// `content` is given the function that closes the dialog.
export function dialog(title, content) {
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() }, h("h2", title));
  element.append(h("div.stack", content(() => element.close())));
  document.body.append(element);
  element.showModal();
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// A message over the page, until the next action. `at` is the point that it speaks of.
export function complain(message, at) {
  stopComplaining();
  const box = h("div.complaint", { role: "alert" }, h("p", message), button("Close", stopComplaining, { kind: "quiet" }));
  (document.querySelector("dialog .stack") ?? document.body).append(box);
  if (!at) return;
  const within = (wanted, room) => `${Math.max(8, Math.min(wanted, room - 8))}px`;
  box.classList.add("pointed");
  box.style.left = within(at.x - box.offsetWidth / 2, innerWidth - box.offsetWidth);
  box.style.top = within(at.y + 28, innerHeight - box.offsetHeight);
}

export const stopComplaining = () => document.querySelector(".complaint")?.remove();
