/** The round labels of a legend, and the ranges that a click on it writes. */
import {range} from 'd3-array';
import {scaleLinear} from 'd3-scale';
import {isNumeric, type Type} from '../types/type.js';
import {isMoment, wallClock} from './clock.js';
import {labelOf} from './labels.js';
import type {Band, Legend, Range, SizeLegend, Swatch, Tick} from './legend.js';
import {type ClassedScale, type ContinuousScale, type Mapping, mappingOf} from './scale.js';
import {evenStops} from './stops.js';

const [BANDS, SHADES] = [6, 12];
const DAY_MS = 86_400_000;

/** The number with the fewest digits from `low` to `high`. One that ends in 5 counts as half a digit shorter. */
export function roundestIn(low: number, high: number): number {
  if (low <= 0 && high >= 0) return 0;
  const middle = (low + high) / 2;
  for (let power = Math.ceil(Math.log10(Math.abs(middle))), tries = 0; tries < 17; power--, tries++) {
    for (const step of [10, 5, 2]) {
      const value = Number(`${Math.round(middle / (step * 10 ** power)) * step}e${power}`);
      if (value >= low && value <= high) return value;
    }
  }
  return middle;
}

/** The roundest value whose place is within `slack` of `place`. A time is by its wall clock. */
function roundAt(mapping: Mapping, type: Type, place: number, slack: number): number {
  const [low, exact, high] = [-slack, 0, slack].map(shift => wallClock(mapping.invert(place + shift), type));
  if (isNumeric(type)) return type.kind === 'int' ? Math.round(roundestIn(low, high)) : roundestIn(low, high);
  const stops = [1, 2, 4, 8].flatMap(count => evenStops([low, high], type, count));
  return stops.find(stop => stop >= low && stop <= high) ?? exact;
}

function bandsOf(mapping: Mapping, type: Type, colors: readonly string[], span: number): Band[] {
  const edges = [
    -Infinity,
    ...range(1, BANDS).map(band => roundAt(mapping, type, band / BANDS, 0.2 / BANDS)),
    Infinity
  ];
  const shadeAt = (shade: number): string => colors[Math.round((shade / (BANDS * SHADES - 1)) * (colors.length - 1))];
  return range(BANDS).map(band => {
    const [from, to] = edges.slice(band);
    const [low, high] = [from, to].map(edge => (Number.isFinite(edge) ? labelOf(edge, type, span) : ''));
    const label = [low && `from ${low}`, high && `under ${high}`].filter(Boolean).join(', ');
    return {
      colors: range(band * SHADES, (band + 1) * SHADES).map(shadeAt),
      range: from < to ? [from, to] : undefined,
      label
    };
  });
}

/** A character's share of the ramp's width. */
const CHARACTER = 7.5 / 320;

/** Whether two labels would touch. One at an end of the ramp lies within it, and the others are centred. */
function touch(...ticks: Tick[]): boolean {
  const [one, other] = ticks.map(({place, label}) => {
    const half = (label.length * CHARACTER) / 2;
    return {half, middle: place < 0.06 ? place + half : place > 0.94 ? place - half : place};
  });
  return Math.abs(one.middle - other.middle) < one.half + other.half + CHARACTER / 2;
}

function ticksOf(scale: ContinuousScale, mapping: Mapping, type: Type, span: number): Tick[] {
  const tickAt = (value: number, place: number): Tick => {
    const sign = place < 0.005 ? scale.overflows?.[0] && '≤ ' : place > 0.995 && scale.overflows?.[1] && '≥ ';
    return {place, label: `${sign || ''}${labelOf(value, type, span)}`};
  };
  if (isNumeric(type) && scale.type === 'linear' && scale.domain?.length === 2) {
    const linear = scaleLinear(scale.domain, [0, 1]);
    const even = (count: number): Tick[] =>
      linear
        .ticks(count)
        .filter(value => type.kind !== 'int' || Number.isInteger(value))
        .map(value => tickAt(value, mapping(value)));
    const hasRoom = (ticks: Tick[]): boolean => ticks.every((tick, i) => i === 0 || !touch(ticks[i - 1], tick));
    return [5, 4, 3].map(even).find(hasRoom) ?? even(2);
  }
  const ticks = (isMoment(type) ? [0, 0.5, 1] : [0, 0.25, 0.5, 0.75, 1]).map(near => {
    const value = roundAt(mapping, type, near, isMoment(type) ? 0.04 : 0.07);
    return tickAt(value, isMoment(type) ? near : mapping(value));
  });
  // The ends and the middle come first, and the others where there is room.
  const kept: Tick[] = [];
  for (const tick of [...ticks.filter((_, i) => i % 2 === 0), ...ticks.filter((_, i) => i % 2 === 1)]) {
    if (kept.every(each => Math.abs(each.place - tick.place) > 0.15 && each.label !== tick.label && !touch(each, tick)))
      kept.push(tick);
  }
  return kept.sort((a, b) => a.place - b.place);
}

/** `colors` run from one end of the scale to the other. */
export function rampOf(scale: ContinuousScale, type: Type, colors: readonly string[]): Legend['ramp'] {
  if (!scale.domain) return undefined;
  const mapping = mappingOf(scale);
  const widths = range(4).map(quarter => mapping.invert((quarter + 1) / 4) - mapping.invert(quarter / 4));
  // Labels need enough digits to tell apart the values where the scale is steepest.
  const span = scale.type === 'linear' ? 4 * Math.min(...widths) : mapping.invert(1) - mapping.invert(0);
  return {bands: bandsOf(mapping, type, colors, span), ticks: ticksOf(scale, mapping, type, span)};
}

/** The greatest float32 that is not above a value, with no more digits than name it. */
function floorToSingle(value: number): number {
  const single = Float32Array.of(value);
  if (single[0] > value) new Int32Array(single.buffer)[0] += single[0] > 0 ? -1 : 1;
  return (
    range(1, 10)
      .map(digits => Number(single[0].toPrecision(digits)))
      .find(short => Math.fround(short) === single[0]) ?? value
  );
}

/** The same rows as `(from, to]`, in terms that a clause compares exactly. */
function classRange(bounds: readonly number[], type: Type): Range {
  const step = type.kind === 'int' ? 1 : type.kind === 'date' ? DAY_MS : 0;
  const [from, to] = bounds.map(bound => {
    if (!Number.isFinite(bound)) return bound;
    if (step) return (Math.floor(bound / step) + 1) * step;
    return type.kind === 'float' && type.bits <= 32 ? floorToSingle(bound) : wallClock(bound, type);
  });
  return step ? [from, to] : [from, to, 'class'];
}

export function classSwatches({domain, extent}: ClassedScale, type: Type, colors: readonly string[]): Swatch[] {
  const ends = [extent[0], ...domain, extent[1]];
  const gaps = ends.slice(1).map((end, i) => end - ends[i]);
  const narrowest = Math.min(...gaps.filter(gap => gap > 0), Math.abs(ends[0]) || Infinity, Infinity);
  const text = (i: number, shift = 0): string => {
    const near = Math.min(...[gaps[i - 1], gaps[i]].filter(gap => gap > 0));
    const end =
      type.kind === 'int' ? (i === 0 ? Math.ceil(ends[i]) : Math.floor(ends[i]) + shift) : wallClock(ends[i], type);
    return labelOf(end, type, isMoment(type) ? narrowest * 4 : Number.isFinite(near) ? near * 10 : 0);
  };
  return colors.flatMap((color, code) => {
    const kept = classRange([domain[code - 1] ?? -Infinity, domain[code] ?? Infinity], type);
    const [low, high] = [text(code, 1), text(code + 1)];
    return kept[0] < kept[1] ? {label: low === high ? low : `${low} – ${high}`, color, range: kept, code} : [];
  });
}

/** `pixelsAt` gives the size at a place from 0 to 1 along the scale. */
export function sizeSteps(
  scale: ContinuousScale,
  type: Type,
  pixelsAt: (place: number) => number
): SizeLegend['steps'] {
  if (!scale.domain) return [];
  const mapping = mappingOf(scale);
  const values = [
    [0.28, 0.09],
    [0.56, 0.12],
    [0.88, 0.12]
  ].map(([place, slack]) => roundAt(mapping, type, place, slack));
  const span = scale.domain[1] - scale.domain[0];
  return [...new Set(values)].map(value => ({label: labelOf(value, type, span), pixels: pixelsAt(mapping(value))}));
}
