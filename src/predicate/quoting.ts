export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

const KEYWORD =
  /^(and|or|not|in|is|between|i?like|null|true|false|case|when|then|else|end|as|from|interval|where|select|array)$/i;

/** A name as a person would type it: quoted only if it has to be. */
export function nameText(name: string): string {
  return /^[\p{L}_][\p{L}\d_]*$/u.test(name) && !KEYWORD.test(name) ? name : quoteName(name);
}
