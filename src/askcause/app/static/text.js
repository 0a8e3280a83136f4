// The graph as text. Typing here changes the drawing, and drawing changes the text.

import { notice } from "./controls.js";
import { h, part } from "./dom.js";
import { act, address, show, state } from "./store.js";

const PAUSE_MS = 250;
let pause;
let unsent = false;

async function send() {
  const text = area.value;
  clearTimeout(pause);
  if (!unsent) return;
  const { problem } = await act("write", { text });
  unsent = !!problem || area.value !== text;
  show({ camera: null, mode: null });
}

const area = h("textarea", {
  "aria-label": "The graph as text",
  placeholder: "Age -> Drug -> Cure\nAge -> Cure",
  spellcheck: "false",
  onblur: send,
  oninput() {
    unsent = true;
    clearTimeout(pause);
    pause = setTimeout(send, PAUSE_MS);
  },
});

addEventListener("pagehide", () => unsent && navigator.sendBeacon(address("do/write"), JSON.stringify({ text: area.value })));
document.addEventListener("showing", () => {
  if (state.graph && !unsent && area.value !== state.graph.text) area.value = state.graph.text;
});

export const text = h(
  "section.text",
  h("h2", "As text"),
  area,
  part("div.mistake", () => state.graph.mistake, () => state.graph.mistake && notice("fault", state.graph.mistake)),
);
