// The timeline: one row for each entity. See explorer/services/timeline.py for the items.

import { escapeText, shortenText } from "./charts.mjs";
import { narrowScreenQuery } from "./client-state.mjs";
import { readCssVariable } from "./graph-stylesheet.mjs";

const ROW_HEIGHT = 24;
const DAYS_PER_MONTH = 31;
const DATE_AXIS_YEARS = [100, 9000]; // outside this range the axis is numeric

function convertYearToDate(years) {
  const days = Math.round(years * 12 * DAYS_PER_MONTH);
  const months = Math.floor(days / DAYS_PER_MONTH);
  return new Date(Date.UTC(Math.floor(months / 12), months % 12, 1 + (days % DAYS_PER_MONTH))).toISOString().slice(0, 10);
}

const isDay = ({ start, end }) => end - start < 0.01;
const getMiddle = (period) => (isDay(period) ? period.start : (period.start + period.end) / 2);

export function buildChart({ items, selected }) {
  const dates = items.flatMap((item, row) => [item.first, item.last].flatMap((period, index) => (period ? [{ item, row, period, index }] : [])));
  const hasDateAxis = dates.every(({ period }) => period.start >= DATE_AXIS_YEARS[0] && period.end <= DATE_AXIS_YEARS[1]);
  const toX = hasDateAxis ? convertYearToDate : (years) => years - (years < 1);
  const [accent, accentLine, highlight, line, background] = ["accent", "accent-line", "highlight", "line", "background"].map(readCssVariable);
  const buildSegments = (segments, style) => ({
    x: segments.flatMap(([start, end]) => [toX(start), toX(end), null]),
    y: segments.flatMap(([, , row]) => [row, row, null]),
    mode: "lines", hoverinfo: "skip", ...style,
  });
  const getColour = ({ item }) => (item.entity === selected ? highlight : accent);
  const data = [
    // A pale bar covers the whole period of a date that is known only to the month, the year or less.
    buildSegments(dates.map(({ period, row }) => [period.start, period.end, row]), { line: { color: accentLine, width: 12 }, opacity: 0.35 }),
    buildSegments(items.flatMap(({ first, last }, row) => (last ? [[getMiddle(first), getMiddle(last), row]] : [])), { line: { color: accent, width: 3 } }),
    {
      x: dates.map(({ period }) => toX(getMiddle(period))),
      y: dates.map(({ row }) => row),
      customdata: dates.map(({ item }) => item.entity),
      text: dates.map(({ item, period, index }) => `<b>${escapeText(item.label)}</b><br>${escapeText(`${item.relation_labels[index]}: ${period.text}`)}`),
      mode: "markers", hoverinfo: "text",
      marker: { size: 9, color: dates.map((date) => (isDay(date.period) || date.item.entity === selected ? getColour(date) : background)), line: { color: dates.map(getColour), width: 2 } },
    },
  ];
  const labelLength = narrowScreenQuery.matches ? 18 : 38;
  const formatLabel = ({ entity, label }) => {
    const text = escapeText(shortenText(label, labelLength));
    return entity === selected ? `<b>${text}</b>` : text;
  };
  const layout = {
    height: Math.max(items.length, 4) * ROW_HEIGHT + 70,
    margin: { t: 30, r: 24, b: 30, l: 16 },
    xaxis: { type: hasDateAxis ? "date" : "linear", side: "top", mirror: "allticks", gridcolor: line, zeroline: false, exponentformat: "none" },
    yaxis: {
      range: [items.length - 0.4, -0.6], tickvals: items.map((_, row) => row), ticktext: items.map(formatLabel),
      fixedrange: true, automargin: true, gridcolor: line, griddash: "dot", zeroline: false, ticklabelstandoff: 8,
    },
  };
  return { data, layout };
}
