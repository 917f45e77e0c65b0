// An overview of the drawing, shown while part of it is out of view. A click or drag on it pans the graph.

import { createDomElement, getElement, subscribe } from "./dom.mjs";
import { readCssVariable } from "./graph-stylesheet.mjs";

const SIZE = { width: 120, height: 76, padding: 8 };

export function setUpGraphMinimap(cy) {
  const canvas = createDomElement("canvas", { id: "minimap", hidden: true, width: 2 * SIZE.width, height: 2 * SIZE.height });
  getElement("graph-container").append(canvas);
  const context = canvas.getContext("2d");
  let transform = new DOMMatrix();
  let isScheduled = false;

  function drawMinimap() {
    isScheduled = false;
    const nodes = cy.nodes(".entity");
    const extent = cy.extent();
    const positions = nodes.map((node) => node.position());
    canvas.hidden = positions.every(({ x, y }) => x > extent.x1 && x < extent.x2 && y > extent.y1 && y < extent.y2);
    if (canvas.hidden) return;
    const [xs, ys] = [positions.map(({ x }) => x), positions.map(({ y }) => y)];
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const scale = 2 * Math.min((SIZE.width - 2 * SIZE.padding) / (right - left + 100), (SIZE.height - 2 * SIZE.padding) / (bottom - top + 100));
    transform = new DOMMatrix().translate(SIZE.width, SIZE.height).scale(scale).translate(-(left + right) / 2, -(top + bottom) / 2);
    context.reset();
    context.setTransform(transform);
    context.fillStyle = readCssVariable("accent-tint");
    context.fillRect(extent.x1, extent.y1, extent.w, extent.h);
    context.fillStyle = readCssVariable("accent");
    nodes.forEach((node, index) => {
      const size = (node.hasClass("stop") || node.hasClass("core") ? 6 : 3) / scale;
      context.fillRect(xs[index] - size / 2, ys[index] - size / 2, size, size);
    });
  }

  function scheduleDrawing() {
    if (!isScheduled) requestAnimationFrame(drawMinimap);
    isScheduled = true;
  }

  function panToPointer({ buttons, offsetX, offsetY }) {
    if (buttons !== 1) return;
    const { x, y } = transform.inverse().transformPoint({ x: 2 * offsetX, y: 2 * offsetY });
    cy.pan({ x: cy.width() / 2 - x * cy.zoom(), y: cy.height() / 2 - y * cy.zoom() });
  }

  canvas.addEventListener("pointerdown", panToPointer);
  canvas.addEventListener("pointermove", panToPointer);
  cy.on("viewport", scheduleDrawing);
  subscribe("response-rendered", scheduleDrawing);
  subscribe("theme-changed", scheduleDrawing);
}
