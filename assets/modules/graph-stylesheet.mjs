// The Cytoscape stylesheet. Colours come from the page's CSS variables.

import { CATEGORIES, createCategoryIcon, createRankBadge } from "./graph-icons.mjs";
import { getPictureUrl } from "./graph-pictures.mjs";

export const FONT_SIZE = 12;
/** Sizes in the session network, in screen pixels. */
export const NETWORK_SIZES = { core: 34, member: 22, dot: 8, coreFont: 13, labelGap: 3, lineHeight: 1.15 };
const BADGE_SIZE = 18;
const LABEL_GAP = 7;

export const readCssVariable = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** A style function for a length that stays constant on screen. See graph-semantic-zoom.mjs. */
const scaleLength = (pixels) => (element) => pixels * (element.cy().scratch("lengthScale") ?? 1);
const buildLineStyle = (colour, width) => ({ "line-color": colour, "target-arrow-color": colour, width });

function buildEntityRules(colours, font, isExport) {
  const theme = getComputedStyle(document.documentElement).colorScheme === "dark" ? "dark" : "light";
  // Cytoscape hashes a URL each time that it restyles a node, so the page uses short ones. A file must embed its images.
  const urlField = isExport ? "dataUrl" : "objectUrl";
  const getPicture = (node, iconColour = CATEGORIES[node.data("category")][theme]) =>
    (!isExport && getPictureUrl(node)) || createCategoryIcon(node.data("category"), iconColour)[urlField];
  const getBadgeOffset = (node) => `${node.hasClass("label-right") ? node.data("size") + 5 : -BADGE_SIZE - 5}px`;
  // Constant values are parsed once, and functions on every change of an element.
  const selectDiscs = (filter) => ["[size]", ".named", ".stop"].map((disc) => `node${disc}${filter}`).join(", "); // not dots
  const categoryRules = Object.entries(CATEGORIES).flatMap(([category, { [theme]: colour }]) => [
    [`node[category = "${category}"]`, { "background-color": colour, "border-color": colour }],
    [selectDiscs(`[category = "${category}"]`), { "background-image": createCategoryIcon(category, colours.background)[urlField] }],
  ]);
  return [
    ...categoryRules,
    ["node.entity", { "border-width": 1.5, "background-fit": "cover", "background-position-y": "15%", "background-image-crossorigin": "null" }],
    [selectDiscs("[image]"), { "background-image": (node) => getPicture(node, colours.background) }],
    ["node.path-step", { "background-color": colours.surface, "background-image": (node) => getPicture(node) }],
    ["node.suggestion", {
      "background-color": colours.surface, "font-weight": 400, "bounds-expansion": [0, BADGE_SIZE + 6, 0, BADGE_SIZE + 6],
      "background-image": (node) => [getPicture(node), createRankBadge(node.data("rank"), colours.highlightTint, colours.highlightText, font)[urlField]],
      "background-fit": ["cover", "none"], "background-clip": ["node", "none"], "background-image-containment": ["inside", "over"],
      "background-image-crossorigin": ["null", "anonymous"], "background-width": ["auto", BADGE_SIZE], "background-height": ["auto", BADGE_SIZE],
      "background-position-x": (node) => ["50%", getBadgeOffset(node)], "background-position-y": ["15%", "50%"],
    }],
  ];
}

function buildNetworkRules(colours) {
  const { core, member, dot, coreFont, labelGap } = NETWORK_SIZES;
  const buildSize = (pixels) => ({ width: scaleLength(pixels), height: scaleLength(pixels) });
  const halo = { "text-outline-color": colours.background, "text-outline-width": scaleLength(2) };
  return [
    ["node.group", {
      label: "", width: "data(width)", height: "data(height)", events: "no", "z-compound-depth": "bottom",
      "background-color": colours.surfaceMuted, "background-opacity": 1, "border-width": scaleLength(1), "border-color": colours.line,
    }],
    ["node.group.current", { "background-color": colours.accentTint, "border-color": colours.accentLine }],
    ["node.network", { ...buildSize(dot), label: "", "border-width": 0, "text-valign": "bottom", "text-margin-y": scaleLength(labelGap) }],
    ["node.network.stop", { ...buildSize(member), "underlay-padding": scaleLength(4) }],
    ["node.network.named", { ...halo, ...buildSize(member), label: "data(label)", "font-size": scaleLength(FONT_SIZE), "font-weight": 400, "z-index": 1 }],
    ["node.network.named.stop", { ...buildSize(core), "font-size": scaleLength(coreFont), "font-weight": 700, "z-index": 2 }],
    ["edge.network", { width: scaleLength(1) }],
    ["edge.network.link", { "curve-style": "haystack" }],
    ["edge.network.spoke", buildLineStyle(colours.accentLine, scaleLength(1.2))],
    ["edge.network.step", { width: scaleLength(3), "arrow-scale": 0.9 }],
    ["edge.network.named", {
      label: "data(label)", "font-size": scaleLength(FONT_SIZE), color: colours.textMuted, "z-index": 2,
      "text-background-color": colours.background, "text-background-opacity": 1, "text-background-padding": scaleLength(1.5), "text-background-shape": "round-rectangle",
    }],
  ];
}

/** In an export, every entity shows the icon of its category, and no picture. */
export function buildStylesheet({ isExport = false } = {}) {
  const names = ["background", "surface", "surface-muted", "text", "text-muted", "line", "line-strong", "accent", "accent-line", "accent-tint", "highlight", "highlight-tint", "highlight-text"];
  const colours = Object.fromEntries(names.map((name) => [name.replace(/-(.)/, (_, letter) => letter.toUpperCase()), readCssVariable(name)]));
  const font = readCssVariable("font");
  const buildRing = (colour, opacity) => ({ "underlay-color": colour, "underlay-opacity": opacity, "underlay-shape": "ellipse" });
  const rules = [
    ["core", { "active-bg-opacity": 0 }],
    ["node", {
      "font-family": font, "font-size": FONT_SIZE, "font-weight": 600, "line-height": NETWORK_SIZES.lineHeight, color: colours.text,
      "text-wrap": "wrap", "text-max-width": 10_000, "text-valign": "center", "text-events": "yes", "overlay-opacity": 0, "underlay-padding": 4,
      "background-image": [], // with the default, "none", Cytoscape.js restyles the node twice each time that it draws it
    }],
    ["node[label]", { label: "data(label)" }],
    ["node[size]", { width: "data(size)", height: "data(size)" }],
    ["node.text", { width: 1, height: 1, "background-opacity": 0, "font-weight": 400, color: colours.textMuted }],
    ["node.text, node.label-above, node.label-below", { "text-background-color": colours.background, "text-background-opacity": 1, "text-background-padding": 2, "text-background-shape": "round-rectangle" }],
    ["node.summary", { "background-color": colours.surfaceMuted, "border-width": 1.5, "border-style": "dashed", "border-color": colours.textMuted, color: colours.accent }],
    ...buildEntityRules(colours, font, isExport),
    ["node.label-right", { "text-halign": "right", "text-justification": "left", "text-margin-x": LABEL_GAP }],
    ["node.label-left", { "text-halign": "left", "text-justification": "right", "text-margin-x": -LABEL_GAP }],
    ["node.label-right.suggestion", { "text-margin-x": BADGE_SIZE + 10 }],
    ["node.label-left.suggestion", { "text-margin-x": -BADGE_SIZE - 10 }],
    ["node.label-above", { "text-valign": "top", "text-margin-y": -5 }],
    ["node.label-below", { "text-valign": "bottom", "text-margin-y": LABEL_GAP }],
    ["node.core", { "font-size": 14, "font-weight": 700, "underlay-padding": 6 }],
    ["node.core.label-below", { "text-margin-y": 10 }],
    ["node.core.label-right", { "text-margin-x": 13 }],
    ["node.earlier", { "font-weight": 400, color: colours.textMuted }],
    ["node.core, node.entity.current, node.has-topic", buildRing(colours.accentLine, 0.35)],
    ["edge", { "font-family": font, events: "no", "curve-style": "straight", "arrow-scale": 0.8, ...buildLineStyle(colours.lineStrong, 1.2) }],
    ["edge.curved", { "curve-style": "unbundled-bezier", "edge-distances": "node-position", "control-point-weights": "data(weights)", "control-point-distances": "data(distances)" }],
    ["edge.context", { ...buildLineStyle(colours.accentLine, 1.8), "z-index": 1 }],
    ["edge.link", { width: 1, "line-opacity": 0.45 }],
    ["edge.link.curved", { "line-style": "dashed", "line-dash-pattern": [2, 3], "line-opacity": 0.75 }],
    ["edge.step, edge.path", { ...buildLineStyle(colours.accent, 2.4), "target-arrow-shape": "triangle", "target-distance-from-node": 4, "z-index": 1 }],
    ["edge.revisit", { ...buildLineStyle(colours.accentLine, 1.4), "target-arrow-shape": "triangle" }],
    ["edge.jump, edge.lowers", { ...buildLineStyle(colours.textMuted, 1.6), "line-style": "dashed" }],
    ...buildNetworkRules(colours),
    ["node.chosen", buildRing(colours.accentLine, 0.45)],
    ["node.marked", buildRing(colours.highlight, 0.55)],
    ["edge.marked", { ...buildLineStyle(colours.highlight, scaleLength(2.2)), "line-opacity": 1, "z-index": 3 }],
  ];
  return rules.map(([selector, style]) => ({ selector, style }));
}
