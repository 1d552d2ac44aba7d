declare module 'lz4js' {
  const lz4: {
    /** Gives the position in `output` after the last byte written. */
    decompressBlock(input: Uint8Array, output: Uint8Array, start: number, length: number, at: number): number;
  };
  export default lz4;
}
