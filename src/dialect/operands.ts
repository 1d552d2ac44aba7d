import {EmbeddedActionsParser, type IToken, type ParserMethod, type TokenType} from 'chevrotain';
import {type Span, WhereError} from '../predicate/diagnostics.js';
import {callAt, castAt, Expr, lit, type Node} from '../predicate/expr.js';
import {checkLimit} from '../predicate/limits.js';
import {timeUnit} from '../types/from-text.js';
import {LEVEL} from './precedence.js';
import {rejectForeignCall} from './spellings.js';
import * as T from './tokens.js';

const K = T.Keyword;
export const MEMBERSHIP = [K.IN, K.BETWEEN, K.LIKE, K.ILIKE];
const ENDS_OPERAND = [K.AND, K.OR, K.IS, K.THEN, T.Close, T.Comma, T.DoubleColon, T.Dot, ...MEMBERSHIP];
const TYPED_LITERAL = /^(date|time(_ns)?|datetime|timestamp(tz)?(_s|_ms|_us|_ns)?|blob)$/i;
const TYPE_SUFFIX = /^(precision|varying|with|without|time|zone)$/i;
const TRIMS = new Map(Object.entries({both: 'trim', leading: 'ltrim', trailing: 'rtrim'}));

/** The rules for what operators join: literals, names, calls, casts and CASE. `Grammar` adds the operators. */
export abstract class Operands extends EmbeddedActionsParser {
  /** Those that are open. They are counted apart from operators, because `format` may put a pair around each. */
  protected brackets = 0;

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

  protected leaf(node: Node, first: IToken): Expr {
    return new Expr(node, this.since(first.startOffset));
  }

  protected call(op: string, args: Expr[], start: number, negated?: unknown): Expr {
    const call = callAt(op, args, this.since(start));
    return negated ? callAt('not', [call], call.span) : call;
  }

  #named(name: string, args: Expr[], start: number, isMethod = false): Expr {
    rejectForeignCall(name, args, isMethod, this.clause, this.since(start));
    return this.call(name, args, start);
  }

  #text(value: string, token: IToken): Expr {
    return new Expr({kind: 'literal', value}, T.spanOf(token));
  }

  /** Whether `.name(` comes next. pandas' `.str.name(` and `.dt.name(` count too. */
  #seesMethod(): boolean {
    const at = /^(str|dt)$/.test(this.LA(2).image) && this.sees(3, T.Dot) ? 4 : 2;
    return this.sees(1, T.Dot) && this.sees(at + 1, T.Open);
  }

  private items = this.RULE('items', (): Expr[] => {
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

  protected operand = this.RULE('operand', (): Expr => {
    const first = this.LA(1);
    const start = first.startOffset;
    let expr = this.OR<Expr>([
      {
        ALT: () => {
          this.CONSUME(T.Open);
          this.ACTION(() => checkLimit('depth', ++this.brackets, T.spanOf(first)));
          const inner = this.SUBRULE(this.expression, {ARGS: [LEVEL.or]});
          const others = this.OPTION(() => {
            this.CONSUME(T.Comma);
            return this.SUBRULE(this.items);
          });
          this.CONSUME(T.Close);
          return this.ACTION(() => {
            this.brackets--;
            if (others) return this.call('row', [inner, ...others], start);
            return inner.node.kind === 'call' ? new Expr(inner.node, this.since(start)) : inner;
          });
        }
      },
      {
        ALT: () => {
          this.CONSUME(K.NOT);
          const inner = this.SUBRULE2(this.expression, {ARGS: [LEVEL.not]});
          return this.ACTION(() => this.call('not', [inner], start));
        }
      },
      {GATE: () => first.image === '-' || first.image === '+', ALT: () => this.SUBRULE(this.signed)},
      {ALT: () => this.SUBRULE(this.literal)},
      {ALT: () => this.SUBRULE(this.named)}
    ]);
    this.MANY2(() => {
      expr = this.OR2([
        {ALT: () => this.SUBRULE(this.subscript, {ARGS: [expr, start]})},
        {GATE: () => this.#seesMethod(), ALT: () => this.SUBRULE(this.method, {ARGS: [expr, start]})},
        {ALT: () => this.SUBRULE(this.field, {ARGS: [expr, start]})}
      ]);
    });
    this.MANY(() => {
      this.CONSUME(T.DoubleColon);
      const type = this.SUBRULE(this.typeName);
      expr = this.ACTION(() => castAt(expr, type, false, this.since(start)));
    });
    return expr;
  });

  /** `[n]`, or `[from:to]` with either end left out. */
  private subscript = this.RULE('subscript', (subject: Expr, start: number): Expr => {
    this.CONSUME(T.OpenList);
    const bound = (index: number): Expr => this.subrule(index, this.expression, {ARGS: [LEVEL.or]});
    const from = this.OR<Expr | undefined>([
      {ALT: () => bound(1)},
      {GATE: () => this.sees(1, T.Colon), ALT: () => undefined}
    ]);
    const to = this.OPTION(() => {
      this.CONSUME(T.Colon);
      return this.OPTION2(() => bound(2)) ?? lit(-1);
    });
    this.CONSUME(T.CloseList);
    return this.ACTION(() =>
      to
        ? this.call('list_slice', [subject, from ?? lit(1), to], start)
        : this.call('list_extract', [subject, from as Expr], start)
    );
  });

  /** As in DuckDB, `x.f(y)` is `f(x, y)`. */
  private method = this.RULE('method', (subject: Expr, start: number): Expr => {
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

  private field = this.RULE('field', (subject: Expr, start: number): Expr => {
    this.CONSUME(T.Dot);
    const name = this.SUBRULE(this.name);
    return this.ACTION(() => this.call('struct_extract', [subject, this.#text(name, this.LA(0))], start));
  });

  private name = this.RULE('name', (): string =>
    this.OR({
      ERR_MSG: 'a name',
      DEF: [{ALT: () => this.CONSUME(T.Name).image}, {ALT: () => T.unquote(this.CONSUME(T.QuotedName))}]
    })
  );

  private signed = this.RULE('signed', (): Expr => {
    const sign = this.CONSUME(T.Operator);
    const beforeNumeral = this.sees(1, T.Numeral);
    const inner = this.SUBRULE(this.expression, {ARGS: [LEVEL.sign]});
    return this.ACTION(() =>
      sign.image === '-' && beforeNumeral && inner.node.kind === 'number'
        ? this.leaf({kind: 'number', text: `-${inner.node.text}`}, sign)
        : this.call(sign.image === '-' ? 'negate' : 'plus', [inner], sign.startOffset)
    );
  });

  private literal = this.RULE('literal', (): Expr => {
    const first = this.LA(1);
    const node = this.OR<Node>([
      {ALT: () => ({kind: 'number', text: this.CONSUME(T.Numeral).image})},
      {ALT: () => ({kind: 'literal', value: T.unquote(this.CONSUME(T.Text))})},
      {ALT: () => ({kind: 'param', name: this.CONSUME(T.Parameter).image.slice(1)})},
      {ALT: () => this.reads(K.NULL, {kind: 'literal', value: null})},
      {ALT: () => this.reads(K.TRUE, {kind: 'literal', value: true})},
      {ALT: () => this.reads(K.FALSE, {kind: 'literal', value: false})},
      {
        ALT: () => {
          this.CONSUME(T.OpenList);
          const args = this.SUBRULE(this.items);
          this.CONSUME(T.CloseList);
          return {kind: 'call', op: 'list', args};
        }
      }
    ]);
    return this.ACTION(() => this.leaf(node, first));
  });

  /** Whatever starts with a word. A keyword is a column unless what follows shows otherwise. */
  private named = this.RULE('named', (): Expr => {
    const startsCase = (): boolean =>
      this.LA(2).image !== '' &&
      !this.sees(2, ...ENDS_OPERAND) &&
      !(this.sees(2, T.Operator) && !'+-'.includes(this.LA(2).image));
    const startsTypedLiteral = (): boolean =>
      TYPED_LITERAL.test(this.LA(1).image) && (this.sees(2, T.Text) || /^with(out)?$/i.test(this.LA(2).image));
    return this.OR([
      {GATE: startsCase, ALT: () => this.SUBRULE(this.case)},
      {GATE: () => this.sees(2, T.Open), ALT: () => this.SUBRULE(this.cast)},
      {GATE: () => this.sees(2, T.Open) && this.sees(4, K.FROM), ALT: () => this.SUBRULE(this.extract)},
      {GATE: () => this.sees(2, T.Text, T.Numeral, T.Open, T.Parameter), ALT: () => this.SUBRULE(this.interval)},
      {GATE: () => this.sees(2, T.Open), ALT: () => this.SUBRULE(this.functionCall)},
      {GATE: () => this.seesWord(1, 'array') && this.sees(2, T.OpenList), ALT: () => this.SUBRULE(this.array)},
      {GATE: startsTypedLiteral, ALT: () => this.SUBRULE(this.typedLiteral)},
      {ALT: () => this.SUBRULE(this.column)}
    ]);
  });

  private array = this.RULE('array', (): Expr => {
    const word = this.CONSUME(T.Name);
    const list = this.SUBRULE(this.literal);
    return this.ACTION(() => this.leaf(list.node, word));
  });

  protected column = this.RULE('column', (): Expr => {
    const first = this.LA(1);
    const path = [this.SUBRULE(this.name)];
    this.MANY({
      GATE: () => !this.#seesMethod(),
      DEF: () => {
        this.CONSUME(T.Dot);
        path.push(this.SUBRULE2(this.name));
      }
    });
    return this.ACTION(() => this.leaf({kind: 'column', path}, first));
  });

  private functionCall = this.RULE('functionCall', (): Expr => {
    const name = this.CONSUME(T.Name);
    const word = name.image?.toLowerCase();
    const worded = this.OPTION2({
      GATE: () => this.#isWorded(word),
      DEF: () => this.SUBRULE(this.worded, {ARGS: [name]})
    });
    if (!this.RECORDING_PHASE && worded) return worded;
    const args = this.OR([
      {GATE: () => /^count$/i.test(name.image) && this.LA(2).image === '*', ALT: () => this.SUBRULE(this.star)},
      {ALT: () => this.SUBRULE(this.bracketed)}
    ]);
    const call = this.ACTION(() => this.#named(word, args, name.startOffset));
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

  private typeName = this.RULE('typeName', (): string => {
    const words = [this.OR({ERR_MSG: 'a type, such as INTEGER', DEF: [{ALT: () => this.CONSUME(T.Name).image}]})];
    const sizes: string[] = [];
    this.MANY({GATE: () => TYPE_SUFFIX.test(this.LA(1).image), DEF: () => words.push(this.CONSUME2(T.Name).image)});
    this.OPTION(() => {
      this.CONSUME(T.Open);
      this.AT_LEAST_ONE_SEP({SEP: T.Comma, ERR_MSG: 'a number', DEF: () => sizes.push(this.CONSUME(T.Numeral).image)});
      this.CONSUME(T.Close);
    });
    return words.join(' ') + (sizes.length > 0 ? `(${sizes})` : '');
  });

  private typedLiteral = this.RULE('typedLiteral', (): Expr => {
    const start = this.LA(1).startOffset;
    const type = this.SUBRULE(this.typeName);
    const text = this.CONSUME(T.Text);
    return this.ACTION(() =>
      castAt(this.leaf({kind: 'literal', value: T.unquote(text)}, text), type, false, this.since(start))
    );
  });

  private cast = this.RULE('cast', (): Expr => {
    const word = this.OR([{ALT: () => this.CONSUME(K.CAST)}, {ALT: () => this.CONSUME(K.TRY_CAST)}]);
    this.CONSUME(T.Open);
    const arg = this.SUBRULE(this.expression, {ARGS: [LEVEL.or]});
    this.CONSUME(K.AS);
    const type = this.SUBRULE(this.typeName);
    this.CONSUME(T.Close);
    return this.ACTION(() => castAt(arg, type, word.tokenType === K.TRY_CAST, this.since(word.startOffset)));
  });

  private extract = this.RULE('extract', (): Expr => {
    const word = this.CONSUME(K.EXTRACT);
    this.CONSUME(T.Open);
    const part = this.OR([{ALT: () => this.CONSUME(T.Name)}, {ALT: () => this.CONSUME(T.Text)}]);
    this.CONSUME(K.FROM);
    const arg = this.SUBRULE(this.expression, {ARGS: [LEVEL.or]});
    this.CONSUME(T.Close);
    return this.ACTION(() => {
      const name = this.#text(part.image.replaceAll("'", '').toLowerCase(), part);
      return this.call('date_part', [name, arg], word.startOffset);
    });
  });

  private interval = this.RULE('interval', (): Expr => {
    const word = this.CONSUME(K.INTERVAL);
    const amount = this.SUBRULE(this.operand);
    const unit = this.OPTION({GATE: () => Boolean(timeUnit(this.LA(1).image)), DEF: () => this.CONSUME(T.Name)});
    return this.ACTION(() => {
      if (!unit) return castAt(amount, 'INTERVAL', false, this.since(word.startOffset));
      const name = this.leaf({kind: 'literal', value: timeUnit(unit.image)?.name ?? null}, unit);
      return this.call('interval of', [amount, name], word.startOffset);
    });
  });

  /** `case` holds condition and result in turn, then the ELSE value if any; `case of` starts with its subject. */
  private case = this.RULE('case', (): Expr => {
    const word = this.CONSUME(K.CASE);
    const args: Expr[] = [];
    const next = (index: number): number => args.push(this.subrule(index, this.expression, {ARGS: [LEVEL.or]}));
    const subject = this.OPTION({GATE: () => !this.sees(1, K.WHEN), DEF: () => next(1)});
    this.AT_LEAST_ONE({
      ERR_MSG: 'WHEN',
      DEF: () => {
        this.CONSUME(K.WHEN);
        next(2);
        this.CONSUME(K.THEN);
        next(3);
      }
    });
    this.OPTION2(() => {
      this.CONSUME(K.ELSE);
      next(4);
    });
    this.CONSUME(K.END);
    return this.ACTION(() => this.call(subject ? 'case of' : 'case', args, word.startOffset));
  });
}
