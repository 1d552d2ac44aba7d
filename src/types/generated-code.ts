/** Runs `work`, which compiles JavaScript or WebAssembly. If the page forbids that, the error says what its policy must allow. */
export function withGeneratedCode<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    // Each browser refuses WebAssembly with an error of its own kind.
    if (!(cause instanceof EvalError || /CSP|unsafe-eval/.test(`${cause}`))) throw cause;
    throw new EvalError(
      "wheredeck generates code to read and filter rows, and this page's Content-Security-Policy forbids that. " +
        "Its script-src directive needs 'unsafe-eval'.",
      {cause}
    );
  }
}

/** `new Function`, with that error. */
export function compileFunction<Compiled>(...parametersAndBody: string[]): Compiled {
  return withGeneratedCode(() => new Function(...parametersAndBody)) as Compiled;
}
