// The call sites of the selection. A row leads to its first call.
import type { Sites as Answer, SiteRow } from "../data/answers";
import { sites } from "../data/tables";
import { run } from "../data/view";
import { count, counted, duration, size } from "../format";
import { goToTransfer } from "../timeline/jumps";
import { type Column, Nothing, Table } from "./Table";

export const sampledReason = "This trace has only samples of call stacks. It does not record messages or transfers.";

const amount = (value: number, row: SiteRow) => (row.unit === "ns" ? duration(value) : size(value));

const columns: Column<SiteRow>[] = [
  { heading: "Site", sort: "place", kind: "name place", value: (row) => row.place },
  { heading: "Operation", sort: "operation", value: (row) => row.operation },
  { heading: "Type", sort: "type", value: (row) => row.type },
  { heading: "Count", sort: "count", value: (row) => row.count, show: count },
  ...(["Total", "Min", "Mean", "Max"] as const).map((heading) => {
    const sort = heading.toLowerCase() as Lowercase<typeof heading>;
    return { heading, sort, value: (row: SiteRow) => row[sort], show: amount };
  }),
];

const heapColumns: Column<Answer["heap"][number]>[] = [
  { heading: "Heap", kind: "name", value: (row) => row.label },
  { heading: "Bytes", value: (row) => row.bytes, show: size },
  { heading: "Objects", value: (row) => row.objects, show: count },
];

const goTo = ({ operation, site, context, file, line }: SiteRow) =>
  goToTransfer({ operation, site, context }, { chosen: "", place: file ? `${file}:${line}` : "" });

export function Sites() {
  if (!sites.value) return null;
  const { rows, heap, internal_left_out } = sites.value.answer;
  const hasTypes = rows.some((row) => row.type);
  return (
    <>
      <div class="column">
        {rows.length > 0
          ? <Table columns={columns.filter(({ sort }) => hasTypes || sort !== "type")} rows={rows} onChoose={goTo} />
          : <Nothing what="sends, gets, puts or barriers" reason={run.value!.is_sampled && sampledReason} />}
        {internal_left_out > 0 && (
          <p class="remark faint">
            Left out: {counted(internal_left_out, "event")} of the runtime itself. <code>ranksight sites --internal</code> has them.
          </p>
        )}
      </div>
      {heap.length > 0 && <div class="beside"><Table columns={heapColumns} rows={heap} /></div>}
    </>
  );
}
