/** The cache's value for `key`, made if need be. Past `limit` entries, the least recently used goes. */
export function recent<Key, T>(cache: Map<Key, T>, limit: number, key: Key, make: () => T): T {
  const value = cache.has(key) ? (cache.get(key) as T) : make();
  cache.delete(key);
  cache.set(key, value);
  if (cache.size > limit) cache.delete(cache.keys().next().value as Key);
  return value;
}
