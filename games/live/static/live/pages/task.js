// A task's start and target, in the admin.

import { loadEngine } from "live/engines.js";
import { startView } from "live/staffview.js";

startView(document.getElementById("task-view"), async ({ engine, scene }, stage) => {
  const { mount } = await loadEngine(engine, "task");
  await mount(stage, scene);
});
