// Hands keys to whatever wants them, unless they belong to a field, a button or the browser.

import { isTyping } from "./dom.js";

/** Each handler gives whether it used the key; the first that does keeps it. */
export function listenForKeys(target, handlers) {
  target.addEventListener("keydown", (event) => {
    const presses = event.code === "Space" && event.target.closest?.("button, input, summary");
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (event.defaultPrevented || modified || presses || isTyping()) {
      return;
    }
    if (handlers.some((handle) => handle(event))) {
      event.preventDefault();
    }
  });
}
