/** The values that a parameter's control offers. */
import type {Summaries} from '../data/provider.js';
import {searchValues} from '../data/value-search.js';
import type {Params, ParamValue} from '../predicate/expr.js';
import {scalarAt} from '../scales/literals.js';
import {type Category, inOwnOrder} from '../scales/sample.js';
import {type Spread, sliderStops} from '../scales/stops.js';
import type {Subject} from '../spec/channels.js';
import type {ControlSpec} from '../spec/controls.js';
import {openEnd} from './ranges.js';

export interface Domain {
  spread?: Spread;
  stops?: number[];
  /** The stop nearest to the median. */
  middle?: number;
  /** The commonest, where there are many thousands. `search` finds the rest. */
  categories?: Category[];
  search?(text: string, abort: AbortSignal): Promise<Category[]>;
}

const jsonSafe = (value: Category): Category => (typeof value === 'bigint' ? String(value) : value);

export async function domainFor({kind, subject}: ControlSpec, summaries: Summaries): Promise<Domain> {
  if (!subject || kind === 'pattern') return {};
  if (kind === 'choice' || kind === 'choices') {
    return {
      categories: inOwnOrder(await summaries.categories(subject), subject.type).map(jsonSafe),
      search: async (text, abort) => (await searchValues(summaries, subject, text, abort)).map(jsonSafe)
    };
  }
  const spread = await summaries.spread(subject);
  const stops = sliderStops(spread);
  const median = spread.sample[spread.sample.length >> 1];
  return {spread, stops, middle: stops.findLast(stop => stop <= median) ?? stops[0]};
}

/** Values that show some rows, for a control whose parameters have none. */
export function firstValues({kind, names, subject, strict}: ControlSpec, {spread, middle, categories}: Domain): Params {
  const at = (place = 0): ParamValue => scalarAt(place, (subject as Subject).type);
  const [name, second] = names;
  const end = (side: number): ParamValue =>
    at(spread && openEnd({side, isStrict: strict?.[side] ?? false}, spread.type, spread.extent));
  if (kind === 'range') return {[name]: end(0), [second]: end(1)};
  if (kind === 'slider') return {[name]: at(middle)};
  if (kind === 'choices') return {[name]: categories?.slice(0, 1) ?? []};
  if (kind === 'choice') return {[name]: categories?.[0] ?? null};
  return kind === 'pattern' ? {[name]: '%'} : {};
}
