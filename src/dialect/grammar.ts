import {type IParserErrorMessageProvider, type IToken, tokenLabel} from 'chevrotain';
import {type Span, WhereError} from '../predicate/diagnostics.js';
import {Expr, lit} from '../predicate/expr.js';
import {checkLimit} from '../predicate/limits.js';
import {chainError, rejectAsLogic} from './habits.js';
import {MEMBERSHIP, Operands} from './operands.js';
import {INFIX_LEVEL, LEVEL, operatorName} from './precedence.js';
import {isWordOperator, wordOperatorError} from './spellings.js';
import * as T from './tokens.js';

const K = T.Keyword;

/** Each message is what was expected; parse.ts adds what was found. */
const expectations: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({expected}) => tokenLabel(expected),
  buildNotAllInputParsedMessage: () => 'AND, OR or an operator',
  buildNoViableAltMessage: ({customUserDescription}) => customUserDescription ?? 'a column or a value',
  buildEarlyExitMessage: ({customUserDescription}) => customUserDescription ?? 'more'
};

/** Operators are read by precedence climbing, which takes few stack frames for each level of nesting. */
export class Grammar extends Operands {
  #depth = 0;

  constructor() {
    super(T.TOKENS, {maxLookahead: 1, skipValidations: true, errorMessageProvider: expectations});
    this.performSelfAnalysis();
  }

  read(tokens: IToken[], clause: string): Expr {
    this.input = tokens;
    this.#depth = 0;
    this.brackets = 0;
    this.clause = clause;
    return this.whole();
  }

  /** The level of the operator that comes next, or 0 if there is none. */
  #nextLevel(): number {
    const next = this.LA(1);
    switch (next.tokenType) {
      case T.Operator:
        return INFIX_LEVEL.get(operatorName(next.image)) ?? 0;
      case T.Tilde:
        return LEVEL.membership;
      case K.OR:
        return LEVEL.or;
      case K.AND:
        return LEVEL.and;
      case K.IS:
      case K.ISNULL:
      case K.NOTNULL:
        return LEVEL.is;
      case K.SIMILAR:
        return /^to$/i.test(this.LA(2).image) ? LEVEL.membership : 0;
      case K.NOT:
        return this.sees(2, K.NULL) ? LEVEL.is : LEVEL.membership;
      default:
        if (this.#seesSuffix()) return LEVEL.zone;
        return MEMBERSHIP.includes(next.tokenType) || this.#seesWordOperator() ? LEVEL.membership : 0;
    }
  }

  #seesSuffix(): boolean {
    return this.seesWord(1, 'collate') || (this.seesWord(1, 'at') && this.seesWord(2, 'time'));
  }

  /** GLOB, or a word that only another language has as an operator. */
  #seesWordOperator(): boolean {
    const word = this.LA(1).image.toLowerCase();
    const isBeforeValue = this.sees(2, T.Text, T.Name, T.QuotedName, T.Numeral, T.Parameter, T.Open, T.OpenList);
    return isBeforeValue && (word === 'glob' || isWordOperator(word));
  }

  private whole = this.RULE('whole', (): Expr => {
    const expr = this.SUBRULE(this.expression, {ARGS: [LEVEL.or]});
    this.MANY(() => this.CONSUME(T.Semicolon));
    return expr;
  });

  protected expression = this.RULE('expression', (level: number): Expr => {
    const start = this.LA(1).startOffset;
    this.ACTION(() => checkLimit('depth', ++this.#depth - this.brackets, T.spanOf(this.LA(1))));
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
        {GATE: () => this.#seesSuffix(), ALT: () => this.SUBRULE(this.suffix, {ARGS: [left, start]})},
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
      if (level === LEVEL.comparison && this.#nextLevel() === level) {
        const first = {start, end: (left.span as Span).end};
        throw chainError(this.clause, first, right.span as Span, [op.image, this.LA(1).image]);
      }
      rejectAsLogic(op, [left, right], this.clause);
      return this.call(operatorName(op.image), [left, right], start);
    });
  });

  /** `AT TIME ZONE zone` or `COLLATE name`. */
  private suffix = this.RULE('suffix', (left: Expr, start: number): Expr => {
    const isCollation = this.seesWord(1, 'collate');
    this.CONSUME(T.Name);
    const zone = (): Expr => {
      this.CONSUME2(T.Name);
      this.OR2({ERR_MSG: 'ZONE', DEF: [{GATE: () => this.seesWord(1, 'zone'), ALT: () => this.CONSUME3(T.Name)}]});
      return this.SUBRULE(this.expression, {ARGS: [LEVEL.sign]});
    };
    const given = this.OR([{GATE: () => !isCollation, ALT: zone}, {ALT: () => this.SUBRULE(this.column)}]);
    return this.ACTION(() => {
      if (!isCollation || given.node.kind !== 'column') return this.call('timezone', [given, left], start);
      const name = new Expr({kind: 'literal', value: given.node.path.join('.').toLowerCase()}, given.span);
      return this.call('collate by', [left, name], start);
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
    return this.ACTION(() => this.call(level === LEVEL.or ? 'or' : 'and', terms, start));
  });

  private is = this.RULE('is', (left: Expr, start: number): Expr => {
    const test = this.OR<[string, Expr[], boolean]>([
      {ALT: () => this.SUBRULE(this.isWord)},
      {ALT: () => this.reads(K.ISNULL, ['is null', [], false])},
      {ALT: () => this.reads(K.NOTNULL, ['is null', [], true])}
    ]);
    return this.ACTION(() => this.call(test[0], [left, ...test[1]], start, test[2]));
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
        {ALT: () => this.reads(K.NULL, 'is null')},
        {ALT: () => this.reads(K.TRUE, 'is true')},
        {ALT: () => this.reads(K.FALSE, 'is false')},
        {ALT: distinct},
        {GATE: () => /^unknown$/i.test(this.LA(1).image), ALT: () => this.reads(T.Name, 'is null')}
      ]
    });
    return [op, rest, negated];
  });

  private membership = this.RULE('membership', (left: Expr, start: number): Expr => {
    let negated = Boolean(this.OPTION(() => this.CONSUME(K.NOT)));
    const tighter = (index: number): Expr => this.subrule(index, this.expression, {ARGS: [LEVEL.membership + 1]});
    const test = this.OR<[string, Expr[]]>({
      ERR_MSG: 'IN, BETWEEN, LIKE or ILIKE',
      DEF: [
        {
          ALT: () => {
            this.CONSUME(K.IN);
            return this.OR2<[string, Expr[]]>({
              ERR_MSG: 'a list, such as (1, 2)',
              DEF: [
                {ALT: () => ['in', this.SUBRULE(this.bracketed)]},
                {GATE: () => !this.sees(1, K.NOT, T.Operator), ALT: () => ['in list', [this.SUBRULE(this.operand)]]}
              ]
            });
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
        {
          ALT: () => {
            this.CONSUME(K.SIMILAR);
            this.OR4({
              ERR_MSG: 'TO',
              DEF: [{GATE: () => /^to$/i.test(this.LA(1).image), ALT: () => this.CONSUME(T.Name)}]
            });
            return ['regexp_full_match', [tighter(5)]];
          }
        },
        {
          ALT: () => {
            const {image} = this.CONSUME(T.Tilde);
            const pattern = tighter(6);
            return this.ACTION((): [string, Expr[]] => {
              negated = negated !== image.startsWith('!');
              if (image.includes('~~')) return [image.endsWith('*') ? 'ilike' : 'like', [pattern]];
              return ['regexp_matches', image.endsWith('*') ? [pattern, lit('i')] : [pattern]];
            });
          }
        },
        {
          GATE: () => this.#seesWordOperator(),
          ALT: () => {
            const word = this.CONSUME2(T.Name);
            const right = tighter(7);
            return this.ACTION((): [string, Expr[]] => {
              if (/^glob$/i.test(word.image)) return ['glob', [right]];
              throw wordOperatorError(word.image, [left, right], negated, this.clause, this.since(start));
            });
          }
        },
        {ALT: () => this.reads(K.NULL, ['is null', []])}
      ]
    });
    return this.ACTION(() => {
      const [op, rest] = test;
      if (op === 'in' && rest.length === 0)
        throw new WhereError('syntax', 'IN needs at least one value.', this.since(start));
      return this.call(op, [left, ...rest], start, negated);
    });
  });
}
