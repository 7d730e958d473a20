// The numbers of groups that people can be divided into, as `[value, label]` entries.

export const COUNTS = [
  ["", "As the answers show"],
  ...[2, 3, 4, 5, 6].map((count) => [count, `${count} groups`]),
];
