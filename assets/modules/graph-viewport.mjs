// Zoom and pan: keep the drawing's frame in view, and never let a label shrink below 11 px.

import { clientState } from "./client-state.mjs";
import { getElement } from "./dom.mjs";
import { registerCommands } from "./event-delegation.mjs";
import { applySemanticZoom, setLengthScale } from "./graph-semantic-zoom.mjs";
import { FONT_SIZE } from "./graph-stylesheet.mjs";

const MARGIN = { side: 14, top: 4, bottom: 2 }; // `bottom` is above the zoom buttons, which are larger on a touch screen
const MIN_LABEL_SIZE = 11;
const MIN_ZOOM = { fixed: MIN_LABEL_SIZE / FONT_SIZE + 0.001, semantic: 0.1 };
const MIN_FITTED_ZOOM = 0.33;
const MAX_FITTED_ZOOM = 1.3;
const ZOOM_STEP = 1.25;
const RESTYLE_DELAY_MS = 60;

let cy;
let framedKey = null;

function updateLabels() {
  if (clientState.viewport?.semantic) applySemanticZoom(cy, cy.zoom());
  else setLengthScale(cy, 1);
}

/** Centre the frame. If it is too large, get as near to the anchor as leaves no side empty. */
function computeCentre(low, high, anchor, visibleLength) {
  if (high - low <= visibleLength) return (low + high) / 2;
  return Math.min(Math.max(anchor, low + visibleLength / 2), high - visibleLength / 2);
}

/** Unless `isWhole`, the network is not zoomed out so far that its topics lose their names. */
function fitViewport({ isWhole = false } = {}) {
  if (!clientState.viewport) return;
  const { frame: [[left, top], [right, bottom]], anchor: [anchorX, anchorY], semantic } = clientState.viewport;
  cy.resize().minZoom(semantic ? MIN_ZOOM.semantic : MIN_ZOOM.fixed);
  const width = cy.width() - 2 * MARGIN.side;
  const height = cy.height() - MARGIN.top - MARGIN.bottom - getElement("zoom-tools").offsetHeight;
  const zoom = Math.max(Math.min(width / (right - left), height / (bottom - top), MAX_FITTED_ZOOM), cy.minZoom(), isWhole ? 0 : MIN_FITTED_ZOOM);
  const pan = {
    x: MARGIN.side + width / 2 - zoom * computeCentre(left, right, anchorX, width / zoom),
    y: MARGIN.top + height / 2 - zoom * computeCentre(top, bottom, anchorY, height / zoom),
  };
  cy.viewport({ zoom, pan });
  updateLabels();
}

/** Fit a new drawing or frame. Otherwise keep the user's zoom and pan. Returns whether the drawing is a new one. */
export function updateViewport() {
  const { session, viewport } = clientState;
  const key = { name: `${session?.id} ${viewport?.name}`, frame: `${viewport?.frame}` };
  const isNewDrawing = key.name !== framedKey?.name;
  if (isNewDrawing || key.frame !== framedKey.frame) fitViewport();
  else updateLabels();
  framedKey = key;
  return isNewDrawing;
}

/** Pan so that `node` is in view. */
export function revealNode(node) {
  const { x1, y1, x2, y2 } = node.renderedBoundingBox();
  if (x1 < 0 || y1 < 0 || x2 > cy.width() || y2 > cy.height()) cy.center(node);
}

function zoomBy(factor) {
  cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  updateLabels();
}

export function setUpGraphViewport(instance) {
  cy = instance;
  registerCommands({ fit: () => fitViewport({ isWhole: true }), "zoom-in": () => zoomBy(ZOOM_STEP), "zoom-out": () => zoomBy(1 / ZOOM_STEP) });
  let restyleTimer;
  cy.on("scrollzoom pinchzoom dragfree", () => {
    clearTimeout(restyleTimer);
    restyleTimer = setTimeout(updateLabels, RESTYLE_DELAY_MS);
  });
  new ResizeObserver(() => fitViewport()).observe(cy.container());
}
