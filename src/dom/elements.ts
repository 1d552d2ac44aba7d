import {lab} from 'd3-color';

const SVG = 'http://www.w3.org/2000/svg';

type Attributes = Record<string, string | number>;

function fill<Made extends Element>(element: Made, attributes: Attributes, children: (Node | string)[]): Made {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** An element of class `wheredeck-<part>`. Strings go in as text, never as markup. */
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  part: string,
  attributes: Attributes = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), part ? {class: `wheredeck-${part}`, ...attributes} : attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: (Node | string)[]): SVGElement {
  return fill(document.createElementNS(SVG, tag), attributes, children);
}

/** Leaves equal text alone, so that a screen reader does not repeat it and a selection survives. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Light text means a dark theme. */
export const isDark = (element: Element): boolean => lab(getComputedStyle(element).color).l > 50;

/** Only a view's own `input` and `change` may leave it. */
export function containEvents(parts: readonly Element[]): void {
  for (const part of parts) {
    for (const type of ['input', 'change']) part.addEventListener(type, event => event.stopPropagation());
  }
}
