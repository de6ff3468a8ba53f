// A game's replay. While the game is still running, it keeps up with the log.

import { loadEngine } from "live/engines.js";
import { Playback } from "live/replay/playback.js";
import { Transport } from "live/replay/transport.js";
import { fetchJson, startView } from "live/staffview.js";

const POLL_MS = 1_500;

const root = document.getElementById("replay");

async function follow(playback) {
  while (!playback.recording.finished) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const url = `${root.dataset.source}?revision=${playback.recording.revision}`;
    // A failed poll is simply made again.
    const newer = document.hidden ? null : await fetchJson(url).catch(() => null);
    if (newer) {
      playback.extend(newer);
    }
  }
}

startView(root, async (recording, stage) => {
  const { mount } = await loadEngine(recording.engine, "replay");
  const playback = new Playback(recording, await mount(stage, recording));
  new Transport(root, playback);
  playback.goToEvent(recording.events.length);
  follow(playback);
});
