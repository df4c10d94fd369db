import postgres from "postgres";
import { together, type Guard } from "../scenarios/shop.js";

/** With two connections it was fastest here, under load and alone. */
export default function guard(url: string): Guard {
  const sql = postgres(url, { max: 2 });
  return together((table, id) =>
    sql.unsafe(`SELECT owner FROM ${table} WHERE id = $1`, [id], { prepare: true }),
  );
}
