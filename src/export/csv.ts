import type {Column} from '../columns/column.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Table} from '../columns/table.js';
import type {Work} from '../cpu/work.js';
import {columnText} from '../data/value-text.js';
import {rowValues} from '../geometry/read.js';
import {countBits, type Selection} from '../selection/selection.js';
import {isNumeric, type Value} from '../types/type.js';

const RUN_ROWS = BLOCK_ROWS / 8;

/** A spreadsheet would run text that starts like a formula, so such text gets a leading apostrophe. */
function textCell(text: string): string {
  const safe = /^'*(\s*[=+\-@]|[\t\r])/.test(text) ? `'${text}` : text;
  return /[",;\t\n\r]|^$/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function cell(value: Value, column: Column): string {
  if (value === null) return '';
  const {type} = column;
  const text = columnText(value, column);
  const mayBeNegative = isNumeric(type) || type.kind === 'duration' || type.kind === 'interval';
  return mayBeNegative && text !== '-inf' ? text : textCell(text);
}

/** The selected rows with every digit, in parts to be joined. NULL is an empty cell, and empty text is `""`. */
export function* csvParts({columns}: Table, selection: Selection): Work<string[]> {
  const parts = [`${columns.map(({name}) => textCell(name))}\r\n`];
  for (let start = 0; start < selection.length; start += RUN_ROWS) {
    const end = Math.min(start + RUN_ROWS, selection.length);
    if (countBits(selection.words, start / 32, Math.ceil(end / 32)) === 0) continue;
    const values = columns.map(column => rowValues(column, start, end));
    const lines: string[] = [];
    for (let row = start; row < end; row++) {
      if (selection.has(row)) lines.push(`${columns.map((column, i) => cell(values[i][row - start], column))}\r\n`);
    }
    parts.push(lines.join(''));
    yield;
  }
  return parts;
}
