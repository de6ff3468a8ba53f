// Offers a way out, with the recruiter's code for it, to a browser that cannot show the game.

import { loadEngine } from "live/engines.js";

const form = document.querySelector("#incompatible");
const engines = form.dataset.engines.split(" ").filter(Boolean);
const needs = await Promise.all(engines.map((engine) => loadEngine(engine, "needs")));

form.hidden = !needs.some((module) => module.lacking());
