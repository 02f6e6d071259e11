// Exact statistics of the selection. A row leads to the function's longest call.
import { type ProfileRow, isGap } from "../data/answers";
import { hasTimeline } from "../data/loads";
import { profileTable } from "../data/tables";
import { run, view } from "../data/view";
import { count, duration, percent } from "../format";
import { goToLongest, goToRank } from "../timeline/jumps";
import { Swatch } from "./CallCard";
import { Histogram } from "./Histogram";
import { type Column, Nothing, Table } from "./Table";

function goTo(row: ProfileRow, rank?: number): Promise<void> {
  if (isGap(row)) return goToRank(rank ?? row.exclusive.max_rank);
  return goToLongest({ name: row.name, ...(rank === undefined ? {} : { ranks: rank }) }, { chosen: row.name, place: "" });
}

const extreme = (heading: string, end: "min" | "max"): Column<ProfileRow> => ({
  heading,
  sort: `exclusive_${end}_ns`,
  value: (row) => row.exclusive[`${end}_ns`],
  show: (time, row) => `${duration(time)} @${row.exclusive[`${end}_rank`]}`,
  onChoose: (row) => (row.exclusive[`${end}_ns`] > 0 ? goTo(row, row.exclusive[`${end}_rank`]) : goToRank(row.exclusive[`${end}_rank`])),
});

const calls: Column<ProfileRow> = { heading: "Calls", sort: "calls", value: (row) => (isGap(row) ? null : row.calls), show: count };

export function Profile() {
  const loaded = profileTable.value.value;
  if (!loaded) return null;
  const { rows, busy_ns } = loaded.answer;
  if (rows.length === 0) return <Nothing what="calls or samples" />;
  const chosen = view.chosen.value;
  const columns: Column<ProfileRow>[] = [
    { heading: "Function", sort: "name", kind: "name", value: (row) => row.name, show: (_, row) => <><Swatch of={row} />{row.short}</> },
    ...(run.value!.is_sampled ? [] : [calls]),
    { heading: "Inclusive", sort: "inclusive_ns", value: (row) => row.inclusive_ns, show: duration },
    { heading: "Exclusive", sort: "exclusive_ns", value: (row) => row.exclusive_ns, show: duration },
    { heading: "Share", value: (row) => row.exclusive_ns, show: (time) => percent(time, busy_ns) },
    extreme("Min @rank", "min"),
    { heading: "Mean", sort: "exclusive_mean_ns", value: (row) => row.exclusive.mean_ns, show: duration },
    extreme("Max @rank", "max"),
  ];
  return (
    <>
      <Table columns={columns} rows={rows} onChoose={goTo} isChosen={(row) => row.name === chosen} />
      {hasTimeline.value && <Histogram />}
    </>
  );
}
