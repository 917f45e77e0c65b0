// Semantic zoom in the session network. Discs and labels keep their size on screen, and an element is named only if
// its label overlaps none of higher priority. An unnamed entity is a dot.

import { FONT_SIZE, NETWORK_SIZES, readCssVariable } from "./graph-stylesheet.mjs";

const STEPS_PER_DOUBLING = 8;
const PADDING = 2;
const BUCKET_SIZE = 128;
/** In descending priority: a selector, and the zoom from which its elements may be named. */
const PRIORITIES = [["node.stop.current", 0], ["node.stop", 0], ["edge.step", 0.4], ["node.context", 0.4], ["edge.spoke", 0.9]];

const measuringContext = document.createElement("canvas").getContext("2d");
const widthByLabel = new Map();

function measureLabel(label, fontSize, fontWeight) {
  const key = `${fontWeight} ${label}`;
  const lines = label.split("\n");
  if (!widthByLabel.has(key)) {
    measuringContext.font = `${fontWeight} ${fontSize}px ${readCssVariable("font")}`;
    widthByLabel.set(key, Math.max(...lines.map((line) => measuringContext.measureText(line).width)));
  }
  return [widthByLabel.get(key), lines.length * fontSize * NETWORK_SIZES.lineHeight];
}

/** Return the screen boxes, as [left, top, right, bottom], that `element` occupies if it is named. */
function computeBoxes(element, getPosition) {
  const buildBox = (x, top, width, height) => [x - width / 2 - PADDING, top - PADDING, x + width / 2 + PADDING, top + height + PADDING];
  if (element.isEdge()) {
    const [start, end] = [element.source(), element.target()].map(getPosition);
    const [width, height] = measureLabel(element.data("label"), FONT_SIZE, 400);
    return [buildBox((start.x + end.x) / 2, (start.y + end.y - height) / 2, width + 4, height)];
  }
  const { x, y } = getPosition(element);
  const isCore = element.hasClass("stop");
  const size = isCore ? NETWORK_SIZES.core : NETWORK_SIZES.member;
  const labelSize = measureLabel(element.data("label"), isCore ? NETWORK_SIZES.coreFont : FONT_SIZE, isCore ? 700 : 400);
  return [buildBox(x, y - size / 2, size, size), buildBox(x, y + size / 2 + NETWORK_SIZES.labelGap, ...labelSize)];
}

/** A spatial hash of boxes, so that the cost of a collision test is independent of their number. */
class BoxIndex {
  #buckets = new Map();

  *#iterateBuckets([left, top, right, bottom]) {
    for (let column = Math.floor(left / BUCKET_SIZE); column * BUCKET_SIZE <= right; column++) {
      for (let row = Math.floor(top / BUCKET_SIZE); row * BUCKET_SIZE <= bottom; row++) {
        const key = column * 65_536 + row;
        yield this.#buckets.get(key) ?? this.#buckets.set(key, []).get(key);
      }
    }
  }

  intersects(box) {
    const overlaps = (other) => box[0] < other[2] && other[0] < box[2] && box[1] < other[3] && other[1] < box[3];
    return this.#iterateBuckets(box).some((bucket) => bucket.some(overlaps));
  }

  insert(box) {
    for (const bucket of this.#iterateBuckets(box)) bucket.push(box);
  }
}

/** Size and name the network's elements for `zoom`. */
export function applySemanticZoom(cy, zoom) {
  // Rounding down keeps text at or above its nominal size, and restyling rare.
  const steppedZoom = 2 ** (Math.floor(Math.log2(zoom) * STEPS_PER_DOUBLING + 1e-9) / STEPS_PER_DOUBLING);
  const getPosition = (node) => ({ x: node.position("x") * steppedZoom, y: node.position("y") * steppedZoom });
  const boxIndex = new BoxIndex();
  const namedElements = new Set();
  for (const [selector] of PRIORITIES.filter(([, minZoom]) => steppedZoom >= minZoom)) {
    for (const element of cy.elements(selector)) {
      if (namedElements.has(element) || !element.data("label")) continue;
      const boxes = computeBoxes(element, getPosition);
      if (boxes.some((box) => boxIndex.intersects(box))) continue;
      boxes.forEach((box) => boxIndex.insert(box));
      namedElements.add(element);
    }
  }
  cy.batch(() => {
    setLengthScale(cy, 1 / steppedZoom);
    cy.elements(".named").filter((element) => !namedElements.has(element)).removeClass("named");
    cy.collection([...namedElements]).addClass("named");
  });
}

export function setLengthScale(cy, scale) {
  if (scale === (cy.scratch("lengthScale") ?? 1)) return;
  cy.scratch("lengthScale", scale);
  cy.style().update();
}
