// Where rows are drawn, as SQL.
import {bindValue} from '../../../src/binder/bind.js';
import {findField} from '../../../src/binder/names.js';
import {valueAt} from '../../../src/camera/camera.js';
import {piecesOf, wrapped} from '../../../src/camera/world.js';
import type {Bound} from '../../../src/functions/bound.js';
import type {Box} from '../../../src/geometry/measures.js';
import {WORLD} from '../../../src/layers/fixed-point.js';
import {degreesAt} from '../../../src/layers/mercator.js';
import {WhereError} from '../../../src/predicate/diagnostics.js';
import {call, col, type Expr, type Params} from '../../../src/predicate/expr.js';
import {degreesIn} from '../../../src/spec/degrees.js';
import {choosePosition, isContinuous, type Position} from '../../../src/spec/positions.js';
import {type Field, isNumeric} from '../../../src/types/type.js';
import {ELSEWHERE, NOWHERE, type Placing} from '../engine/questions.js';
import type {Statement} from './statement.js';

const EDGE_LATITUDE = 85.051128;
/** In degrees, far more than rounding moves the side of an area, and far less than a cell at any zoom. */
const ROUNDING = 1e-11;

const anyOf = (tests: readonly string[]): string => (tests.length > 1 ? `((${tests.join(') OR (')}))` : tests[0]);

/** A double for each row. Times `unit`, it is the number that is drawn. */
export interface Drawn {
  sql: string;
  unit: number;
}

/** An expression as a double. Times `unit`, that is the number that the page draws. */
export function asDouble(expr: Expr, fields: readonly Field[], params?: Params): {root: Bound; unit: number} {
  const {type} = bindValue(expr, fields, params).root;
  const isTime = isContinuous(type) && !isNumeric(type);
  if (!isContinuous(type) && type.kind !== 'boolean') throw new WhereError('type', 'Expected numbers or times.');
  const number = isTime ? call('epoch', expr) : type.kind === 'boolean' ? expr.cast('INTEGER') : expr;
  return {root: bindValue(number.cast('DOUBLE'), fields, params).root, unit: isTime ? 1000 : 1};
}

export function drawn(statement: Statement, expr: Expr, params?: Params): Drawn {
  const {root, unit} = asDouble(expr, statement.fields, params);
  return {sql: `(${statement.sqlOf(root)})`, unit};
}

/** NaN is above every number in each engine, so it fails this. */
export const isFiniteSql = (sql: string): string => `abs(${sql}) <= ${Number.MAX_VALUE}`;

export class Places {
  readonly #position: Position;
  readonly #axes: Drawn[];
  readonly #isMap: boolean;

  constructor(
    private readonly statement: Statement,
    private readonly placing: Placing
  ) {
    const position = choosePosition(statement.fields, placing.position, placing.params);
    if (!position) throw new WhereError('type', 'The table has no position.');
    this.#position = position;
    this.#isMap = position.kind !== 'plot';
    this.#axes = (['x', 'y'] as const).map((axis, i) => {
      if (position.kind === 'plot') return drawn(statement, position.axes[i].expr, placing.params);
      if (position.kind !== 'geometry') return drawn(statement, degreesIn(findField(statement.fields, position[axis])));
      const centre = statement.call({op: `centre_${axis}`, args: [{column: position.column}]}, 'float');
      return {sql: `coalesce(${axis}${statement.numberOf(position.column)}, ${centre})`, unit: 1};
    });
  }

  /** A projection that gives `px` and `py`, so that each is computed once. */
  get named(): string {
    return `${this.#axes[0].sql} AS px, ${this.#axes[1].sql} AS py`;
  }

  /**
   * The sides of the box around the rows that have a position. Then the greatest longitude as it is stored, how many
   * positions are finite and how many usable, and the x nearest to 0 on its west and on its east.
   */
  get extent(): string[] {
    const finite = ['px', 'py'].map(isFiniteSql);
    const axes = [this.#isMap ? this.#wrapped('px') : 'px', 'py'];
    const side = (end: string, axis: number): string =>
      `${end}(${axes[axis]}) FILTER (WHERE ${this.#isMap ? this.placed : finite[axis]}) * ${this.#axes[axis].unit}`;
    return [
      ...['min', 'max'].flatMap(end => [side(end, 0), side(end, 1)]),
      `max(abs(px)) FILTER (WHERE ${this.placed})`,
      `count(*) FILTER (WHERE ${finite.join(' AND ')})`,
      `count(*) FILTER (WHERE ${this.placed})`,
      `max(${axes[0]}) FILTER (WHERE ${this.placed} AND ${axes[0]} < 0)`,
      `min(${axes[0]}) FILTER (WHERE ${this.placed} AND ${axes[0]} >= 0)`
    ];
  }

  /** Whether a row's position, or the middle of its shape, is in an area of the world square. */
  centredIn(area: Box, [x, y] = this.#axes.map(axis => axis.sql)): string {
    const east = this.#isMap && this.placing.wraps;
    const inside = anyOf(this.#boxesOf(area).map(box => this.statement.inBox([east ? this.#wrapped(x) : x, y], box)));
    return east ? `abs(${x}) <= 360 AND ${inside}` : inside;
  }

  /** Whether anything of a row may be drawn in the area. An arc may cross it from anywhere. */
  touches(area: Box): string {
    const position = this.#position;
    if (position.kind === 'arc') return 'TRUE';
    if (position.kind !== 'geometry' || this.placing.wraps) return this.centredIn(area);
    const touching = (box: Box): string => {
      const test = call(
        'st_intersects',
        col(position.column).cast('GEOMETRY'),
        call('st_setcrs', call('st_makeenvelope', ...box), 'EPSG:4326')
      );
      return this.statement.sqlOf(bindValue(test, this.statement.fields).root);
    };
    return anyOf(this.#boxesOf(area).map(touching));
  }

  /** Cells are numbered by rows from the bottom, with a spare one all round, where rounding may put a row. */
  cell(area: Box, [across, up]: readonly number[]): string {
    const double = (value: number): string => this.statement.double(value);
    const steps = [across, up].map((cells, axis) => {
      const shift = this.#isMap && axis === 0 ? wrapped(area[0]) - area[0] : 0;
      const [from, to] = [area[axis], area[axis + 2]].map(place => this.#linear(place + shift, axis));
      const value = !this.#isMap ? ['px', 'py'][axis] : axis === 0 ? this.#eastOf(from, to) : this.#mercator(area);
      return `floor((${value} - ${double(from)}) * ${double(cells / (to - from))})`;
    });
    const number = `CAST(${steps[0]} + ${steps[1]} * ${across + 2} + ${across + 3} AS INTEGER)`;
    const inside = this.centredIn(area, ['px', 'py']);
    return `CASE WHEN ${inside} THEN ${number} WHEN ${this.placed} THEN ${ELSEWHERE} ELSE ${NOWHERE} END`;
  }

  /** A projection that gives an arc's far end as `px2` and `py2`. */
  get farEnds(): string[] {
    const {statement} = this;
    const position = this.#position;
    if (position.kind !== 'arc') throw new WhereError('type', 'A flow needs two ends.');
    return [position.x2, position.y2].map(
      (name, i) => `${drawn(statement, degreesIn(findField(statement.fields, name))).sql} AS p${'xy'[i]}2`
    );
  }

  /** `px` and `py` from the corner of the world square, in cells with these sides. */
  inCells([across, up]: readonly number[]): string[] {
    const double = (value: number): string => this.statement.double(value);
    if (this.#isMap) {
      const north = this.#mercator([0, 0, WORLD, WORLD]);
      return [
        `((${this.#wrapped('px')}) + 180) * ${double(WORLD / 360 / across)}`,
        `(${north} + ${double(Math.PI)}) * ${double(WORLD / (2 * Math.PI) / up)}`
      ];
    }
    return [across, up].map((side, axis) => {
      const [from, to] = [0, WORLD].map(place => this.#linear(place, axis));
      return `(p${'xy'[axis]} - ${double(from)}) * ${double(WORLD / side / (to - from))}`;
    });
  }

  /** As `placed`, for where `px` and `py` have not been named. */
  get isPlaced(): string {
    return this.placed.replace(/\bp([xy])\b/g, (_, axis) => this.#axes['xy'.indexOf(axis)].sql);
  }

  /** Whether `px` and `py` are a position. */
  get placed(): string {
    return this.#isMap ? 'abs(px) <= 360 AND abs(py) <= 90' : ['px', 'py'].map(isFiniteSql).join(' AND ');
  }

  #wrapped(x: string): string {
    return `CASE WHEN ${x} > 180 THEN ${x} - 360 WHEN ${x} < -180 THEN ${x} + 360 ELSE ${x} END`;
  }

  /** The longitude, counted on past 180 for an area that runs from `west` across the antimeridian to `east`. */
  #eastOf(west: number, east: number): string {
    const x = this.placing.wraps ? this.#wrapped('px') : 'px';
    return east > 180 ? `CASE WHEN ${x} < ${this.statement.double(west - ROUNDING)} THEN ${x} + 360 ELSE ${x} END` : x;
  }

  #mercator([, bottom, , top]: Box): string {
    const edge = this.statement.double(EDGE_LATITUDE);
    const latitude = bottom > 0 && top < WORLD ? 'py' : `least(greatest(py, -${edge}), ${edge})`;
    return `ln(tan(${latitude} * ${this.statement.double(Math.PI / 360)} + ${this.statement.double(Math.PI / 4)}))`;
  }

  /** A place, in the units in which the axis is evenly spaced. */
  #linear(place: number, axis: number): number {
    if (this.#isMap) return (place / WORLD - 0.5) * (axis === 0 ? 360 : 2 * Math.PI);
    const extent = this.placing.extents?.[axis];
    if (!extent) throw new WhereError('type', 'A plot needs its extents.');
    return valueAt(extent, place) / this.#axes[axis].unit;
  }

  /** An area in the data's own units. On a map it is two boxes if it crosses the antimeridian. */
  #boxesOf(area: Box): Box[] {
    if (!this.#isMap) return [area.map((place, i) => this.#linear(place, i % 2)) as Box];
    return piecesOf(area).map(piece => this.#inDegrees(piece));
  }

  #inDegrees(area: Box): Box {
    const [west, south, east, north] = [...degreesAt(area), ...degreesAt(area.slice(2))];
    // The poles are drawn at the map's edge.
    const latitude = (degrees: number, isTop: boolean): number =>
      Math.abs(degrees) < EDGE_LATITUDE ? degrees : Math.sign(degrees) * (degrees > 0 === isTop ? 90 : 91);
    return [west, latitude(south, false), east, latitude(north, true)];
  }
}
