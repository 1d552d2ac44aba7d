import type {Pixel} from '../../camera/view.js';
import {html, svg} from '../../dom/elements.js';
import {iconButton} from '../../dom/icons.js';

export type Tool = 'box' | 'lasso' | 'circle';

const LABELS = {box: 'Select with a box', lasso: 'Select with a lasso', circle: 'Select with a circle'};
/** A lasso gains a corner when the pointer has moved this far. A smaller box is a click. */
const STEP_PX = 5;
const CIRCLE_CORNERS = 64;

const corners = ([x0, y0]: Pixel, [x1, y1]: Pixel): Pixel[] => [
  [x0, y0],
  [x1, y0],
  [x1, y1],
  [x0, y1]
];
/** It starts at `edge`. */
function circleAround([x, y]: Pixel, edge: Pixel): Pixel[] {
  const [dx, dy] = [edge[0] - x, edge[1] - y];
  return Array.from({length: CIRCLE_CORNERS}, (_, i) => {
    const angle = (2 * Math.PI * i) / CIRCLE_CORNERS;
    return [x + dx * Math.cos(angle) - dy * Math.sin(angle), y + dx * Math.sin(angle) + dy * Math.cos(angle)];
  });
}
const pathOf = (rings: readonly (readonly Pixel[])[]): string => rings.map(ring => `M${ring.join('L')}z`).join('');

/** Where boxes, lassos and circles are drawn, and the shapes in force are outlined. */
export class Sketch {
  readonly #path = svg('path');
  readonly element = html('div', 'sketch', {}, svg('svg', {'aria-hidden': 'true'}, this.#path));
  readonly #tools = new Map<Tool, HTMLElement>();
  readonly buttons = html('div', 'buttons', {'data-tools': ''});
  #tool?: Tool;
  /** `pointerId` is the pointer that draws. Other fingers are ignored. */
  #drawing?: {tool: Tool; points: Pixel[]; pointerId?: number};
  #outlines = '';
  #painted = '';

  /** With Shift held, a drag on `frame` draws a box whatever the tool. A circle comes as its centre and a point on it. */
  constructor(
    frame: HTMLElement,
    private readonly onDrawn: (tool: Tool, ring: Pixel[]) => void
  ) {
    const {element} = this;
    for (const tool of ['box', 'lasso', 'circle'] as const) {
      const button = iconButton(tool, LABELS[tool], () => this.#choose(this.#tool === tool ? undefined : tool));
      this.#tools.set(tool, this.buttons.appendChild(button));
    }
    this.#choose(undefined);
    const pixelOf = ({clientX, clientY}: PointerEvent): Pixel => {
      const {left, top} = element.getBoundingClientRect();
      return [clientX - left, clientY - top];
    };
    frame.addEventListener(
      'pointerdown',
      event => {
        const onPicture = event.target === element || event.target instanceof HTMLCanvasElement;
        const tool = this.#tool ?? (event.shiftKey ? 'box' : undefined);
        if (!tool || !onPicture || event.button !== 0) return;
        event.stopPropagation();
        if (!event.isPrimary) return;
        element.setPointerCapture(event.pointerId);
        this.#drawing = {tool, points: [pixelOf(event)], pointerId: event.pointerId};
      },
      {capture: true}
    );
    element.addEventListener('pointermove', event => {
      if (this.#drawing?.pointerId !== event.pointerId) return;
      const {tool, points} = this.#drawing;
      const [[x, y], [lastX, lastY]] = [pixelOf(event), points[points.length - 1]];
      if (tool !== 'lasso') points[1] = [x, y];
      else if (Math.hypot(x - lastX, y - lastY) >= STEP_PX) points.push([x, y]);
      this.#paint();
    });
    element.addEventListener('pointerup', ({isPrimary}) => isPrimary && this.#finish());
    element.addEventListener('pointercancel', ({isPrimary}) => isPrimary && this.#choose(undefined));
    element.addEventListener('keydown', event => {
      if (event.key !== 'Enter' && event.key !== 'Escape') return;
      // The focus goes back to the tool's button, which Enter would otherwise press.
      event.preventDefault();
      if (event.key === 'Escape') return this.#choose(undefined);
      if (event.repeat) return;
      const farCorner: Pixel = [element.clientWidth, element.clientHeight];
      this.#drawing ??= {tool: 'box', points: [[0, 0], farCorner]};
      this.#finish();
    });
  }

  /** A circle is in metres, which only a map has. */
  offerCircle(isOffered: boolean): void {
    (this.#tools.get('circle') as HTMLElement).hidden = !isOffered;
  }

  show(rings: readonly (readonly Pixel[])[]): void {
    this.#outlines = pathOf(rings);
    this.#paint();
  }

  get #ring(): Pixel[] {
    const {tool, points = []} = this.#drawing ?? {};
    if (tool === 'circle') return circleAround(points[0], points[points.length - 1]);
    return tool === 'box' ? corners(points[0], points[points.length - 1]) : points;
  }

  #paint(): void {
    const d = this.#drawing ? pathOf([this.#ring]) : this.#outlines;
    if (d !== this.#painted) this.#path.setAttribute('d', d);
    this.#painted = d;
  }

  #finish(): void {
    if (!this.#drawing) return;
    const [{tool, points}, ring] = [this.#drawing, this.#ring];
    const spans = [0, 1].every(axis => ring.some(pixel => Math.abs(pixel[axis] - ring[0][axis]) >= STEP_PX));
    this.#choose(undefined);
    if (ring.length >= 3 && spans) this.onDrawn(tool, tool === 'circle' ? points : ring);
  }

  #choose(tool: Tool | undefined): void {
    const {element} = this;
    if (!tool && this.#tool && element.matches(':focus')) this.#tools.get(this.#tool)?.focus({preventScroll: true});
    this.#tool = tool;
    this.#drawing = undefined;
    for (const [each, button] of this.#tools) button.ariaPressed = String(each === tool);
    const attributes = {
      tabindex: '-1',
      role: 'application',
      'aria-label': 'Drag to select. Enter selects all that is in view.'
    };
    for (const [name, value] of Object.entries(attributes))
      tool ? element.setAttribute(name, value) : element.removeAttribute(name);
    if (tool) element.focus({preventScroll: true});
    this.#paint();
  }
}
