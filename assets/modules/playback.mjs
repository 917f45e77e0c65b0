// The Play button of a replay: it clicks "Next step" at a fixed interval.

import { isIdle } from "./action-queue.mjs";
import { getElement, setBodyFlag, subscribe } from "./dom.mjs";
import { registerCommands } from "./event-delegation.mjs";

const STEP_INTERVAL_MS = 1100;
let timer = null;

function setPlaying(isPlaying) {
  clearInterval(timer);
  timer = isPlaying ? setInterval(() => isIdle() && getElement("next-step")?.click(), STEP_INTERVAL_MS) : null;
  setBodyFlag("playing", isPlaying);
}

export function setUpPlayback() {
  registerCommands({ play: () => setPlaying(!timer) });
  subscribe("response-rendered", ({ request: { action } }) => {
    const hasNextStep = getElement("next-step")?.disabled === false;
    setPlaying(timer && hasNextStep && (!action || action.kind === "redo"));
  });
}
