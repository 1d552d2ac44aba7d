import {EmbeddedActionsParser, type IToken, type ParserMethod, type TokenType} from 'chevrotain';
import {AGGREGATE_NAMES, OPERATORS} from '../functions/catalog.js';
import {LAMBDAS} from '../functions/lambdas.js';
import type {Operator} from '../functions/operator.js';
import {type Span, WhereError} from '../predicate/diagnostics.js';
import {callAt, type Expr, lit} from '../predicate/expr.js';
import {LEVEL} from './precedence.js';
import {rejectForeignCall} from './spellings.js';
import * as T from './tokens.js';

const K = T.Keyword;
const takesLambda = (name: string): boolean => LAMBDAS.includes(OPERATORS.get(name) as Operator);
const TRIMS = new Map(Object.entries({both: 'trim', leading: 'ltrim', trailing: 'rtrim'}));

/** The rules for calls, and what all rules share. `Operands` and `Grammar` add the rest. */
export abstract class Calls extends EmbeddedActionsParser {
  protected clause = '';

  /** Reads operators that bind at least as tightly as `level`. */
  protected abstract expression: ParserMethod<[level: number], Expr>;

  protected sees(ahead: number, ...types: TokenType[]): boolean {
    return T.isOneOf(this.LA(ahead), ...types);
  }

  /** For a word that is a keyword only where it stands. */
  protected seesWord(ahead: number, word: string): boolean {
    return this.LA(ahead).image.toLowerCase() === word;
  }

  protected reads<Result>(type: TokenType, result: Result): Result {
    this.CONSUME(type);
    return result;
  }

  protected since(start: number): Span {
    return {start, end: T.spanOf(this.LA(0)).end};
  }

  protected call(op: string, args: Expr[], start: number, negated?: unknown): Expr {
    const call = callAt(op, args, this.since(start));
    return negated ? callAt('not', [call], call.span) : call;
  }

  #named(name: string, args: Expr[], start: number, isMethod = false): Expr {
    rejectForeignCall(name, args, isMethod, this.clause, this.since(start));
    return this.call(name, args, start);
  }

  /** Whether `.name(` comes next. pandas' `.str.name(` and `.dt.name(` count too. */
  protected seesMethod(): boolean {
    const at = /^(str|dt)$/.test(this.LA(2).image) && this.sees(3, T.Dot) ? 4 : 2;
    return this.sees(1, T.Dot) && this.sees(at + 1, T.Open);
  }

  protected items = this.RULE('items', (): Expr[] => {
    const items: Expr[] = [];
    let open = true;
    this.MANY({
      GATE: () => open,
      DEF: () => {
        items.push(this.SUBRULE(this.expression, {ARGS: [LEVEL.or]}));
        open = Boolean(this.OPTION(() => this.CONSUME(T.Comma)));
      }
    });
    return items;
  });

  protected bracketed = this.RULE('bracketed', (): Expr[] => {
    this.CONSUME(T.Open);
    const items = this.SUBRULE(this.items);
    this.CONSUME(T.Close);
    return items;
  });

  /** As in DuckDB, `x.f(y)` is `f(x, y)`. */
  protected method = this.RULE('method', (subject: Expr, start: number): Expr => {
    const words: string[] = [];
    this.AT_LEAST_ONE(() => {
      this.CONSUME(T.Dot);
      const word = this.OR({
        ERR_MSG: 'a name',
        DEF: [{ALT: () => this.CONSUME(T.Name)}, {ALT: () => this.CONSUME(K.BETWEEN)}]
      });
      words.push(word.image);
    });
    const args = this.SUBRULE(this.bracketed);
    return this.ACTION(() => this.#named(words.join('.').toLowerCase(), [subject, ...args], start, true));
  });

  protected name = this.RULE('name', (): string =>
    this.OR({
      ERR_MSG: 'a name',
      DEF: [{ALT: () => this.CONSUME(T.Name).image}, {ALT: () => T.unquote(this.CONSUME(T.QuotedName))}]
    })
  );

  protected functionCall = this.RULE('functionCall', (): Expr => {
    const name = this.CONSUME(T.Name);
    const word = name.image?.toLowerCase();
    const worded = this.OPTION2({
      GATE: () => this.#isWorded(word),
      DEF: () => this.SUBRULE(this.worded, {ARGS: [name]})
    });
    if (!this.RECORDING_PHASE && worded) return worded;
    const args = this.OR([
      {GATE: () => /^count$/i.test(name.image) && this.LA(2).image === '*', ALT: () => this.SUBRULE(this.star)},
      {GATE: () => takesLambda(word) && this.#seesLambda(), ALT: () => this.SUBRULE(this.listAndLambda)},
      {ALT: () => this.SUBRULE(this.bracketed)}
    ]);
    const isFiltered = (): boolean => this.seesWord(1, 'filter') && this.sees(2, T.Open);
    const kept = this.OPTION3({GATE: isFiltered, DEF: () => this.SUBRULE(this.filter, {ARGS: [word, args]})});
    const call = this.ACTION(() => this.#named(word, kept ?? args, name.startOffset));
    const isOver = (): boolean => /^over$/i.test(this.LA(1).image) && this.sees(2, T.Open);
    return this.OPTION({GATE: isOver, DEF: () => this.SUBRULE(this.over, {ARGS: [call]})}) ?? call;
  });

  /** Whether the brackets that come next hold one of SQL's own forms, with words in place of commas. */
  #isWorded(name: string): boolean {
    if (!/^(position|substring|trim)$/.test(name)) return false;
    const parting = name === 'position' ? /^in$/i : /^(from|for)$/i;
    if (
      name === 'trim' &&
      TRIMS.has(this.LA(2).image.toLowerCase()) &&
      !this.sees(3, T.Close, T.Comma, T.Dot, T.Operator)
    )
      return true;
    for (let ahead = 2, depth = 1; depth > 0 && this.LA(ahead).image !== ''; ahead++) {
      if (depth === 1 && this.sees(ahead, T.Comma)) return false;
      if (depth === 1 && ahead > 2 && parting.test(this.LA(ahead).image) && !this.sees(ahead - 1, T.Operator, T.Dot))
        return true;
      depth += Number(this.sees(ahead, T.Open, T.OpenList)) - Number(this.sees(ahead, T.Close, T.CloseList));
    }
    return false;
  }

  /** `position(part IN text)`, `substring(text FROM start FOR length)` and `trim(LEADING characters FROM text)`. */
  private worded = this.RULE('worded', (name: IToken): Expr => {
    const word = name?.image?.toLowerCase();
    const value = (index: number): Expr => this.subrule(index, this.expression, {ARGS: [LEVEL.concat]});
    this.CONSUME(T.Open);
    const isSide = (): boolean => word === 'trim' && TRIMS.has(this.LA(1).image.toLowerCase());
    const side = this.OPTION({GATE: isSide, DEF: () => this.CONSUME(T.Name)});
    const first = this.OR<Expr | undefined>([
      {GATE: () => !side || !this.sees(1, K.FROM), ALT: () => value(1)},
      {ALT: () => undefined}
    ]);
    const second = this.OPTION2(() => {
      this.OR2([{ALT: () => this.CONSUME(K.IN)}, {ALT: () => this.CONSUME(K.FROM)}]);
      return value(2);
    });
    const length = this.OPTION3({
      GATE: () => word === 'substring' && this.seesWord(1, 'for'),
      DEF: () => {
        this.CONSUME2(T.Name);
        return value(3);
      }
    });
    this.CONSUME(T.Close);
    return this.ACTION(() => {
      const args = word === 'substring' ? [first, second ?? lit(1), length] : [second, first];
      const op = word === 'trim' ? (TRIMS.get(side?.image.toLowerCase() ?? 'both') as string) : word;
      return this.call(
        op,
        args.filter(arg => arg !== undefined),
        name.startOffset
      );
    });
  });

  /** Whether the second argument in the brackets that come next starts as a lambda does. */
  #seesLambda(): boolean {
    let ahead = 2;
    for (let depth = 1; depth > 1 || !this.sees(ahead, T.Comma); ahead++) {
      depth += Number(this.sees(ahead, T.Open, T.OpenList)) - Number(this.sees(ahead, T.Close, T.CloseList));
      if (depth === 0 || this.LA(ahead).image === '') return false;
    }
    return (
      this.LA(ahead + 2).image === '->' ||
      (this.seesWord(ahead + 1, 'lambda') && this.sees(ahead + 2, T.Name, T.QuotedName))
    );
  }

  /** `(list, lambda x: body)`, or `(list, x -> body)`. */
  private listAndLambda = this.RULE('listAndLambda', (): Expr[] => {
    this.CONSUME(T.Open);
    const list = this.SUBRULE(this.expression, {ARGS: [LEVEL.or]});
    this.CONSUME(T.Comma);
    const start = this.LA(1).startOffset;
    this.OPTION({GATE: () => this.seesWord(1, 'lambda') && !this.sees(2, T.Operator), DEF: () => this.CONSUME(T.Name)});
    const name = this.SUBRULE(this.name);
    const isArrow = (): boolean => this.LA(1).image === '->';
    this.OR({
      ERR_MSG: 'a colon, as in lambda x: x > 1',
      DEF: [{ALT: () => this.CONSUME(T.Colon)}, {GATE: isArrow, ALT: () => this.CONSUME(T.Operator)}]
    });
    const body = this.SUBRULE2(this.expression, {ARGS: [LEVEL.or]});
    const lambda = this.ACTION(() => this.call('lambda of', [lit(name), body], start));
    return this.reads(T.Close, [list, lambda]);
  });

  /** An aggregate's `FILTER (WHERE test)`. It passes over NULLs, so its value becomes NULL for the other rows. */
  private filter = this.RULE('filter', (name: string, args: Expr[]): Expr[] => {
    const word = this.CONSUME(T.Name);
    this.CONSUME(T.Open);
    this.OPTION(() => this.CONSUME(K.WHERE));
    const test = this.SUBRULE(this.expression, {ARGS: [LEVEL.or]});
    this.CONSUME(T.Close);
    return this.ACTION(() => {
      if (!AGGREGATE_NAMES.has(name)) throw new WhereError('syntax', 'FILTER follows an aggregate.', T.spanOf(word));
      return [this.call('case', [test, args[0] ?? lit(1)], word.startOffset), ...args.slice(1)];
    });
  });

  private star = this.RULE('star', (): Expr[] => {
    this.CONSUME(T.Open);
    this.CONSUME(T.Operator);
    return this.reads(T.Close, []);
  });

  /** `avg(x) OVER ()` is `over all` of the call `avg(x)`. */
  private over = this.RULE('over', (call: Expr): Expr => {
    const word = this.CONSUME(T.Name);
    this.CONSUME(T.Open);
    this.ACTION(() => {
      if (!this.sees(1, T.Name)) return;
      const message = 'OVER () stays empty: an aggregate is over the whole table, with no PARTITION BY or ORDER BY.';
      throw new WhereError('unsupported', message, T.spanOf(word, this.LA(1)));
    });
    this.CONSUME(T.Close);
    return this.ACTION(() => this.call('over all', [call], (call.span as Span).start));
  });
}
