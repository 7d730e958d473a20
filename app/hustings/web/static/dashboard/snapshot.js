// An image of a chart that only this page draws, complete with its title and key.

import { svg } from "../shared/dom.js";

const [MARGIN, LINE, WIDTH] = [64, 20, 880]; // pixels
const PLOT = { width: WIDTH - 2 * MARGIN, height: 380 };
const LOOKS = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "font-size",
  "font-weight",
];

const forXml = (text) => text.replace(/[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/gu, " ");

/** A copy that needs no style sheet. */
function styled(original) {
  const copy = original.cloneNode(true);
  for (const tooltip of copy.querySelectorAll("title")) tooltip.textContent = forXml(tooltip.textContent);
  const copies = [...copy.querySelectorAll("*")];
  for (const [place, each] of [...original.querySelectorAll("*")].entries()) {
    const style = getComputedStyle(each);
    for (const name of LOOKS) copies[place].setAttribute(name, style.getPropertyValue(name));
  }
  return [...copy.children];
}

/** An SVG file of the `chart`, an element of the page, with lines of text above and below it. */
export function snapshot(chart, name, { above, below }) {
  const { color, backgroundColor } = getComputedStyle(chart.closest(".card"));
  const lines = (texts, top) =>
    texts.map((text, place) =>
      svg("text", { x: MARGIN / 2, y: top + LINE * place, fill: color }, forXml(text)),
    );
  const top = MARGIN + LINE * above.length;
  const bottom = top + PLOT.height + MARGIN;
  const height = bottom + LINE * (below.length + 1);
  const image = svg(
    "svg",
    { width: WIDTH, height, "font-family": "sans-serif", "font-size": 13 },
    svg("rect", { width: "100%", height: "100%", fill: backgroundColor }),
    lines(above, MARGIN / 2),
    svg("svg", { x: MARGIN, y: top, ...PLOT, overflow: "visible" }, styled(chart)),
    lines(below, bottom),
  );
  return new File([new XMLSerializer().serializeToString(image)], `${name}.svg`, { type: "image/svg+xml" });
}
