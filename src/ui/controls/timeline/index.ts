/** The control for a range of dates or timestamps: a window over the column's histogram. It loads on demand. */
import {html, setText} from '../../../dom/elements.js';
import {iconButton, setIcon} from '../../../dom/icons.js';
import {zoneOf} from '../../../scales/clock.js';
import type {Spread} from '../../../scales/stops.js';
import {watch} from '../../../signals/waiting.js';
import type {ControlSpec} from '../../../spec/controls.js';
import type {LayerEditor} from '../../../store/layer-editor.js';
import {watchReach} from '../../reach.js';
import {type Control, type OnReach, type SetParams, textBox} from '../controls.js';
import {textOf} from '../param-text.js';
import {axisOf, barsOf} from './bars.js';
import {addGestures, placeAt} from './gestures.js';
import {handlesOf} from './handles.js';
import {Player} from './player.js';
import {TIMELINE_STYLE} from './style.js';
import {lengthOf, TimeWindow} from './time-window.js';

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];

const group = (...parts: Control['parts']): HTMLElement => html('span', 'group', {}, ...parts);

/** The lists for the unit of a step, and the speed of play. */
function paceLists(name: string, window: TimeWindow, player: Player, lifetime: AbortSignal): HTMLElement {
  const offered = window.units.filter(
    unit => unit.ms >= 1000 && unit.ms <= lengthOf(window.reach) && !/\d/.test(unit.name)
  );
  const auto = html('option', '', {value: 'auto'});
  const units = html(
    'select',
    '',
    {'aria-label': `Step of ${name}`},
    auto,
    ...offered.map(unit => html('option', '', {}, unit.name))
  );
  watch(lifetime, () => setText(auto, `auto (${window.binUnit.value.name})`));
  units.addEventListener('change', () => {
    window.chosenUnit.value = offered[units.selectedIndex - 1];
  });
  const speeds = html(
    'select',
    '',
    {'aria-label': `Speed of ${name}`, title: 'Speed'},
    ...SPEEDS.map(speed => html('option', '', {value: speed}, `${speed}×`))
  );
  speeds.value = '1';
  speeds.addEventListener('change', () => {
    player.speed = Number(speeds.value);
  });
  return html('span', '', {class: 'wheredeck-group wheredeck-pace'}, html('label', 'note', {}, 'Step', units), speeds);
}

function playButtons(name: string, window: TimeWindow, player: Player, lifetime: AbortSignal): HTMLElement {
  const play = iconButton('play', '', () => player.toggle());
  const steps = [-1, 1].map(count =>
    iconButton(count < 0 ? 'previous' : 'next', `Step ${name} ${count < 0 ? 'back' : 'forward'}`, () => {
      player.stop();
      window.step(count);
    })
  );
  watch(lifetime, () =>
    player.isPlaying.value ? setIcon(play, 'pause', `Pause ${name}`) : setIcon(play, 'play', `Play ${name}`)
  );
  watch(lifetime, () => {
    const room = window.room(window.kept.value);
    for (const [side, button] of steps.entries()) button.ariaDisabled = String(room[side] === 0 && lengthOf(room) > 0);
  });
  return group(steps[0], play, steps[1]);
}

export function timeline(
  editor: LayerEditor,
  spec: ControlSpec,
  spread: Spread,
  lifetime: AbortSignal,
  onReach: OnReach
): Control {
  const set: SetParams = params => editor.setParams(params);
  const name = spec.names.map(each => `$${each}`).join(' to ');
  const reach = (): void => onReach(() => window.offered());
  const window: TimeWindow = new TimeWindow(spec, spread, params => {
    reach();
    return set(params);
  });
  const track = html('div', 'time-track');
  const player = new Player(window, () => track.isConnected);
  const boxes = spec.names.map(each => textBox(each, set, spread.type));
  const {parts, sliders} = handlesOf(spec.names, window, lifetime);

  // Only a column can be counted by bins, so an expression has the axis alone.
  const node = spec.subject?.expr.node;
  const column = node?.kind === 'column' && node.path.length === 1 ? spec.subject?.columns[0] : undefined;
  const bars = column === undefined ? undefined : barsOf(editor.store, column, window, lifetime);
  track.append(...(bars ? [bars.element] : []), ...parts, axisOf(window, lifetime));
  track.addEventListener('pointermove', ({clientX}) => {
    track.title = bars?.describe(placeAt(track, window, clientX)) ?? '';
  });
  const sizes = new ResizeObserver(() => {
    window.pixels.value = track.clientWidth || window.pixels.peek();
  });
  sizes.observe(track);
  lifetime.addEventListener('abort', () => sizes.disconnect());

  addGestures(track, window, part => {
    player.stop();
    sliders[part === 'start' || part === 'end' ? part : 'window'].focus({preventScroll: true, focusVisible: false});
  });
  const [zoomIn, zoomOut, showAll] = [2, 0.5, 0].map(factor => () => window.zoomBy(factor));
  const keys = new Map(
    Object.entries({' ': () => player.toggle(), '+': zoomIn, '=': zoomIn, '-': zoomOut, 0: showAll})
  );
  track.addEventListener('keydown', event => {
    const act = event.ctrlKey || event.metaKey || event.altKey ? undefined : keys.get(event.key);
    if (act) event.preventDefault();
    act?.();
  });

  const buttons = playButtons(name, window, player, lifetime);
  for (const element of [track, buttons]) watchReach(element, reach);
  const zone = zoneOf(spread.type);
  return {
    parts: [
      buttons,
      group(
        iconButton('plus', `Zoom into ${name}`, zoomIn),
        iconButton('minus', `Zoom out of ${name}`, zoomOut),
        iconButton('home', `Show all times for ${name}`, showAll)
      ),
      group(...boxes.flatMap(box => box.parts)),
      ...(zone ? [html('span', 'note', {}, zone)] : []),
      paceLists(name, window, player, lifetime),
      html(
        'div',
        'timeline',
        {role: 'group', 'aria-label': `Timeline of ${name}`},
        track,
        html('style', '', {}, TIMELINE_STYLE)
      )
    ],
    stop: () => player.stop(),
    show(values) {
      window.follow(values);
      const texts = values.map(textOf);
      for (const [i, box] of boxes.entries()) box.show([values[i]]);
      [sliders.start.ariaValueText, sliders.end.ariaValueText] = texts;
      sliders.window.ariaValueText = texts.join(' to ');
    }
  };
}
