// The tooltip of a node: its whole name, and its links as sentences.

import { createDomElement, getElement } from "./dom.mjs";

const MAX_LINK_COUNT = 6;
const MARGIN = 6;

let tooltip;

export const describeEdge = (edge) => [edge.source().data("title"), edge.data("phrase") || "→", edge.target().data("title")];

function renderEdge(edge) {
  const [source, phrase, target] = describeEdge(edge);
  return createDomElement("p", {}, `${source} `, createDomElement("i", {}, phrase), ` ${target}`);
}

export function hideTooltip() {
  if (tooltip) tooltip.hidden = true;
}

/** Show the tooltip below `node`, or above it if there is no room. */
export function showTooltip(node, edges) {
  tooltip ??= getElement("graph-container").appendChild(createDomElement("div", { id: "graph-tooltip" }));
  const omittedCount = edges.length - MAX_LINK_COUNT;
  tooltip.replaceChildren(
    createDomElement("strong", {}, node.data("title")),
    ...edges.slice(0, MAX_LINK_COUNT).map(renderEdge),
    ...(omittedCount > 0 ? [createDomElement("p", {}, `and ${omittedCount} more links`)] : []),
  );
  tooltip.hidden = false;
  const { x1, x2, y1, y2 } = node.renderedBoundingBox({ includeOverlays: false });
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = Math.max(Math.min((x1 + x2 - width) / 2, node.cy().width() - width - MARGIN), MARGIN);
  const top = y2 + height + MARGIN < node.cy().height() ? y2 : Math.max(y1 - height - 14, 0);
  Object.assign(tooltip.style, { left: `${left}px`, top: `${top}px` });
}
