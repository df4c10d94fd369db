// The HTTP Source of the grounded scenarios, in a process of its own.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tables } from "./scenarios/shop.js";

const answers = new Map(
  tables.flatMap(({ name, rows }) =>
    rows.map((row) => [`/${name}/${row.id}`, JSON.stringify([row])]),
  ),
);
const server = createServer(({ url = "" }, response) => response.end(answers.get(url) ?? "[]"));
server.listen(0, "127.0.0.1", () =>
  process.send?.(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
);
process.on("disconnect", () => process.exit());
