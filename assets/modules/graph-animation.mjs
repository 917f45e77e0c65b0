// Move nodes to their new positions, so that the eye can follow a change within one drawing.

const DURATION_MS = 200;
const MAX_ANIMATED_ELEMENTS = 400; // beyond it, redrawing each frame would delay the next click
const reducedMotionQuery = matchMedia("(prefers-reduced-motion: reduce)");

let previousPositions = new Map();

const getKey = ({ data }) => data.entity ?? data.id;

/** End all animations, so that the next response finds every node where the server put it. */
export const finishAnimations = (cy) => cy.nodes(":animated").stop(true, true);

/** A moved node starts from its old position. A new entity starts from the node that its first edge comes from. */
export function animateChanges(cy, elements, isNewDrawing) {
  const nodes = elements.filter((element) => element.position);
  const origins = isNewDrawing || reducedMotionQuery.matches || elements.length > MAX_ANIMATED_ELEMENTS ? null : previousPositions;
  previousPositions = new Map(nodes.map((element) => [getKey(element), element.position]));
  for (const element of origins ? nodes : []) {
    const node = cy.getElementById(element.data.id);
    const target = { ...element.position };
    const isNew = !origins.has(getKey(element));
    const parent = isNew && node.hasClass("network") ? node.incomers("node").first().position() : null;
    const origin = isNew ? (parent ?? target) : origins.get(getKey(element));
    if (Math.hypot(origin.x - target.x, origin.y - target.y) < 1) continue;
    node.position({ ...origin }).animate({ position: target }, { duration: DURATION_MS, easing: "ease-out-cubic" });
  }
}
