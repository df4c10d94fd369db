// The HTTP Source: the refunds that an order has had.
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";

const [effects = "", port] = process.argv.slice(2);
createServer(({ url = "" }, response) =>
  response.end(existsSync(join(effects, basename(url))) ? "[{}]" : "[]"),
).listen(Number(port), "127.0.0.1");
process.on("disconnect", () => process.exit());
