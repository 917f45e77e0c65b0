// The only module that depends on the internals of dash-cytoscape. tests/browser/test_cytoscape_adapter.py checks them.

const POLL_INTERVAL_MS = 10;
const MAX_SMALL_GRAPH_SIZE = 150; // elements
const MAX_CACHED_ZOOM = 1;
const CULLING_MARGIN = 220; // the furthest that a label, a curve or a topic's disc extends from its positions

// dash-cytoscape copies each of these events into Dash's store. On "add", "remove" and "dragfree" it also overwrites
// the `elements` prop with a copy that has no classes.
const MIRRORED_EVENTS = "tap mouseover mouseout select unselect add remove dragfree resize viewport";

/** Resolves to the Cytoscape.js instance, which dash-cytoscape does not expose, once Dash has mounted it. */
export async function getCytoscape() {
  const findInstance = () => document.getElementById("canvas")?._cyreg?.cy;
  while (!findInstance()) await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
  const cy = findInstance().off(MIRRORED_EVENTS);
  limitTextureCaches(cy);
  return cy;
}

/** Return those of `elements` that can be in view. Positions are far cheaper to read than bounding boxes. */
function selectVisibleElements(cy, elements) {
  const { x1, y1, x2, y2 } = cy.extent();
  const margin = CULLING_MARGIN / Math.min(cy.zoom(), 1);
  const isNearView = (start, end) =>
    Math.max(start.x, end.x) > x1 - margin && Math.min(start.x, end.x) < x2 + margin && Math.max(start.y, end.y) > y1 - margin && Math.min(start.y, end.y) < y2 + margin;
  return elements.filter((element) =>
    element.isNode() ? isNearView(element.position(), element.position()) : isNearView(element.source().position(), element.target().position()),
  );
}

/**
 * Cytoscape.js draws through texture caches, which any change of an element rebuilds at twice the cost of drawing
 * directly. Use them only while many elements are panned or zoomed at a scale at which one texture holds them all.
 */
function limitTextureCaches(cy) {
  const renderer = cy.renderer();
  const drawFromCaches = renderer.drawLayeredElements.bind(renderer);
  let drawnViewport;
  renderer.drawLayeredElements = (context, elements, ...options) => {
    const viewport = JSON.stringify([cy.pan(), cy.zoom()]);
    if (elements.length <= MAX_SMALL_GRAPH_SIZE) renderer.drawElements(context, elements);
    else if (viewport !== drawnViewport && cy.zoom() <= MAX_CACHED_ZOOM) drawFromCaches(context, elements, ...options);
    else renderer.drawElements(context, selectVisibleElements(cy, elements));
    drawnViewport = viewport;
  };
}

/** Create a second instance from the library that dash-cytoscape bundles, which includes the SVG extension. */
export const createCytoscape = (cy, options) => new cy.constructor(options);
