import {type Data, DataType, makeData, type Utf8, Vector, vectorFromArray} from 'apache-arrow';
import {withGeneratedCode} from '../types/generated-code.js';
import {bitmapOf} from './bits.js';
import {withRoom} from './growth.js';

/** Calling the encoder takes as long as copying so many characters. */
const SHORT_TEXT = 48;

/** Arrow's builder makes an array of each text, which takes thirty times as long. */
function textChunk(texts: readonly (string | null | undefined)[], type: Utf8): Data {
  const {length} = texts;
  const encoder = new TextEncoder();
  const valueOffsets = new Int32Array(length + 1);
  let bytes = new Uint8Array(length);
  let end = 0;
  for (let row = 0; row < length; row++) {
    const text = texts[row] ?? '';
    if (end + 3 * text.length > bytes.length) bytes = withRoom(bytes, end + 3 * text.length);
    let copied = 0;
    if (text.length <= SHORT_TEXT)
      for (; copied < text.length && text.charCodeAt(copied) < 0x80; copied++)
        bytes[end + copied] = text.charCodeAt(copied);
    end += copied === text.length ? copied : encoder.encodeInto(text, bytes.subarray(end)).written;
    valueOffsets[row + 1] = end;
  }
  if (end >= 2 ** 31) throw new RangeError('The limit is 2 GiB for the text of a column that is made from values.');
  const nullBitmap = bitmapOf(length, row => texts[row] != null);
  return makeData({type, length, valueOffsets, data: bytes.slice(0, end), nullBitmap, nullCount: -1});
}

/** As Arrow's `vectorFromArray`, whose builders generate code. */
export function buildVector(values: readonly unknown[], type: DataType): Vector {
  if (DataType.isUtf8(type)) return new Vector([textChunk(values as string[], type)]);
  return withGeneratedCode(() => vectorFromArray(values, type));
}
