import type {Bound, BoundCall, BoundColumn, BoundCustom, Constant} from '../functions/bound.js';
import {WhereError} from '../predicate/diagnostics.js';

/** How one engine spells each kind of node. */
export interface Spelling {
  column(node: BoundColumn): string;
  constant(node: Constant, parent?: BoundCall): string;
  call(node: BoundCall, args: string[]): string;
  custom?(node: BoundCustom): string;
}

export function spell(node: Bound, spelling: Spelling, parent?: BoundCall): string {
  switch (node.kind) {
    case 'column':
      return spelling.column(node);
    case 'constant':
      return spelling.constant(node, parent);
    case 'call':
      return spelling.call(
        node,
        node.args.map(arg => spell(arg, spelling, node))
      );
    case 'custom':
      if (spelling.custom) return spelling.custom(node);
      throw new WhereError('unsupported', 'A custom or glsl predicate is code, and has no SQL form.');
  }
}
