// The icon and colour of each entity category, and the rank badges. They are bitmaps, which a canvas draws far faster than SVG.

import { createDomElement } from "./dom.mjs";

const BITMAP_SIZE = 96;
const circlePath = (x, y, radius) => `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

/** Hues from Okabe and Ito's palette, adjusted for contrast. Each icon is an SVG path in a 24 × 24 box. */
export const CATEGORIES = {
  person: { light: "#b4530a", dark: "#f0a262", icon: `${circlePath(12, 8, 3.6)}M5 20c.6-4 3.4-6 7-6s6.4 2 7 6` },
  place: { light: "#08795c", dark: "#5fd3ae", icon: `M12 21c-4-4.4-6.5-7.6-6.5-11a6.5 6.5 0 0 1 13 0c0 3.4-2.5 6.6-6.5 11z${circlePath(12, 10, 2.2)}` },
  work: { light: "#1668a8", dark: "#79bdf0", icon: "M12 7c-2-1.6-5-2-8-1.6v12.4c3-.4 6 0 8 1.7 2-1.7 5-2.1 8-1.7V5.4C17 5 14 5.4 12 7zv12.5" },
  organisation: { light: "#6b4fb0", dark: "#b9a6f0", icon: "M4 9l8-5 8 5zM4 20h16M7 12.5v4.5M12 12.5v4.5M17 12.5v4.5" },
  event: { light: "#ad3a72", dark: "#ee9bc3", icon: "M4.5 6h15v14h-15zM4.5 11h15M9 3.5v4M15 3.5v4" },
  concept: { light: "#566166", dark: "#a5b3b5", icon: "M12 4l8 8-8 8-8-8z" },
  value: { light: "#566166", dark: "#a5b3b5", icon: "M10 5L8.5 19M15.5 5L14 19M5.5 9.5h14M4.5 14.5h14" },
};

const urlsByKey = new Map();

/** Paint a square of `boxSize` units once, and return its PNG as a data URL and as a short object URL. */
function renderBitmap(key, boxSize, draw) {
  if (!urlsByKey.has(key)) {
    const canvas = createDomElement("canvas", { width: BITMAP_SIZE, height: BITMAP_SIZE });
    const context = canvas.getContext("2d");
    context.scale(BITMAP_SIZE / boxSize, BITMAP_SIZE / boxSize);
    draw(context);
    const dataUrl = canvas.toDataURL();
    const bytes = Uint8Array.from(atob(dataUrl.split(",")[1]), (character) => character.charCodeAt(0));
    urlsByKey.set(key, { dataUrl, objectUrl: URL.createObjectURL(new Blob([bytes], { type: "image/png" })) });
  }
  return urlsByKey.get(key);
}

export function createCategoryIcon(category, colour) {
  return renderBitmap(`${category} ${colour}`, 36, (context) => {
    Object.assign(context, { strokeStyle: colour, lineWidth: 1.9, lineCap: "round", lineJoin: "round" }).translate(6, 6);
    context.stroke(new Path2D(CATEGORIES[category].icon));
  });
}

export function createRankBadge(rank, fill, colour, font) {
  return renderBitmap(`${rank} ${colour}`, 18, (context) => {
    Object.assign(context, { fillStyle: fill }).fill(new Path2D(circlePath(9, 9, 9)));
    Object.assign(context, { fillStyle: colour, font: `600 12px ${font}`, textAlign: "center" }).fillText(rank, 9, 13.2);
  });
}
