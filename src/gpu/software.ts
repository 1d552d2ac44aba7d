/** A machine with no GPU runs WebGL on its own cores, where our loops for one job beat a general renderer's. */
import type {Device} from '@luma.gl/core';

/** With fewer rows, any way to filter or draw them takes about as long as an empty frame. */
export const MANY_ROWS = 1 << 15;

export const isSoftware = ({info}: Device): boolean =>
  /SwiftShader|llvmpipe|softpipe|Basic Render|Software/i.test(info.renderer);

/** There, painting a small point or a short edge takes about this share of the time that WebGL takes. */
export const PAINTED_COST = 1 / 30;
