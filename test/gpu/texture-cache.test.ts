import {expect, test} from 'vitest';
import {TextureCache} from '../../src/gpu/texture-cache.js';

test('frees the least recently used, but nothing that the latest run needed', () => {
  const cache = new TextureCache(20, 10);
  const keys = [{}, {}, {}];
  const freed = [];
  for (const [i, key] of keys.entries()) cache.set(key, {destroy: () => freed.push(i)}, 10);
  cache.trim();
  expect(freed).toEqual([]);
  cache.get(keys[0]);
  cache.trim();
  expect([freed, cache.get(keys[1])]).toEqual([[1], undefined]);
});
