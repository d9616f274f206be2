// From the range of the values to that between two places.
export function scaleOf(values, from, to) {
  const low = Math.min(...values);
  const range = Math.max(...values) - low;
  return (value) => from + (to - from) * (range ? (value - low) / range : 0.5);
}
