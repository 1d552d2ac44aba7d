/** Gives what is kept from frame to frame for a layer's id, for as long as what that layer draws lives. */
export function perLayer<Kept>(make: () => Kept): (drawn: object, id: string) => Kept {
  const known = new WeakMap<object, Map<string, Kept>>();
  return (drawn, id) => {
    const layers = known.get(drawn) ?? new Map<string, Kept>();
    const kept = layers.get(id) ?? make();
    known.set(drawn, layers.set(id, kept));
    return kept;
  };
}
