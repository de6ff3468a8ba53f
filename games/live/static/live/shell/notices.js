// Short messages over the world, such as why an action was refused.

import { el } from "live/dom.js";

const SHOWN_MS = 4_000;

export class Notices {
  #timer;

  constructor(element) {
    this.element = element;
  }

  show(text) {
    this.element.replaceChildren(el("p", { class: "notice-bubble" }, text));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.element.replaceChildren(), SHOWN_MS);
  }
}
