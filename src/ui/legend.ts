import {computed} from '@preact/signals-core';
import {inOneGo} from '../cpu/work.js';
import {countCodes} from '../data/bins.js';
import {html} from '../dom/elements.js';
import type {Band, Legend, Swatch} from '../scales/legend.js';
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

function painted(part: string, background: string): HTMLElement {
  const element = html('span', part);
  element.style.background = background;
  return element;
}

function swatchToggle({label, color, entry}: Swatch, {expr}: Channel): Toggle {
  return {
    button: html('button', 'swatch', {type: 'button', title: label}, painted('dot', color), label || '(empty)'),
    isOn: filter => pickedEntries(filter, expr)(entry),
    toggle: editor => editor.pick(filter => toggleEntry(filter, expr, entry))
  };
}

function bandToggle({range, label = ''}: Band, channel: Channel, shades: HTMLElement[]): Toggle {
  const {expr, type} = channel;
  const isOn = (filter: Filter): boolean => range !== undefined && isRangePicked(filter, expr, type, range);
  return {
    button: html('button', 'band', {type: 'button', title: label, 'aria-label': label}, ...shades),
    isOn,
    toggle: editor => editor.pickRange(channel, isOn(editor.filter.peek()) ? undefined : range)
  };
}

function build(legend: Legend | undefined, scene: FilterResult | undefined): {parts: HTMLElement[]; toggles: Toggle[]} {
  // Colour and size apply to rows, so they say nothing of an aggregate.
  const values = scene && !scene.aggregate ? scene.layer.values : {};
  const [color, size] = [channelIn(values, 'color'), channelIn(values, 'size')];
  const toggles: Toggle[] = [];
  const added = (toggle: Toggle): HTMLElement => toggles[toggles.push(toggle) - 1].button;
  const bandOf = (band: Band): HTMLElement => {
    const shades = band.colors.map(shade => painted('', shade));
    return color && band.range ? added(bandToggle(band, color, shades)) : html('span', 'band', {}, ...shades);
  };
  const {title, ramp, swatches = []} = legend ?? {};
  const labels = ramp?.labels.map(label => html('span', '', {}, label)) ?? [];
  const parts = [
    title !== undefined && html('span', 'title', {}, title),
    ramp && html('span', 'ramp', {}, html('span', 'bar', {}, ...ramp.bands.map(bandOf)), ...labels),
    ...swatches.map(swatch => color && added(swatchToggle(swatch, color))),
    size && html('span', 'sized', {}, 'sized by ', html('span', 'title', {}, size.name))
  ];
  return {parts: parts.filter(part => !!part), toggles};
}

/** What the colours mean. A click on an entry keeps its rows, and another lets go. */
export function legendOf(editor: LayerEditor): HTMLElement {
  const {scene} = editor.store;
  const {lifetime} = editor.view;
  const element = html('div', 'legend');
  const legend = computed(() => scene.value?.mark.legend(scene.value));
  const sizedBy = computed(() => !scene.value?.aggregate && channelIn(scene.value?.layer.values ?? {}, 'size')?.name);
  const built = computed(() => {
    track(sizedBy);
    return build(legend.value, scene.peek());
  });
  watch(lifetime, () => {
    const {parts, toggles} = built.value;
    for (const {button, toggle} of toggles) button.addEventListener('click', () => toggle(editor));
    element.replaceChildren(...parts);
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
export function savedLegend(scene: FilterResult | undefined): HTMLElement {
  const legend = scene?.mark.legend(scene);
  const counts = legend?.swatches.length && scene?.colors.codes && inOneGo(countCodes(scene.colors.codes, scene.kept));
  const shown = legend && counts ? {...legend, swatches: legend.swatches.filter(({code}) => counts[code] > 0)} : legend;
  return html('div', 'legend', {}, ...build(shown, scene).parts);
}
