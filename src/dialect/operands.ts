import type {IToken} from 'chevrotain';
import {castAt, Expr, lit, type Node} from '../predicate/expr.js';
import {checkLimit} from '../predicate/limits.js';
import {timeUnit} from '../types/from-text.js';
import {Calls} from './calls.js';
import {LEVEL} from './precedence.js';
import * as T from './tokens.js';

const K = T.Keyword;
export const MEMBERSHIP = [K.IN, K.BETWEEN, K.LIKE, K.ILIKE];
const ENDS_OPERAND = [K.AND, K.OR, K.IS, K.THEN, T.Close, T.Comma, T.DoubleColon, T.Dot, ...MEMBERSHIP];
const TYPED_LITERAL = /^(date|time(_ns)?|datetime|timestamp(tz)?(_s|_ms|_us|_ns)?|blob)$/i;
const TYPE_SUFFIX = /^(precision|varying|with|without|time|zone)$/i;

/** The rules for what operators join: literals, names, calls, casts and CASE. `Grammar` adds the operators. */
export abstract class Operands extends Calls {
  /** Those that are open. They are counted apart from operators, because `format` may put a pair around each. */
  protected brackets = 0;

  protected leaf(node: Node, first: IToken): Expr {
    return new Expr(node, this.since(first.startOffset));
  }

  #text(value: string, token: IToken): Expr {
    return new Expr({kind: 'literal', value}, T.spanOf(token));
  }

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
        {GATE: () => this.seesMethod(), ALT: () => this.SUBRULE(this.method, {ARGS: [expr, start]})},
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

  private field = this.RULE('field', (subject: Expr, start: number): Expr => {
    this.CONSUME(T.Dot);
    const name = this.SUBRULE(this.name);
    return this.ACTION(() => this.call('struct_extract', [subject, this.#text(name, this.LA(0))], start));
  });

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
      GATE: () => !this.seesMethod(),
      DEF: () => {
        this.CONSUME(T.Dot);
        path.push(this.SUBRULE2(this.name));
      }
    });
    return this.ACTION(() => this.leaf({kind: 'column', path}, first));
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
    const list = this.OPTION2(() => {
      this.CONSUME(T.OpenList);
      return this.CONSUME(T.CloseList);
    });
    return words.join(' ') + (sizes.length > 0 ? `(${sizes})` : '') + (list ? '[]' : '');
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
