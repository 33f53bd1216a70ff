// A figure as a PNG file: its panels and legend as they stand on the screen.
import { pageData } from "data";
import { all, element } from "dom";

const SCALE = 3;
const MOST_PIXELS_A_SIDE = 8000;
const MARGIN = 8;

async function pictureOf(svg) {
  const copy = svg.cloneNode(true);
  all(".marker", copy).forEach((marker) => marker.remove());
  const picture = new Image();
  picture.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
  await picture.decode();
  return picture;
}

function drawLegend(pen, figure) {
  pen.font = `12px ${pageData.config.font}`;
  pen.textBaseline = "middle";
  for (const swatch of all('.legend :not([aria-pressed="false"]) > i', figure)) {
    const { left, top, right, width, height } = swatch.getBoundingClientRect();
    pen.fillStyle = swatch.style.backgroundColor;
    pen.fillRect(left, top, width, height);
    pen.fillStyle = pageData.config.text.color;
    pen.fillText(
      swatch.parentNode.textContent,
      right + 6,
      top + height / 2,
      swatch.closest("li").getBoundingClientRect().right - right,
    );
  }
}

export async function saveFigure(figure) {
  const panels = all("svg", figure);
  const pictures = await Promise.all(panels.map(pictureOf));
  const boxes = [...panels, ...all(".legend li", figure)].map((part) => part.getBoundingClientRect());
  const left = Math.min(...boxes.map((box) => box.left)) - MARGIN;
  const top = Math.min(...boxes.map((box) => box.top)) - MARGIN;
  const width = Math.max(...boxes.map((box) => box.right)) + MARGIN - left;
  const height = Math.max(...boxes.map((box) => box.bottom)) + MARGIN - top;
  const scale = Math.min(SCALE, MOST_PIXELS_A_SIDE / Math.max(width, height));

  const canvas = element("canvas", { width: width * scale, height: height * scale });
  const pen = canvas.getContext("2d");
  pen.fillStyle = "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(scale, scale);
  pen.translate(-left, -top);
  pictures.forEach((picture, i) =>
    pen.drawImage(picture, boxes[i].left, boxes[i].top, boxes[i].width, boxes[i].height),
  );
  drawLegend(pen, figure);
  element("a", { href: canvas.toDataURL(), download: `${figure.id.replace("figure-", "")}.png` }).click();
}
