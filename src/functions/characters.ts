const SURROGATE = /[\ud800-\udfff]/;

/** Text as something to index by character, where a character is a code point. */
export const characters = (text: string): string | string[] => (SURROGATE.test(text) ? [...text] : text);

export const joined = (part: string | string[]): string => (typeof part === 'string' ? part : part.join(''));
