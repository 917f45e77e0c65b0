// What the pointer does on the graph, and the setup of the other graph modules.

import { sendRequest } from "./action-queue.mjs";
import { clientState, viewState } from "./client-state.mjs";
import { getElement, publish, subscribe } from "./dom.mjs";
import { registerCommands } from "./event-delegation.mjs";
import { animateChanges, finishAnimations } from "./graph-animation.mjs";
import { setUpGraphKeyboard } from "./graph-keyboard.mjs";
import { setUpGraphMinimap } from "./graph-minimap.mjs";
import { buildStylesheet } from "./graph-stylesheet.mjs";
import { hideTooltip, showTooltip } from "./graph-tooltip.mjs";
import { setUpGraphViewport, updateViewport } from "./graph-viewport.mjs";

let cy;
let highlightedNode = null;

const findNodes = (entity) => (entity ? cy.nodes().filter((node) => node.data("entity") === entity) : cy.collection());
const isNeighbour = (node) => node.hasClass("suggestion") || node.hasClass("context");
const isLiteral = (node) => node.data("category") === "value";

function markEntity(entity) {
  const nodes = findNodes(entity).not(".core");
  cy.elements(".marked").removeClass("marked");
  nodes.union(nodes.connectedEdges()).addClass("marked");
}

function positionNodeTools(node) {
  const tools = getElement("node-tools");
  if (!node || !isNeighbour(node) || node.hasClass("has-topic") || clientState.session.is_read_only) {
    return tools.removeAttribute("data-for");
  }
  const { x, y } = node.renderedPosition();
  // The tools touch the disc on the side that has no label, so the pointer reaches them without leaving it.
  const side = node.hasClass("label-right") ? -1 : 1;
  tools.dataset.for = isLiteral(node) ? "literal" : "entity";
  Object.assign(tools.style, { left: `${x + side * (node.renderedWidth() / 2 - 3)}px`, top: `${y}px`, translate: `${side < 0 ? -100 : 0}% -50%` });
}

/** Mark `node` under the pointer or the keyboard cursor. With `edge`, mark only that one of its edges. */
function highlightNode(node, edge = null) {
  highlightedNode = node;
  publish("entity-highlighted", node?.data("entity"));
  cy.container().style.cursor = node && !node.hasClass("text") ? "pointer" : "";
  positionNodeTools(node);
  if (!node) return hideTooltip();
  if (edge) cy.edges(".marked").removeClass("marked");
  node.union(edge ?? []).addClass("marked");
  showTooltip(node, edge ?? (node.hasClass("core") ? cy.collection() : node.connectedEdges()));
}

function sendNodeAction(kind, node) {
  if (!node || !isNeighbour(node) || (kind === "core" && isLiteral(node))) return;
  sendRequest({ topic_index: node.data("topic"), action: { kind, entity: node.data("entity") } });
}

function activateNode(node) {
  if (node.hasClass("stop")) sendRequest({ topic_index: node.data("topic"), action: { kind: "return" } });
  else if (node.hasClass("suggestion")) sendNodeAction("click", node);
  else if (node.hasClass("summary")) sendRequest({ view: { is_expanded: true } });
  else if (node.is(".context, .core, .selectable")) sendRequest({ view: { focus: node.data("entity") } });
}

function handleResponse({ response }) {
  if (!response.screen) return;
  highlightNode(null);
  cy.nodes(".chosen").removeClass("chosen");
  findNodes(viewState.focus).addClass("chosen");
  animateChanges(cy, response.elements, updateViewport());
}

function setUpPointer() {
  let tappedNode = null;
  cy.on("tap", ({ target, originalEvent }) => {
    if (originalEvent?.detail > 1) return;
    tappedNode = target.isNode?.() ? target : null;
    if (tappedNode) activateNode(tappedNode);
  });
  // The first click may move the node, so the second one counts wherever it lands.
  cy.on("dbltap", ({ target, originalEvent }) => (originalEvent?.detail > 1 || target === tappedNode) && sendNodeAction("core", tappedNode));
  cy.on("cxttap", "node", ({ target }) => sendNodeAction("dismiss", target));
  cy.on("dragfree", "node", ({ target }) => {
    if (!clientState.session.is_read_only) sendRequest({ action: { kind: "drag", node: target.id(), ...target.position() } });
  });
  cy.on("mousemove", ({ target, originalEvent }) => {
    const node = target.isNode?.() ? target : null;
    if (node !== highlightedNode && !originalEvent.target.closest?.("#node-tools")) highlightNode(node);
  });
  cy.on("viewport drag", () => highlightedNode && highlightNode(null));
  getElement("graph-container").addEventListener("mouseleave", () => highlightNode(null));
}

export function getVisibleNodeRanks() {
  const canvas = cy.container().getBoundingClientRect();
  const scrolledHeight = getElement("workspace").getBoundingClientRect().top - canvas.top;
  const visibleNodes = cy.nodes(".suggestion").filter((node) => {
    const { x, y } = node.renderedPosition();
    return x > 0 && x < canvas.width && y > Math.max(scrolledHeight, 0) && y < canvas.height;
  });
  return visibleNodes.map((node) => node.data("rank"));
}

export function setUpGraphInteractions(instance) {
  cy = instance;
  const applyStylesheet = () => window.dash_clientside.set_props("canvas", { stylesheet: buildStylesheet() });
  const openTopic = (node) => sendNodeAction("core", node);
  const dismiss = (node) => sendNodeAction("dismiss", node);
  applyStylesheet();
  subscribe("theme-changed", applyStylesheet);
  subscribe("entity-highlighted", markEntity);
  subscribe("response-received", () => finishAnimations(cy));
  subscribe("response-rendered", handleResponse);
  registerCommands({ "node-core": () => openTopic(highlightedNode), "node-dismiss": () => dismiss(highlightedNode) });
  setUpPointer();
  setUpGraphViewport(cy);
  setUpGraphMinimap(cy);
  setUpGraphKeyboard(cy, { highlight: highlightNode, activate: activateNode, openTopic, dismiss });
}
