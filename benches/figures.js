// Summing up samples, and writing them.

export const percentile = (samples, rank) =>
  samples.toSorted((a, b) => a - b)[Math.ceil((samples.length * rank) / 100) - 1];

export const median = (samples) => percentile(samples, 50);

/** Of `[name, figure]` pairs, the one with the largest figure. */
export const worst = (pairs) => pairs.reduce((worst, pair) => (pair[1] > worst[1] ? pair : worst));

export const whole = (number) => Math.round(number).toLocaleString("en-US");

export const ms = (time) => `${time < 20 ? time.toFixed(1) : whole(time)} ms`;

export const times = (ratio) => `${ratio.toFixed(ratio < 3 ? 2 : 1)}×`;

/** A row for a time that has a budget. */
export const within = (budget, what, time, note) => ({
  what,
  must: `${whole(budget)} ms`,
  measured: ms(time) + (note ? ` (${note})` : ""),
  met: time <= budget,
});

/** Runs the contenders in turn, so that a busy moment hits all alike, and returns each one's best time. */
export async function bestOf(rounds, contenders) {
  const best = contenders.map(() => Infinity);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) best[index] = Math.min(best[index], await contender());
  }
  return best;
}
