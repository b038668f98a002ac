// Prints a thread as Opik's official client reads it: node readback.mjs API_URL KEY THREAD_ID
import { argv, stdout } from "node:process";
import { Opik } from "opik";

const [apiUrl, apiKey, threadId] = argv.slice(2);
const projectName = "cursor";
const { api } = new Opik({ apiUrl, apiKey, workspaceName: "acme", projectName });

const filters = JSON.stringify([{ field: "thread_id", operator: "=", value: threadId }]);
const { content: traces } = await api.traces.getTracesByProject({ projectName, filters });
const lines = [];
for (const trace of traces.toReversed()) {
  lines.push(`${trace.startTime.toISOString()} ${trace.threadId}: ${trace.input.input} -> ${trace.output.output}`);
  const { content: spans } = await api.spans.getSpansByProject({ projectName, traceId: trace.id });
  for (const span of spans.toSorted((a, b) => a.startTime - b.startTime || a.name.localeCompare(b.name))) {
    const parent = spans.find(({ id }) => id === span.parentSpanId);
    lines.push(`${parent?.name ?? "-"}/${span.name} ${span.type} ${span.usage?.total_tokens ?? "-"}`);
  }
}
stdout.write(JSON.stringify(lines));
