import type {WebGLDevice} from '@luma.gl/core/webgl';

/** Clears WebGL's error flags, and gives them. It blocks until the GPU has caught up, so call it after a fence. */
export function takeErrors({gl}: WebGLDevice): Set<number> {
  const errors = new Set<number>();
  for (let error = gl.getError(); error !== gl.NO_ERROR && !errors.has(error); error = gl.getError()) errors.add(error);
  return errors;
}

const failures = new WeakMap<WebGLDevice, number>();

/** How often the device has been found out of memory. Reading WebGL's error flag clears it, so the count is kept here. */
export function memoryFailures(device: WebGLDevice): number {
  const count = (failures.get(device) ?? 0) + Number(takeErrors(device).has(device.gl.OUT_OF_MEMORY));
  failures.set(device, count);
  return count;
}
