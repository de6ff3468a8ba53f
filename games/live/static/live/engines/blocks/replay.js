// A recorded game in the block world, with its target beside it.

import { el } from "live/dom.js";
import { areaOf } from "./area.js";
import { loadAssets } from "./assets.js";
import { hudToggle } from "./hud/buttons.js";
import { figuresAt, locationsOf } from "./hud/goals.js";
import { lookout, shareTheWheel } from "./lookout.js";
import { TargetPane } from "./target.js";
import { World, cellOf } from "./world.js";

export async function mount(stage, recording) {
  await loadAssets();
  return new BlockReplay(stage, recording);
}

class BlockReplay {
  #applied = Infinity;
  #locations = {};
  #figures = "";

  constructor(stage, recording) {
    this.recording = recording;
    const { ground, blocks, buildZone, target } = recording.world;
    const panes = stage.appendChild(el("div", { class: "panes" }));
    const build = lookout(panes, { name: "build", label: "What was built" });
    this.pane = build.pane;
    this.pointer = build.pointer;
    this.target = new TargetPane(panes, this.pane, build.orbit, { marked: true });
    [build, this.target].forEach(shareTheWheel);
    this.#addButtons();

    const placed = recording.events.filter((event) => event.eventType === "BlockPlaceEvent");
    const rows = [...blocks, ...target.blocks, ...placed.map((event) => cellOf(event.location))];
    const setting = { ground, buildZone, area: areaOf({ buildZone, rows, surface: ground.length }) };
    this.pane.showSetting(setting);
    this.target.show(target, setting, recording.roles);
    this.seek(0);
    build.orbit.frame();
  }

  /** Going back starts again from the beginning, so it cannot differ from playing forwards. */
  seek(count) {
    const { events, world: start } = this.recording;
    let built = count < this.#applied;
    if (built) {
      this.pane.showWorld(new World(start.ground, start.blocks));
      this.#locations = locationsOf(start.players);
      this.#applied = 0;
    }
    for (const event of events.slice(this.#applied, count)) {
      built = this.pane.world.apply(event) || built;
      const location = event.newLocation ?? event.spawnLocation;
      if (location && event.roleId) {
        this.#locations[event.roleId] = location;
      }
    }
    this.#applied = count;
    this.#showPlayers();
    if (built) {
      this.target.compare();
      this.pointer.refresh();
    }
  }

  #showPlayers() {
    const present = Object.keys(this.#locations).join();
    if (present !== this.#figures) {
      this.#figures = present;
      this.pane.avatars.show(figuresAt(this.#locations, this.recording.roles));
    }
    Object.entries(this.#locations).forEach(([id, location]) => this.pane.avatars.move(id, location));
  }

  #addButtons() {
    const names = hudToggle("Colour names", true, (named) => {
      this.pane.showNames(named);
      this.target.pane.showNames(named);
    });
    const title = el("strong", { class: "pane-title" }, "Built");
    this.pane.corner.append(el("div", { class: "hud-row hud" }, title, names));
  }
}
