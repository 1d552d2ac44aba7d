/** What is used of @observablehq/runtime, which is never imported: the notebook has its own copy. */
export interface Observer {
  pending?(): void;
  fulfilled?(value: unknown, name: string | null): void;
  rejected?(error: unknown, name: string | null): void;
}

export interface Variable {
  define(name: string | null, inputs: string[], definition: (...inputs: never[]) => unknown): Variable;
  delete(): unknown;
}

export interface Module {
  variable(observer?: Observer | boolean): Variable;
  _scope?: Map<string, {_type: number}>;
}

const IMPLICIT = 2;

/** A name with no cell falls back to a global, and `$name` or `$top` must not mean the window's. */
export function isGlobal(module: Module, name: string): boolean {
  return name in globalThis && module._scope?.get(name)?._type === IMPLICIT;
}
