// Paints grids, which arrive as one hexadecimal digit a cell. A dot is a cell with no colour.

import { get } from "./api.js";

export const SIZE = 64;

const inks = new Uint32Array(128);
let palette;

export async function loadPalette() {
  palette ??= await get("/palette");
  const bytes = new Uint8Array(inks.buffer);
  palette.forEach((rgb, value) => bytes.set([...rgb, 255], 4 * value.toString(16).charCodeAt(0)));
}

export function cssColour(value) {
  return `rgb(${palette[value].join(" ")})`;
}

export function paint(canvas, cells, width = SIZE) {
  const image = new ImageData(width, cells.length / width);
  const pixels = new Uint32Array(image.data.buffer);
  for (let cell = 0; cell < cells.length; cell++) pixels[cell] = inks[cells.charCodeAt(cell)];
  if (canvas.width !== image.width) canvas.width = image.width;
  if (canvas.height !== image.height) canvas.height = image.height;
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
