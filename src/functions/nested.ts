/** Fields of structs, and maps. A map is held as a list of structs of a key and a value. */
import {closest, WhereError} from '../predicate/diagnostics.js';
import {nameText} from '../predicate/quoting.js';
import {orderOf} from '../types/order.js';
import {BIGINT, BOOLEAN, isZoned, type Type, typeName, type Value} from '../types/type.js';
import {isZone} from '../types/zones.js';
import {type Bound, type Run, textOf} from './bound.js';
import {cast, inWorkingUnit} from './cast.js';
import {isTextLiteral} from './literals.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {defined} from './scalar.js';

type Entry = [key: Value, value: Value];

export const isMap = (type: Type): boolean => type.kind === 'list' && type.isMap === true;

/** Whether a value of this type can be taken out of a list, a map or a struct within them. */
export const isReadable = (item: Type): boolean =>
  item.kind !== 'duration' && item.kind !== 'unsupported' && !(isZoned(item) && !isZone(item.zone));

/** The types of its keys and of its values. */
function entryTypes({type}: Bound, site: Site): Type[] {
  if (type.kind !== 'list' || !type.isMap || type.item.kind !== 'struct') return site.mismatch();
  const types = type.item.fields.map(field => field.type);
  return types.every(isReadable) ? types : site.mismatch();
}

function lookUp(
  op: string,
  [map, given]: Bound[],
  site: Site,
  result: (value: Type) => Type,
  read: (entry?: Entry) => Value
): Bound {
  const [key, value] = entryTypes(map, site);
  if (!isTextLiteral(given) && given.type.kind !== key.kind && given.type.kind !== 'null') site.mismatch();
  const order = orderOf(key);
  const run: Run = (entries: Entry[], wanted) =>
    read(entries.find(([own]) => own === wanted || (key.kind !== 'text' && order(own, wanted) === 0)));
  return inWorkingUnit(
    site.make({type: result(value), args: [map, cast(given, key)], compile: () => run, sql: sqlCall(op)}, op)
  );
}

function bindField([struct, name]: Bound[], site: Site): Bound {
  if (isMap(struct.type)) return site.call('map_extract_value', struct, name);
  const wanted = textOf(name);
  if (struct.type.kind !== 'struct' || wanted === undefined)
    return site.mismatch(struct.type.kind === 'list' ? 'Take one item first, as in list[1].name.' : undefined);
  const {fields} = struct.type;
  const alike = fields.filter(field => field.name.toLowerCase() === wanted.toLowerCase());
  const field = alike.length === 1 ? alike[0] : alike.find(each => each.name === wanted);
  if (!field) {
    const near = closest(
      wanted,
      fields.map(each => each.name)
    );
    const isQuoted = name.span && site.span && name.span.end < site.span.end;
    const message = `This is ${typeName(struct.type)}, with no field ${nameText(wanted)}.`;
    throw new WhereError('unknown-column', message, name.span, near && (isQuoted ? `'${near}'` : nameText(near)));
  }
  const [{type}, index] = [field, fields.indexOf(field)];
  if (struct.kind === 'column' && type.kind !== 'unsupported') {
    const positions = [...(struct.positions ?? []), alike.length > 1 ? index + 1 : undefined];
    return inWorkingUnit({kind: 'column', type, path: [...struct.path, field.name], positions, span: site.span});
  }
  if (!isReadable(type)) site.mismatch();
  const sql =
    alike.length > 1 ? (x: string) => `struct_extract_at([${x}][1], ${index + 1})` : sqlCall('struct_extract');
  const args = [struct, {...name, value: field.name}];
  return inWorkingUnit(site.make({type, args, compile: () => values => values[index], sql}));
}

const side = (name: string, doc: string, index: number): Operator =>
  defined(`${name}(map)`, doc, (args, site) =>
    site.make({
      type: {kind: 'list', item: entryTypes(args[0], site)[index]},
      args,
      compile: () => (entries: Entry[]) => entries.map(entry => entry[index]),
      sql: sqlCall(name)
    })
  );

export const NESTED: Operator[] = [
  defined('struct_extract(struct, name)', "A field; also `struct.name` and `struct['name']`.", bindField),
  defined('map_extract_value(map, key)', "The key's value, or NULL; also `map['key']` and `map.key`.", (args, site) =>
    lookUp(
      'map_extract_value',
      args,
      site,
      value => value,
      entry => entry?.[1] ?? null
    )
  ),
  defined(
    'map_extract(map, key)',
    "A list of the key's value, or an empty one.",
    (args, site) =>
      lookUp(
        'map_extract',
        args,
        site,
        item => ({kind: 'list', item}),
        entry => entry?.slice(1) ?? []
      ),
    ['element_at']
  ),
  defined('map_contains(map, key)', 'Whether it has the key; also `key IN map`.', (args, site) =>
    lookUp('map_contains', args, site, () => BOOLEAN, Boolean)
  ),
  side('map_keys', 'The list of its keys.', 0),
  side('map_values', 'The list of its values.', 1),
  defined('cardinality(map)', 'The number of its entries, or of items in a list.', (args, site) =>
    isMap(args[0].type)
      ? site.make({
          type: BIGINT,
          args,
          compile: () => entries => entries.length,
          sql: x => `CAST(cardinality(${x}) AS BIGINT)`
        })
      : site.call('array_length', ...args)
  )
];
