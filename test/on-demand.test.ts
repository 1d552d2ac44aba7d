import {expect, test} from 'vitest';
import {once} from '../src/types/on-demand.js';

test('what has loaded is not loaded again, and what failed is', async () => {
  let tries = 0;
  const load = once(async () => {
    if (++tries === 1) throw new Error('offline');
    return tries;
  });
  await expect(load()).rejects.toThrow('offline');
  expect(await Promise.all([load(), load()])).toEqual([2, 2]);
  expect(await load()).toBe(2);
});
