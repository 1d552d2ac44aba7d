/** LZ4 and Zstandard, each held to the size that IPC declares: left alone, the libraries believe what a frame says. */
import {CompressionType, compressionRegistry} from 'apache-arrow';
import {Decompress} from 'fzstd';
import lz4 from 'lz4js';

const LZ4_MAGIC = 0x184d2204;
const [LZ4_SIZE_FLAG, LZ4_CHECKSUM_FLAG] = [0x08, 0x10];
const ZSTANDARD_ONE_SEGMENT = 0x20;
/** The reference decoder's own default. */
const ZSTANDARD_WINDOW_BITS = 27;

/** `frame` is a view of a batch's body, where it follows its size. That is -1 if it is not compressed after all. */
export function declaredSize(frame: Uint8Array): number {
  return Number(new DataView(frame.buffer, frame.byteOffset - 8).getBigInt64(0, true));
}

/** Fills `output`, and gives how many bytes the frame held. It may stop once there are too many. */
type Decoder = (frame: Uint8Array, output: Uint8Array) => number;

const decodeLz4: Decoder = (frame, output) => {
  const view = new DataView(frame.buffer, frame.byteOffset, frame.length);
  if (view.getUint32(0, true) !== LZ4_MAGIC) throw new Error('it is not LZ4');
  const flags = frame[4];
  let [at, size] = [flags & LZ4_SIZE_FLAG ? 15 : 7, 0];
  for (let header = view.getInt32(at, true); header !== 0 && size <= output.length; header = view.getInt32(at, true)) {
    const [start, length] = [at + 4, header & 0x7fffffff];
    if (start + length > frame.length) throw new Error('a block is cut short');
    if (header < 0) output.set(frame.subarray(start, start + length), size);
    size = header < 0 ? size + length : lz4.decompressBlock(frame, output, start, length, size);
    at = start + length + (flags & LZ4_CHECKSUM_FLAG ? 4 : 0);
  }
  return size;
};

/** The decoder allocates its window before it reads a block. */
function checkWindow(frame: Uint8Array, size: number): void {
  if (frame[4] & ZSTANDARD_ONE_SEGMENT) {
    // The window is then the content, whose size follows the id of a dictionary that IPC never has.
    const width = 1 << (frame[4] >> 6);
    const content = frame.subarray(5, 5 + width).reduceRight((sum, byte) => sum * 256 + byte, 0);
    if (frame[4] & 3 || content + (width === 2 ? 256 : 0) > size) throw new Error('it is longer than it says');
  } else if (10 + (frame[5] >> 3) > ZSTANDARD_WINDOW_BITS) {
    throw new Error(`the limit is a window of ${2 ** (ZSTANDARD_WINDOW_BITS - 20)} MiB`);
  }
}

const decodeZstandard: Decoder = (frame, output) => {
  checkWindow(frame, output.length);
  let size = 0;
  new Decompress(block => {
    if (size + block.length > output.length) throw new Error('it is longer than it says');
    output.set(block, size);
    size += block.length;
  }).push(frame, true);
  return size;
};

function decode(decoder: Decoder, frame: Uint8Array): Uint8Array {
  try {
    const output = new Uint8Array(declaredSize(frame));
    const size = frame.length === 0 ? 0 : decoder(frame, output);
    if (size !== output.length) throw new Error(`it is ${size < output.length ? 'shorter' : 'longer'} than it says`);
    return output;
  } catch (cause) {
    throw new Error(`a compressed buffer is damaged: ${(cause as Error).message}.`, {cause});
  }
}

const DECODERS = [
  [CompressionType.LZ4_FRAME, decodeLz4],
  [CompressionType.ZSTD, decodeZstandard]
] as const;

/** apache-arrow ships none. One that the program has registered stays. */
export function registerCodecs(): void {
  for (const [type, decoder] of DECODERS) {
    if (!compressionRegistry.get(type)?.decode)
      compressionRegistry.set(type, {decode: frame => decode(decoder, frame)});
  }
}
