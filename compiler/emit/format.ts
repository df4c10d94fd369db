import * as babel from "prettier/plugins/babel";
import estree from "prettier/plugins/estree";
import { format } from "prettier/standalone";

/** No Prettier configuration is read: the same rules give the same bytes in every project. */
export function formatModule(source: string): Promise<string> {
  return format(source, { parser: "babel-ts", plugins: [babel, estree], printWidth: 100 });
}
