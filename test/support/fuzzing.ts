/** Settings for fast-check. WHEREDECK_FUZZ multiplies the number of runs, and WHEREDECK_SEED gives other ones. */
export const fuzzing = runs => ({
  seed: Number(process.env.WHEREDECK_SEED ?? 0),
  numRuns: runs * Number(process.env.WHEREDECK_FUZZ ?? 1)
});
