import {computed} from '@preact/signals-core';
import type {View} from '../camera/view.js';
import {inOneGo} from '../cpu/work.js';
import {countCodes} from '../data/bins.js';
import {html, svg} from '../dom/elements.js';
import type {Entry, Legend, Range, SizeLegend, Swatch} from '../scales/legend.js';
import {channelIn} from '../scales/scale.js';
import {track, watch} from '../signals/waiting.js';
import type {Channel} from '../spec/channels.js';
import type {Filter} from '../store/column-tests.js';
import {pickedEntries, toggleEntry} from '../store/conditions.js';
import type {LayerEditor} from '../store/layer-editor.js';
import {isRangePicked} from '../store/ranges.js';
import type {FilterResult} from '../store/result.js';

/** A pasted list of thousands is not worth reading again for each entry. */
const MAX_READ_LENGTH = 10_000;

/** A button that adds a condition to the clause, or takes it out again. */
interface Toggle {
  button: HTMLElement;
  isOn(filter: Filter): boolean;
  toggle(editor: LayerEditor): void;
}

function painted(part: string, background: string, opacity = 1): HTMLElement {
  const element = html('span', part);
  if (opacity < 1) element.style.opacity = String(opacity);
  element.style.background = background;
  return element;
}

function entryToggle(button: HTMLElement, entry: Entry, {expr}: Channel): Toggle {
  return {
    button,
    isOn: filter => pickedEntries(filter, expr)(entry),
    toggle: editor => editor.pick(filter => toggleEntry(filter, expr, entry))
  };
}

function rangeToggle(button: HTMLElement, range: Range, channel: Channel): Toggle {
  const isOn = (filter: Filter): boolean => isRangePicked(filter, channel.expr, channel.type, range);
  return {button, isOn, toggle: editor => editor.pickRange(channel, isOn(editor.filter.peek()) ? undefined : range)};
}

function build(legend: Legend | undefined, scene: FilterResult | undefined): {parts: HTMLElement[]; toggles: Toggle[]} {
  const toggles: Toggle[] = [];
  const values = scene?.layer.values ?? {};
  if (!legend || values.legend === false) return {parts: [], toggles};
  // An aggregate's colours are not those of any row, so no condition stands for them.
  const channel = scene?.mark.table ? undefined : channelIn(values, 'color');
  const entryOf = (
    part: string,
    {label, range, entry}: Partial<Swatch>,
    ...content: (HTMLElement | string)[]
  ): HTMLElement => {
    if (!channel || ((range ?? entry) === undefined && entry !== null)) return html('span', part, {}, ...content);
    const button = html(
      'button',
      part,
      {type: 'button', title: label ?? '', ...(part === 'band' && {'aria-label': label})},
      ...content
    );
    toggles.push(range ? rangeToggle(button, range, channel) : entryToggle(button, entry as Entry, channel));
    return button;
  };
  const shade = (part: string, color: string): HTMLElement => painted(part, color, values.opacity);
  const {ramp, swatches} = legend;
  const bands = ramp?.bands.map(band => entryOf('band', band, ...band.colors.map(color => shade('', color))));
  const ticks = ramp?.ticks.map(({place, label}) => {
    const tick = html('span', '', {}, label);
    // Those at the ends stay within the bar.
    tick.style.cssText = `left: ${place * 100}%; translate: ${place < 0.06 ? 0 : place > 0.94 ? -100 : -50}%`;
    return tick;
  });
  const parts = [
    html('span', 'title', {}, typeof values.legend === 'string' ? values.legend : legend.title),
    ...(bands && ticks ? [html('span', 'ramp', {}, html('span', 'bar', {}, ...bands), ...ticks)] : []),
    ...swatches.map(each =>
      entryOf('swatch', each, shade(each.range ? 'chip' : 'dot', each.color), each.label || '(empty)')
    )
  ];
  return {parts, toggles};
}

function sizeLegendOf(scene: FilterResult | undefined, view: View | undefined): SizeLegend | undefined {
  const {legend: title} = scene?.layer.values ?? {};
  const legend = view && title !== false ? scene?.mark.sizeLegend?.(scene, view) : undefined;
  return legend && typeof title === 'string' && !scene?.mark.colors(scene)?.legend ? {...legend, title} : legend;
}

function sizeKey({title, shape, steps}: SizeLegend): HTMLElement {
  const samples = steps.map(({label, pixels}) => {
    const [width, height, radius] = [shape === 'line' ? 22 : pixels + 2, pixels + 2, pixels / 2];
    const d = shape === 'line' ? `M0 1h22v${pixels}H0z` : `M${radius + 1} 1a${radius} ${radius} 0 1 0 .01 0z`;
    return html('span', '', {}, svg('svg', {width, height, 'aria-hidden': 'true'}, svg('path', {d})), label);
  });
  return html('span', 'sized', {'data-shape': shape}, html('span', 'title', {}, title), ...samples);
}

/** What the colours and sizes mean. A click on a colour keeps its rows, and another lets go. */
export function legendOf(editor: LayerEditor): HTMLElement {
  const {scene} = editor.store;
  const {lifetime, camera} = editor.view;
  const element = html('div', 'legend');
  const legend = computed(() => scene.value?.mark.colors(scene.value)?.legend);
  const look = computed(() => JSON.stringify([scene.value?.layer.values.legend, scene.value?.layer.values.opacity]));
  const built = computed(() => {
    track(look);
    return build(legend.value, scene.peek());
  });
  // As text, so that it is made again only when it would differ.
  const sizes = computed(() => JSON.stringify(sizeLegendOf(scene.value, camera.view.value)));
  let key: HTMLElement | undefined;
  watch(lifetime, () => {
    const {parts, toggles} = built.value;
    for (const {button, toggle} of toggles) button.addEventListener('click', () => toggle(editor));
    element.replaceChildren(...parts, ...(key ? [key] : []));
  });
  watch(lifetime, () => {
    key?.remove();
    key = sizes.value ? element.appendChild(sizeKey(JSON.parse(sizes.value))) : undefined;
  });
  watch(lifetime, () => {
    const filter = editor.filter.value;
    for (const {button, isOn} of built.value.toggles) {
      button.ariaPressed = String(filter.clause.length < MAX_READ_LENGTH && isOn(filter));
    }
  });
  return element;
}

/** The legend for a saved picture. It names no category that the clause leaves out. */
export function savedLegend(scene: FilterResult | undefined, view: View | undefined): HTMLElement {
  const {legend, codes} = scene?.mark.colors(scene) ?? {};
  const areRows = scene && legend?.swatches.length && codes === scene.colors.codes;
  const counts = areRows ? inOneGo(countCodes(codes as Uint8Array, scene.kept)) : undefined;
  const isShown = ({code, range}: Swatch): boolean => !counts || range !== undefined || counts[code] > 0;
  const sizes = sizeLegendOf(scene, view);
  const {parts} = build(legend && {...legend, swatches: legend.swatches.filter(isShown)}, scene);
  return html('div', 'legend', {}, ...parts, ...(sizes ? [sizeKey(sizes)] : []));
}
