// Report which ranks of the current list have been on screen, as a card or as a node, and for how long.

import { clientState } from "./client-state.mjs";
import { getElement, subscribe } from "./dom.mjs";
import { getVisibleNodeRanks } from "./graph-interactions.mjs";

const seenRanks = new Set();
let impressionId = null;
let displayedMs = 0;
/** The time since which the list has been displayed and not yet counted, or null while the tab is hidden. */
let displayedSince = null;

function updateDisplayTime() {
  if (displayedSince !== null) displayedMs += performance.now() - displayedSince;
  displayedSince = document.hidden ? null : performance.now();
}

function getVisibleCardRanks() {
  const list = getElement("suggestions");
  if (!list) return [];
  const { top, bottom } = list.getBoundingClientRect();
  return [...list.querySelectorAll(".card")].flatMap((card, index) => {
    const box = card.getBoundingClientRect();
    const centreY = box.top + box.height / 2;
    return centreY > Math.max(top, 0) && centreY < Math.min(bottom, innerHeight) ? [index + 1] : [];
  });
}

const recordRanks = (ranks) => ranks.forEach((rank) => seenRanks.add(rank));

export function setUpImpressionTracking() {
  document.addEventListener("scroll", () => recordRanks(getVisibleCardRanks()), { passive: true, capture: true });
  document.addEventListener("visibilitychange", updateDisplayTime);
  subscribe("request-created", (request) => {
    recordRanks([...getVisibleCardRanks(), ...getVisibleNodeRanks()]);
    updateDisplayTime();
    Object.assign(request, { seen_ranks: [...seenRanks], displayed_ms: Math.round(displayedMs) });
  });
  subscribe("response-rendered", () => {
    const nextId = `${clientState.session?.id} ${clientState.topic?.impression_seq}`;
    if (nextId === impressionId) return;
    impressionId = nextId;
    seenRanks.clear();
    updateDisplayTime();
    displayedMs = 0;
  });
}
