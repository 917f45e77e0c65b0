// Render the graph as a PNG or SVG image.

import { clientState } from "./client-state.mjs";
import { createCytoscape } from "./cytoscape-adapter.mjs";
import { createDomElement } from "./dom.mjs";
import { applySemanticZoom } from "./graph-semantic-zoom.mjs";
import { buildStylesheet, readCssVariable } from "./graph-stylesheet.mjs";

const MARGIN = 24;
const MAX_PNG_SIDE = 16_000;
const ILLEGAL_XML_CHARACTERS = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g; // labels may contain them
const IMAGE_LOAD_MS = 150;

/** Put the title above the drawing, and the source of the data below it. */
function addCaption(copy) {
  const { x1, y1, y2, w } = copy.elements().boundingBox();
  const { session, title } = clientState;
  const addText = (label, y, style) =>
    copy.add({ position: { x: x1, y }, data: { label }, classes: "text label-right" }).style({ "text-max-width": Math.max(w, 400), ...style });
  addText(session.name || title, y1 - MARGIN, { "font-size": 20, "font-weight": 700, color: readCssVariable("text"), "text-valign": "top" });
  addText(`Source: ${session.credit}`, y2 + MARGIN, { "text-valign": "bottom" });
}

/** Resolves to a Blob. It omits the entities' pictures: browsers refuse to export a canvas with cross-origin images. */
export async function renderGraphImage(cy, format) {
  const container = document.body.appendChild(createDomElement("div", { className: "visually-hidden" }));
  const elements = cy.elements().jsons();
  const copy = createCytoscape(cy, { container, elements, style: buildStylesheet({ isExport: true }), layout: { name: "preset" } });
  copy.elements().removeClass("marked chosen");
  if (copy.nodes(".network").length) applySemanticZoom(copy, 1);
  addCaption(copy);
  // Two invisible nodes give the image a margin.
  const { x1, y1, x2, y2, w, h } = copy.elements().boundingBox();
  const corners = [{ x: x1 - MARGIN, y: y1 - MARGIN }, { x: x2 + MARGIN, y: y2 + MARGIN }];
  const invisibleStyle = { "background-opacity": 0, "border-width": 0 };
  copy.add(corners.map((position) => ({ position, data: { size: 1 } }))).style(invisibleStyle);
  const options = { full: true, bg: getComputedStyle(document.body).backgroundColor };
  // The first render starts loading the icons and rank badges.
  copy.png({ ...options, maxWidth: 16 });
  await new Promise((resolve) => setTimeout(resolve, IMAGE_LOAD_MS));
  const blob =
    format === "png"
      ? copy.png({ ...options, output: "blob", scale: Math.min(2, MAX_PNG_SIDE / Math.max(w, h)) })
      : new Blob([copy.svg(options).replace(ILLEGAL_XML_CHARACTERS, " ")], { type: "image/svg+xml" });
  copy.destroy();
  container.remove();
  return blob;
}
