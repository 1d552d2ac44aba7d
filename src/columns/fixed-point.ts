import {Uint32} from 'apache-arrow';

const NO_VALUE = 2 ** 32 - 1;

/** The type of a chunk of positions that are only drawn, and so only read by `readNumbers`. */
export class FixedPoint extends Uint32 {
  constructor(
    private readonly offset: number,
    private readonly step: number
  ) {
    super();
  }

  read(steps: Uint32Array, numbers: Float64Array): void {
    const {offset, step} = this;
    for (let i = 0; i < steps.length; i++) numbers[i] = steps[i] === NO_VALUE ? Number.NaN : offset + steps[i] * step;
  }
}
