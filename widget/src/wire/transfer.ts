// Arrow arrays as plain objects, so that their buffers can move between threads without a copy.
import {Data, type DataType, type Dictionary, Vector} from 'apache-arrow';

export interface PlainArray {
  offset: number;
  length: number;
  nullCount: number;
  buffers: Data['buffers'];
  children: PlainArray[];
  dictionary?: PlainArray[];
}

/** Adds to `moved` each buffer that should be transferred. */
export function toPlain(data: Data, moved: Set<ArrayBufferLike>): PlainArray {
  const {offset, length, nullCount, buffers} = data;
  for (const view of Object.values(buffers)) if (view?.byteLength) moved.add(view.buffer);
  const children = data.children.map(child => toPlain(child, moved));
  const dictionary = data.dictionary?.data.map(labels => toPlain(labels, moved));
  return {offset, length, nullCount, buffers, children, dictionary};
}

export function fromPlain(plain: PlainArray, type: DataType): Data {
  const children = plain.children.map((child, i) => fromPlain(child, type.children[i].type));
  const labels = plain.dictionary?.map(part => fromPlain(part, (type as Dictionary).dictionary));
  return new Data(
    type,
    plain.offset,
    plain.length,
    plain.nullCount,
    plain.buffers,
    children,
    labels && new Vector(labels)
  );
}
