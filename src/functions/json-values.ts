/** Reads JSON as DuckDB does, where `JSON.parse` would round long integers and keep the last of two equal keys. */

/** A number, `true`, `false` or `null` is its text, and a string is in an object. */
export type Json = string | {text: string} | {items: Json[]; keys?: string[]};
export type Step = string | number | {either: string};

const MAX_DEPTH = 1000;
const WORD =
  /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|-?(?:[nN][aA][nN]|[iI][nN][fF](?:[iI][nN][iI][tT][yY])?)/y;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids them in a string
const SPECIAL = /[\\\0-\x1f]/;
const LONE_SURROGATE = /\p{Cs}/u;

class Reader {
  #at = 0;

  constructor(private readonly source: string) {}

  whole(): Json {
    const value = this.#value(0);
    if (this.#next() !== undefined) throw new SyntaxError();
    return value;
  }

  #next(): string | undefined {
    let next = this.source[this.#at];
    while (next === ' ' || next === '\n' || next === '\t' || next === '\r') next = this.source[++this.#at];
    return next;
  }

  #takes(mark: string): boolean {
    const isNext = this.#next() === mark;
    if (isNext) this.#at++;
    return isNext;
  }

  #text(): string {
    if (!this.#takes('"')) throw new SyntaxError();
    const [{source}, start] = [this, this.#at];
    let end = start;
    while (end < source.length && source[end] !== '"') end += source[end] === '\\' ? 2 : 1;
    if (end >= source.length) throw new SyntaxError();
    this.#at = end + 1;
    const raw = source.slice(start, end);
    if (!SPECIAL.test(raw)) return raw;
    const text = JSON.parse(`"${raw}"`);
    if (LONE_SURROGATE.test(text)) throw new SyntaxError();
    return text;
  }

  #value(depth: number): Json {
    const first = this.#next();
    if (first === '"') return {text: this.#text()};
    if (first !== '[' && first !== '{') {
      WORD.lastIndex = this.#at;
      const word = WORD.exec(this.source)?.[0];
      if (!word) throw new SyntaxError();
      this.#at += word.length;
      return word;
    }
    if (depth > MAX_DEPTH) throw new SyntaxError();
    this.#at++;
    const [items, keys, closer] = first === '{' ? [[] as Json[], [] as string[], '}'] : [[] as Json[], undefined, ']'];
    while (!this.#takes(closer)) {
      if (keys?.push(this.#text()) && !this.#takes(':')) throw new SyntaxError();
      items.push(this.#value(depth + 1));
      if (!this.#takes(',') && this.#next() !== closer) throw new SyntaxError();
    }
    return {items, keys};
  }
}

/** Undefined if the text is not JSON. */
export function readJson(text: string): Json | undefined {
  try {
    return new Reader(text).whole();
  } catch {
    return undefined;
  }
}

export function follow(json: Json | undefined, path: readonly Step[]): Json | undefined {
  return path.reduce((value, given) => {
    if (typeof value !== 'object' || !('items' in value)) return undefined;
    const {items, keys} = value;
    const step =
      typeof given !== 'object' ? given : keys || !/^(0|[1-9]\d*)$/.test(given.either) ? given.either : +given.either;
    if (typeof step === 'number') return keys ? undefined : items.at(step);
    return items[keys?.indexOf(step) ?? -1];
  }, json);
}

function numberText(word: string): string {
  const number = Number(word);
  if (!/\d[.e]/i.test(word) || !Number.isFinite(number)) return word === '-0' ? '0' : word;
  const text = Object.is(number, -0) ? '-0' : String(number).replace('+', '');
  return /[.e]/.test(text) ? text : `${text}.0`;
}

const quoted = (text: string): string =>
  JSON.stringify(text).replace(/\\(u00..|.)/g, (_, code) => `\\${code[0]}${code.slice(1).toUpperCase()}`);

/** With no spaces. */
export function jsonText(json: Json): string {
  if (typeof json === 'string') return numberText(json);
  if ('text' in json) return quoted(json.text);
  const {items, keys} = json;
  return keys ? `{${items.map((item, i) => `${quoted(keys[i])}:${jsonText(item)}`)}}` : `[${items.map(jsonText)}]`;
}
