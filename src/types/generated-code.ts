/** Runs `work`, which calls `new Function`. If the page forbids that, the error says what its policy must allow. */
export function withGeneratedCode<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    if (!(cause instanceof EvalError)) throw cause;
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
