// Lets a form be sent only by a browser that can show the game, so that no other takes a place.

import { whatIsLacking } from "live/engines.js";

async function check(gate) {
  const lack = await whatIsLacking(gate.dataset.engines.split(" ").filter(Boolean));
  gate.querySelector("[role=status]").textContent = lack ?? "";
  gate.querySelector("button").disabled = lack !== null;
  gate.classList.toggle("lacking", lack !== null);
}

document.querySelectorAll(".start-gate").forEach(check);
