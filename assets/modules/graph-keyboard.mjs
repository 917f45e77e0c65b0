// Keyboard access to every node and edge of the graph, which is one tab stop.

import { getElement, subscribe } from "./dom.mjs";
import { describeEdge } from "./graph-tooltip.mjs";
import { revealNode } from "./graph-viewport.mjs";

const INSTRUCTIONS = "Graph. Up and Down move between nodes, Left and Right between the links of a node. Enter opens a node or follows a link.";

const wrapIndex = (index, length) => ((index % length) + length) % length;

/**
 * @param actions `highlight(node, edge)` marks the cursor; `activate`, `openTopic` and `dismiss` each take a node.
 */
export function setUpGraphKeyboard(cy, actions) {
  const container = cy.container();
  Object.assign(container, { tabIndex: 0, role: "application", ariaLabel: INSTRUCTIONS });
  const getNodes = () => cy.nodes(".entity, .summary");
  let cursor = { node: null, edge: null };

  function moveCursor(node, edge = null) {
    cursor = { node, edge };
    if (!node) return;
    revealNode(node);
    actions.highlight(node, edge);
    const rank = node.data("rank") ? `, suggestion ${node.data("rank")}` : "";
    getElement("live-region").textContent = edge ? describeEdge(edge).join(" ") : `${node.data("title")}${rank}`;
  }

  function stepNode(step) {
    const nodes = getNodes().toArray();
    moveCursor(nodes[wrapIndex(nodes.indexOf(cursor.node) + step, nodes.length)]);
  }

  function stepEdge(step) {
    const edges = cursor.node.connectedEdges().toArray();
    const index = cursor.edge ? edges.indexOf(cursor.edge) + step : Math.min(step, 0);
    moveCursor(cursor.node, edges[wrapIndex(index, edges.length)]);
  }

  /** Keep the cursor on its entity if that is still drawn. Otherwise start at the open topic's core. */
  function restoreCursor() {
    const nodes = getNodes();
    moveCursor(nodes.filter((node) => node.id() === cursor.node?.id())[0] ?? nodes.filter(".core, .current")[0] ?? nodes[0]);
  }

  const handlerByKey = {
    ArrowDown: () => stepNode(1),
    ArrowUp: () => stepNode(-1),
    ArrowRight: () => stepEdge(1),
    ArrowLeft: () => stepEdge(-1),
    Enter: () => (cursor.edge ? moveCursor(cursor.edge.connectedNodes().difference(cursor.node)[0]) : actions.activate(cursor.node)),
    c: () => actions.openTopic(cursor.node),
    d: () => actions.dismiss(cursor.node),
  };
  container.addEventListener("keydown", (event) => {
    if (!handlerByKey[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (cursor.node?.inside()) handlerByKey[event.key]();
    else restoreCursor();
  });
  const restoreIfFocused = () => container.matches(":focus-visible") && restoreCursor();
  container.addEventListener("focus", restoreIfFocused);
  container.addEventListener("blur", () => actions.highlight(null));
  subscribe("response-rendered", restoreIfFocused);
}
