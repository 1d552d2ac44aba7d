import {
  EmbeddedActionsParser,
  type IParserErrorMessageProvider,
  type IToken,
  type TokenType,
  tokenLabel,
  tokenMatcher
} from 'chevrotain';
import {type Span, WhereError} from '../predicate/diagnostics.js';
import {callAt, castAt, Expr, type Node} from '../predicate/expr.js';
import {checkLimit} from '../predicate/limits.js';
import {timeUnit} from '../types/from-text.js';
import {INFIX_LEVEL, LEVEL, operatorName} from './precedence.js';
import * as T from './tokens.js';

const K = T.Keyword;
const MEMBERSHIP = [K.IN, K.BETWEEN, K.LIKE, K.ILIKE];
const ENDS_OPERAND = [K.AND, K.OR, K.IS, K.THEN, T.Close, T.Comma, T.DoubleColon, T.Dot, ...MEMBERSHIP];
const TYPED_LITERAL = /^(date|time(_ns)?|datetime|timestamp(tz)?(_s|_ms|_us|_ns)?|blob)$/i;
const TYPE_SUFFIX = /^(precision|varying|with|without|time|zone)$/i;

/** Each message is what was expected; parse.ts adds what was found. */
const expectations: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({expected}) => tokenLabel(expected),
  buildNotAllInputParsedMessage: () => 'AND, OR or an operator',
  buildNoViableAltMessage: ({customUserDescription}) => customUserDescription ?? 'a column or a value',
  buildEarlyExitMessage: ({customUserDescription}) => customUserDescription ?? 'more'
};

/** Operators are read by precedence climbing, which takes few stack frames for each level of nesting. */
export class Grammar extends EmbeddedActionsParser {
  #depth = 0;
  #clause = '';

  constructor() {
    super(T.TOKENS, {maxLookahead: 1, skipValidations: true, errorMessageProvider: expectations});
    this.performSelfAnalysis();
  }

  read(tokens: IToken[], clause: string): Expr {
    this.input = tokens;
    this.#depth = 0;
    this.#clause = clause;
    return this.whole();
  }

  #sees(ahead: number, ...types: TokenType[]): boolean {
    return types.some(type => tokenMatcher(this.LA(ahead), type));
  }

  #reads<Result>(type: TokenType, result: Result): Result {
    this.CONSUME(type);
    return result;
  }

  #since(start: number): Span {
    return {start, end: T.spanOf(this.LA(0)).end};
  }

  #leaf(node: Node, first: IToken): Expr {
    return new Expr(node, this.#since(first.startOffset));
  }

  #call(op: string, args: Expr[], start: number, negated?: unknown): Expr {
    const call = callAt(op, args, this.#since(start));
    return negated ? callAt('not', [call], call.span) : call;
  }

  /** The level of the operator that comes next, or 0 if there is none. */
  #nextLevel(): number {
    const next = this.LA(1);
    switch (next.tokenType) {
      case T.Operator:
        return INFIX_LEVEL.get(operatorName(next.image)) ?? 0;
      case K.OR:
        return LEVEL.or;
      case K.AND:
        return LEVEL.and;
      case K.IS:
      case K.ISNULL:
      case K.NOTNULL:
        return LEVEL.is;
      case K.NOT:
        return this.#sees(2, K.NULL) ? LEVEL.is : LEVEL.membership;
      default:
        return MEMBERSHIP.includes(next.tokenType) ? LEVEL.membership : 0;
    }
  }

  #rejectChain(op: IToken, left: Expr, middle: Expr, start: number): void {
    if (this.#nextLevel() !== LEVEL.comparison) return;
    const span = middle.span as Span;
    const text = this.#clause.slice(span.start, span.end);
    if (text.includes('||')) {
      const at = span.start + text.indexOf('||');
      throw new WhereError('habit', '|| joins text in SQL; it does not mean OR.', {start: at, end: at + 2}, 'OR');
    }
    const first = this.#clause.slice(start, left.span?.end);
    const message = `Comparisons cannot be chained. Join them with AND (${first} ${op.image} ${text} AND ${text} ${this.LA(1).image} …), or use BETWEEN.`;
    throw new WhereError('habit', message, span, `${text} AND ${text}`);
  }

  private whole = this.RULE('whole', (): Expr => {
    const expr = this.SUBRULE(this.expression, {ARGS: [LEVEL.or]});
    this.MANY(() => this.CONSUME(T.Semicolon));
    return expr;
  });

  private expression = this.RULE('expression', (level: number): Expr => {
    const start = this.LA(1).startOffset;
    this.ACTION(() => checkLimit('depth', ++this.#depth, T.spanOf(this.LA(1))));
    let left = this.SUBRULE(this.operand);
    this.MANY({
      GATE: () => this.#nextLevel() >= level,
      DEF: () => {
        left = this.SUBRULE(this.operation, {ARGS: [left, start]});
      }
    });
    this.ACTION(() => this.#depth--);
    return left;
  });

  private operation = this.RULE(
    'operation',
    (left: Expr, start: number): Expr =>
      this.OR([
        {ALT: () => this.SUBRULE(this.infix, {ARGS: [left, start]})},
        {ALT: () => this.SUBRULE(this.chain, {ARGS: [left, start]})},
        {ALT: () => this.SUBRULE(this.is, {ARGS: [left, start]})},
        {ALT: () => this.SUBRULE(this.membership, {ARGS: [left, start]})}
      ])
  );

  private infix = this.RULE('infix', (left: Expr, start: number): Expr => {
    const level = this.#nextLevel();
    const op = this.CONSUME(T.Operator);
    const right = this.SUBRULE(this.expression, {ARGS: [level + 1]});
    return this.ACTION(() => {
      if (level === LEVEL.comparison) this.#rejectChain(op, left, right, start);
      return this.#call(operatorName(op.image), [left, right], start);
    });
  });

  private chain = this.RULE('chain', (left: Expr, start: number): Expr => {
    const level = this.#nextLevel();
    const terms = [left];
    this.AT_LEAST_ONE({
      GATE: () => this.#nextLevel() === level,
      DEF: () => {
        this.OR([{ALT: () => this.CONSUME(K.AND)}, {ALT: () => this.CONSUME(K.OR)}]);
        terms.push(this.SUBRULE(this.expression, {ARGS: [level + 1]}));
      }
    });
    return this.ACTION(() => this.#call(level === LEVEL.or ? 'or' : 'and', terms, start));
  });

  private is = this.RULE('is', (left: Expr, start: number): Expr => {
    const test = this.OR<[string, Expr[], boolean]>([
      {ALT: () => this.SUBRULE(this.isWord)},
      {ALT: () => this.#reads(K.ISNULL, ['is null', [], false])},
      {ALT: () => this.#reads(K.NOTNULL, ['is null', [], true])}
    ]);
    return this.ACTION(() => this.#call(test[0], [left, ...test[1]], start, test[2]));
  });

  private isWord = this.RULE('isWord', (): [op: string, rest: Expr[], negated: boolean] => {
    this.CONSUME(K.IS);
    const negated = Boolean(this.OPTION(() => this.CONSUME(K.NOT)));
    const rest: Expr[] = [];
    const distinct = (): string => {
      this.CONSUME(K.DISTINCT);
      this.CONSUME(K.FROM);
      rest.push(this.SUBRULE(this.expression, {ARGS: [LEVEL.is + 1]}));
      return 'is distinct from';
    };
    const op = this.OR({
      ERR_MSG: 'NULL, TRUE, FALSE or DISTINCT FROM',
      DEF: [
        {ALT: () => this.#reads(K.NULL, 'is null')},
        {ALT: () => this.#reads(K.TRUE, 'is true')},
        {ALT: () => this.#reads(K.FALSE, 'is false')},
        {ALT: distinct},
        {GATE: () => /^unknown$/i.test(this.LA(1).image), ALT: () => this.#reads(T.Name, 'is null')}
      ]
    });
    return [op, rest, negated];
  });

  private membership = this.RULE('membership', (left: Expr, start: number): Expr => {
    const negated = this.OPTION(() => this.CONSUME(K.NOT));
    const tighter = (index: number): Expr => this.subrule(index, this.expression, {ARGS: [LEVEL.membership + 1]});
    const test = this.OR<[string, Expr[]]>({
      ERR_MSG: 'IN, BETWEEN, LIKE or ILIKE',
      DEF: [
        {
          ALT: () => {
            this.CONSUME(K.IN);
            return this.OR2<[string, Expr[]]>([
              {ALT: () => ['in', this.SUBRULE(this.bracketed)]},
              {ALT: () => ['in list', [this.SUBRULE(this.operand)]]}
            ]);
          }
        },
        {
          ALT: () => {
            this.CONSUME(K.BETWEEN);
            const low = tighter(1);
            this.CONSUME(K.AND);
            return ['between', [low, tighter(2)]];
          }
        },
        {
          ALT: () => {
            const word = this.OR3([{ALT: () => this.CONSUME(K.LIKE)}, {ALT: () => this.CONSUME(K.ILIKE)}]);
            const args = [tighter(3)];
            this.OPTION2(() => {
              this.CONSUME(K.ESCAPE);
              args.push(tighter(4));
            });
            return [word.image?.toLowerCase(), args];
          }
        },
        {ALT: () => this.#reads(K.NULL, ['is null', []])}
      ]
    });
    return this.ACTION(() => {
      const [op, rest] = test;
      if (op === 'in' && rest.length === 0)
        throw new WhereError('syntax', 'IN needs at least one value.', this.#since(start));
      return this.#call(op, [left, ...rest], start, negated);
    });
  });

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

  private bracketed = this.RULE('bracketed', (): Expr[] => {
    this.CONSUME(T.Open);
    const items = this.SUBRULE(this.items);
    this.CONSUME(T.Close);
    return items;
  });

  private operand = this.RULE('operand', (): Expr => {
    const first = this.LA(1);
    const start = first.startOffset;
    let expr = this.OR<Expr>([
      {
        ALT: () => {
          this.CONSUME(T.Open);
          const inner = this.SUBRULE(this.expression, {ARGS: [LEVEL.or]});
          this.CONSUME(T.Close);
          return this.ACTION(() => (inner.node.kind === 'call' ? new Expr(inner.node, this.#since(start)) : inner));
        }
      },
      {
        ALT: () => {
          this.CONSUME(K.NOT);
          const inner = this.SUBRULE2(this.expression, {ARGS: [LEVEL.not]});
          return this.ACTION(() => this.#call('not', [inner], start));
        }
      },
      {GATE: () => first.image === '-' || first.image === '+', ALT: () => this.SUBRULE(this.signed)},
      {ALT: () => this.SUBRULE(this.literal)},
      {ALT: () => this.SUBRULE(this.named)}
    ]);
    this.MANY(() => {
      this.CONSUME(T.DoubleColon);
      const type = this.SUBRULE(this.typeName);
      expr = this.ACTION(() => castAt(expr, type, false, this.#since(start)));
    });
    return expr;
  });

  private signed = this.RULE('signed', (): Expr => {
    const sign = this.CONSUME(T.Operator);
    const beforeNumeral = this.#sees(1, T.Numeral);
    const inner = this.SUBRULE(this.expression, {ARGS: [LEVEL.sign]});
    return this.ACTION(() =>
      sign.image === '-' && beforeNumeral && inner.node.kind === 'number'
        ? this.#leaf({kind: 'number', text: `-${inner.node.text}`}, sign)
        : this.#call(sign.image === '-' ? 'negate' : 'plus', [inner], sign.startOffset)
    );
  });

  private literal = this.RULE('literal', (): Expr => {
    const first = this.LA(1);
    const node = this.OR<Node>([
      {ALT: () => ({kind: 'number', text: this.CONSUME(T.Numeral).image})},
      {ALT: () => ({kind: 'literal', value: T.unquote(this.CONSUME(T.Text))})},
      {ALT: () => ({kind: 'param', name: this.CONSUME(T.Parameter).image.slice(1)})},
      {ALT: () => this.#reads(K.NULL, {kind: 'literal', value: null})},
      {ALT: () => this.#reads(K.TRUE, {kind: 'literal', value: true})},
      {ALT: () => this.#reads(K.FALSE, {kind: 'literal', value: false})},
      {
        ALT: () => {
          this.CONSUME(T.OpenList);
          const args = this.SUBRULE(this.items);
          this.CONSUME(T.CloseList);
          return {kind: 'call', op: 'list', args};
        }
      }
    ]);
    return this.ACTION(() => this.#leaf(node, first));
  });

  /** Whatever starts with a word. A keyword is a column unless what follows shows otherwise. */
  private named = this.RULE('named', (): Expr => {
    const startsCase = (): boolean =>
      this.LA(2).image !== '' &&
      !this.#sees(2, ...ENDS_OPERAND) &&
      !(this.#sees(2, T.Operator) && !'+-'.includes(this.LA(2).image));
    const startsTypedLiteral = (): boolean =>
      TYPED_LITERAL.test(this.LA(1).image) && (this.#sees(2, T.Text) || /^with(out)?$/i.test(this.LA(2).image));
    return this.OR([
      {GATE: startsCase, ALT: () => this.SUBRULE(this.case)},
      {GATE: () => this.#sees(2, T.Open), ALT: () => this.SUBRULE(this.cast)},
      {GATE: () => this.#sees(2, T.Open) && this.#sees(4, K.FROM), ALT: () => this.SUBRULE(this.extract)},
      {GATE: () => this.#sees(2, T.Text, T.Numeral, T.Open, T.Parameter), ALT: () => this.SUBRULE(this.interval)},
      {GATE: () => this.#sees(2, T.Open), ALT: () => this.SUBRULE(this.functionCall)},
      {GATE: startsTypedLiteral, ALT: () => this.SUBRULE(this.typedLiteral)},
      {ALT: () => this.SUBRULE(this.column)}
    ]);
  });

  private column = this.RULE('column', (): Expr => {
    const first = this.LA(1);
    const path: string[] = [];
    this.AT_LEAST_ONE_SEP({
      SEP: T.Dot,
      ERR_MSG: 'a name',
      DEF: () => {
        path.push(
          this.OR({
            ERR_MSG: 'a name',
            DEF: [{ALT: () => this.CONSUME(T.Name).image}, {ALT: () => T.unquote(this.CONSUME(T.QuotedName))}]
          })
        );
      }
    });
    return this.ACTION(() => this.#leaf({kind: 'column', path}, first));
  });

  private functionCall = this.RULE('functionCall', (): Expr => {
    const name = this.CONSUME(T.Name);
    const args = this.SUBRULE(this.bracketed);
    return this.ACTION(() => this.#call(name.image.toLowerCase(), args, name.startOffset));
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
      castAt(this.#leaf({kind: 'literal', value: T.unquote(text)}, text), type, false, this.#since(start))
    );
  });

  private cast = this.RULE('cast', (): Expr => {
    const word = this.OR([{ALT: () => this.CONSUME(K.CAST)}, {ALT: () => this.CONSUME(K.TRY_CAST)}]);
    this.CONSUME(T.Open);
    const arg = this.SUBRULE(this.expression, {ARGS: [LEVEL.or]});
    this.CONSUME(K.AS);
    const type = this.SUBRULE(this.typeName);
    this.CONSUME(T.Close);
    return this.ACTION(() => castAt(arg, type, word.tokenType === K.TRY_CAST, this.#since(word.startOffset)));
  });

  private extract = this.RULE('extract', (): Expr => {
    const word = this.CONSUME(K.EXTRACT);
    this.CONSUME(T.Open);
    const part = this.OR([{ALT: () => this.CONSUME(T.Name)}, {ALT: () => this.CONSUME(T.Text)}]);
    this.CONSUME(K.FROM);
    const arg = this.SUBRULE(this.expression, {ARGS: [LEVEL.or]});
    this.CONSUME(T.Close);
    return this.ACTION(() => {
      const name = new Expr({kind: 'literal', value: part.image.replaceAll("'", '').toLowerCase()}, T.spanOf(part));
      return this.#call('date_part', [name, arg], word.startOffset);
    });
  });

  private interval = this.RULE('interval', (): Expr => {
    const word = this.CONSUME(K.INTERVAL);
    const amount = this.SUBRULE(this.operand);
    const unit = this.OPTION({GATE: () => Boolean(timeUnit(this.LA(1).image)), DEF: () => this.CONSUME(T.Name)});
    return this.ACTION(() => {
      if (!unit) return castAt(amount, 'INTERVAL', false, this.#since(word.startOffset));
      const name = this.#leaf({kind: 'literal', value: timeUnit(unit.image)?.name ?? null}, unit);
      return this.#call('interval of', [amount, name], word.startOffset);
    });
  });

  /** `case` holds condition and result in turn, then the ELSE value if any; `case of` starts with its subject. */
  private case = this.RULE('case', (): Expr => {
    const word = this.CONSUME(K.CASE);
    const args: Expr[] = [];
    const next = (index: number): number => args.push(this.subrule(index, this.expression, {ARGS: [LEVEL.or]}));
    const subject = this.OPTION({GATE: () => !this.#sees(1, K.WHEN), DEF: () => next(1)});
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
    return this.ACTION(() => this.#call(subject ? 'case of' : 'case', args, word.startOffset));
  });
}
