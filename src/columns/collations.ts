/** Text that is not compared byte by byte. widget/wheredeck/sources/collations.py writes the mark. */

export const COLLATION = 'wheredeck:collation';

/** A collation's name, or for a struct those of some of its fields. A list has that of its items. */
export type Collations = string | {readonly [field: string]: Collations};
