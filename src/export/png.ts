/** Paints parts of the page onto a canvas. It knows only what a picture and a legend are made of. */

const SKIPPED =
  '.wheredeck-partial, .wheredeck-buttons, .wheredeck-tip, .wheredeck-tooltip, .wheredeck-sketch, .wheredeck-selection, ' +
  '.wheredeck-position, button.wheredeck-offer, .wheredeck-offer button';

type Context = CanvasRenderingContext2D;

const fontOf = (style: CSSStyleDeclaration): string => `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;

function paintShape(context: Context, shape: SVGGraphicsElement, style: CSSStyleDeclaration): void {
  const {a, b, c, d, e, f} = shape.getScreenCTM() as DOMMatrix;
  const at = (name: string): number => Number(shape.getAttribute(name));
  context.transform(a, b, c, d, e, f);
  context.fillStyle = style.fill;
  if (shape.tagName === 'text') {
    context.font = fontOf(style);
    context.textAlign = style.textAnchor === 'middle' ? 'center' : (style.textAnchor as CanvasTextAlign);
    // A label's stroke is its halo, which goes under it.
    Object.assign(context, {
      strokeStyle: style.stroke,
      lineWidth: Number.parseFloat(style.strokeWidth),
      lineJoin: 'round'
    });
    if (style.stroke !== 'none') context.strokeText(shape.textContent ?? '', at('x'), at('y'));
    context.fillText(shape.textContent ?? '', at('x'), at('y'), at('textLength') || undefined);
    return;
  }
  const path = new Path2D(shape.getAttribute('d') ?? `M${at('x1')} ${at('y1')}L${at('x2')} ${at('y2')}`);
  if (style.fill !== 'none') context.fill(path);
  context.strokeStyle = style.stroke;
  context.lineJoin = 'round';
  context.lineWidth = Number.parseFloat(style.strokeWidth);
  if (style.stroke !== 'none') context.stroke(path);
}

/** The text as the page has wrapped it. */
function linesOf(node: Node): {text: string; box: DOMRect}[] {
  const range = document.createRange();
  const lines: {text: string; box: DOMRect}[] = [];
  let start = 0;
  for (const character of node.textContent ?? '') {
    range.setStart(node, start);
    start += character.length;
    range.setEnd(node, start);
    const box = [...range.getClientRects()].find(({width}) => width > 0);
    const line = lines.at(-1);
    if (box && (!line || box.top > line.box.top + line.box.height / 2)) lines.push({text: character, box});
    else if (line) {
      line.text += character;
      // Right-to-left text starts at the right.
      if (box && box.x < line.box.x) line.box.x = box.x;
    }
  }
  return lines;
}

function paintText(context: Context, node: Node, style: CSSStyleDeclaration): void {
  Object.assign(context, {font: fontOf(style), fillStyle: style.color, textBaseline: 'middle', textAlign: 'left'});
  for (const {text, box} of linesOf(node)) context.fillText(text, box.left, box.top + box.height / 2);
}

function paint(context: Context, element: Element): void {
  const style = getComputedStyle(element);
  if (style.display === 'none' || element.matches(SKIPPED)) return;
  const {x, y, width, height} = element.getBoundingClientRect();
  context.save();
  context.imageSmoothingQuality = 'high';
  context.globalAlpha *= Number(style.opacity);
  if (element.matches('path, line, text')) paintShape(context, element as SVGGraphicsElement, style);
  else if (element instanceof HTMLCanvasElement) context.drawImage(element, x, y, width, height);
  else {
    context.beginPath();
    const radius = Math.min(Number.parseFloat(style.borderRadius) || 0, height / 2);
    // The shades of a ramp overlap a little, or the page would show through where they meet.
    context.roundRect(
      x,
      y,
      width + (element.matches('.wheredeck-band > :not([style*=opacity])') ? 1 : 0),
      height,
      radius
    );
    context.fillStyle = style.backgroundColor;
    context.fill();
    if (style.overflow === 'hidden') context.clip();
    const depth = (node: Node): number => (node instanceof Element && Number(getComputedStyle(node).zIndex)) || 0;
    for (const child of [...element.childNodes].sort((a, b) => depth(a) - depth(b))) {
      if (child instanceof Element) paint(context, child);
      else paintText(context, child, style);
    }
  }
  context.restore();
}

/** The parts one above another, on `background`. `size` is the result's, in its own pixels. */
export function toPng(parts: readonly Element[], background: string, size?: readonly number[]): Promise<Blob> {
  const boxes = parts.map(part => part.getBoundingClientRect());
  const width = Math.max(...boxes.map(box => box.width));
  const canvas = document.createElement('canvas');
  canvas.width = size?.[0] ?? Math.round(width) * devicePixelRatio;
  canvas.height = size?.[1] ?? boxes.reduce((total, {height}) => total + height, 0) * devicePixelRatio;
  const ratio = size ? size[0] / width : devicePixelRatio;
  const context = canvas.getContext('2d') as Context;
  context.fillStyle = background;
  context.fillRect(0, 0, canvas.width, canvas.height);
  let top = 0;
  for (const [i, {x, y, height}] of boxes.entries()) {
    context.resetTransform();
    context.scale(ratio, ratio);
    context.translate(-x, top - y);
    paint(context, parts[i]);
    top += height;
  }
  return new Promise((resolve, reject) =>
    canvas.toBlob(blob => (blob ? resolve(blob) : reject(new Error('There is no picture to save.'))))
  );
}
