// The ledger of each rank, host or group of like ranks. A row leads to its lanes.
import type { RankRow } from "../data/answers";
import { verdict } from "../data/loads";
import { ranks } from "../data/tables";
import { change, onlyRanks } from "../data/view";
import { count, duration } from "../format";
import { goToRank } from "../timeline/jumps";
import { type Column, Nothing, Table } from "./Table";

function Bar({ row }: { row: RankRow }) {
  const causes = verdict.value?.answer.over_time ?? [];
  return (
    <div class="bar">
      {causes.map(({ cause, label }, at) => row.causes_ns[at] > 0 && (
        <i key={cause} title={`${label}: ${duration(row.causes_ns[at])}`} style={{ flexGrow: row.causes_ns[at], background: `var(--${cause})` }} />
      ))}
    </div>
  );
}

const groupColumns: Column<RankRow>[] = [
  { heading: "Ranks", kind: "name", value: (row) => row.ranks },
  { heading: "How many", sort: "size", value: (row) => row.size, show: count },
];

const columnsFor = (hasGroups: boolean): Column<RankRow>[] => [
  { heading: "Name", sort: "name", kind: "name", value: (row) => row.name },
  ...(hasGroups ? groupColumns : []),
  { heading: hasGroups ? "Useful, a rank" : "Useful", sort: "useful_ns", value: (row) => row.useful_ns, show: duration },
  { heading: hasGroups ? "Lost, a rank" : "Lost", sort: "lost_ns", value: (row) => row.lost_ns, show: duration },
  { heading: "Where the time goes", kind: "name", value: () => "", show: (_, row) => <Bar row={row} /> },
];

const goTo = (row: RankRow) => (row.size > 1 ? change({ ...onlyRanks(row.ranks), order: "" }) : goToRank(Number(row.ranks)));

export function Ranks() {
  if (!ranks.value) return null;
  const { answer: { rows }, asked: { order } } = ranks.value;
  if (rows.length === 0) return <Nothing what="ranks" reason="This input cannot tell where each rank's time goes." />;
  return <Table columns={columnsFor(order === "host" || order === "likeness")} rows={rows} onChoose={goTo} />;
}
