// Lists of ranks, as in "0-3,8".

// Empty if the list will do.
export function faultOfRanks(list: string): string {
  if (!/^(\d{1,9}(-\d{1,9})?(,|$))*$/.test(list)) return "Write ranks as in 0-3,8.";
  return /,0\d/.test(list) ? "A comma parts two ranks. Write 3000, not 3,000." : "";
}

// An empty list has all ranks.
export function testOfRanks(list: string): (rank: number) => boolean {
  const ranges = list.split(",").map((part) => part.split("-").map(Number));
  return (rank) => !list || ranges.some(([first, last = first]) => first <= rank && rank <= last);
}

export function ranksText(list: string): string {
  if (!list) return "all ranks";
  const parts = list.split(",");
  return `${/[,-]/.test(list) ? "ranks" : "rank"} ${parts.slice(0, 6).join(",")}${parts.length > 6 ? " and more" : ""}`;
}
