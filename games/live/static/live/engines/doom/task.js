// A Doom task's first frame, in each of its buffers, and its main settings.

import { el, useStylesheet } from "live/dom.js";
import { inWords } from "./screen.js";

export async function mount(stage, { problem, pictures, facts }) {
  await useStylesheet(new URL("./doom.css", import.meta.url));
  const figures = pictures.map(({ buffer, url }) =>
    el(
      "figure",
      {},
      el("img", { src: url, alt: `The ${buffer} buffer at the start` }),
      el("figcaption", {}, inWords(buffer)),
    ),
  );
  const entries = facts.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value)));
  stage.append(
    el(
      "div",
      { className: "doom" },
      problem && el("p", { className: "notice warn" }, problem),
      el("div", { className: "doom-gallery" }, figures),
      el("dl", { className: "doom-readout wordy", tabindex: 0 }, entries),
    ),
  );
}
