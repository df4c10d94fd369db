// Go's and .NET's JSON readers take `Force` for `force`, and protobuf's takes `dryRun` for `dry_run`.
// The rules would see such an argument as absent.
import type { Type } from "../../compiler/check/types.js";
import { referredTo } from "../../runtime/schema-reference.js";
import { own } from "../../runtime/values/fields.js";
import { isObject, type Fields } from "../../runtime/values/read.js";

const SAME_VALUE = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
const SAME_VALUE_BY_KEY = ["dependentSchemas", "dependencies"];
const ELEMENTS = ["items", "prefixItems", "additionalItems", "contains"];

/** The keys that the server's schema and the rules name at one place in a call. */
class Place {
  readonly names: ReadonlySet<string>;
  readonly folded: ReadonlySet<string>;
  readonly #schemas = new Set<Fields>();
  /** All keys without a name of their own lead to one place. */
  readonly #fields = new Map<string | undefined, Place>();
  #element: Place | undefined;

  constructor(
    private readonly root: unknown,
    schemas: readonly unknown[],
    private readonly type: Type | undefined,
    /** The call's places so far. A recursive schema leads back to one, so their number does not grow with the call. */
    private readonly places: Place[] = [],
  ) {
    for (const schema of schemas.filter(isObject)) this.#schemas.add(schema);
    for (const schema of this.#schemas) {
      const parts = [
        referredTo(root, schema["$ref"]),
        ...SAME_VALUE.flatMap((keyword) => schema[keyword]),
        ...SAME_VALUE_BY_KEY.flatMap((keyword) => Object.values(fieldsOf(schema[keyword]))),
      ];
      for (const part of parts.filter(isObject)) this.#schemas.add(part);
    }
    const listed = [...this.#schemas].flatMap(({ properties }) =>
      Object.keys(fieldsOf(properties)),
    );
    this.names = new Set([...listed, ...(type?.fields?.keys() ?? [])]);
    this.folded = new Set([...this.names].map(withoutSeparators));
  }

  field(key: string): Place {
    const name = this.names.has(key) ? key : undefined;
    return this.#fields.getOrInsertComputed(name, () =>
      this.#inner(
        ({ properties, additionalProperties, patternProperties }) =>
          own(fieldsOf(properties), key) ?? [
            additionalProperties,
            ...Object.values(fieldsOf(patternProperties)),
          ],
        this.type?.fields?.get(key) ?? this.type?.rest,
      ),
    );
  }

  element(): Place {
    return (this.#element ??= this.#inner(
      (schema) => ELEMENTS.flatMap((keyword) => schema[keyword]),
      this.type?.element,
    ));
  }

  #inner(partsOf: (schema: Fields) => unknown, type: Type | undefined): Place {
    const place = new Place(this.root, [...this.#schemas].flatMap(partsOf), type, this.places);
    const same = this.places.find(
      (other) =>
        other.type === type && other.#schemas.symmetricDifference(place.#schemas).size === 0,
    );
    if (!same) this.places.push(place);
    return same ?? place;
  }
}

/** Whether a key, at any depth, might be read as another. Without recursion, as a client chooses the depth. */
export function hasLookalike(whole: unknown, schema: unknown, type?: Type): boolean {
  const waiting: [unknown, Place][] = [[whole, new Place(schema, [schema], type)]];
  for (let next; (next = waiting.pop());) {
    const [value, place] = next;
    if (Array.isArray(value)) for (const element of value) waiting.push([element, place.element()]);
    if (!isObject(value)) continue;
    const strangers = Object.keys(value).filter((key) => !place.names.has(key));
    if (strangers.some((key) => place.folded.has(withoutSeparators(key)))) return true;
    if (new Set(strangers.map(withoutCase)).size < strangers.length) return true;
    for (const [key, field] of Object.entries(value)) waiting.push([field, place.field(key)]);
  }
  return false;
}

function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {};
}

function withoutCase(key: string): string {
  return key.toUpperCase().toLowerCase();
}

function withoutSeparators(key: string): string {
  return withoutCase(key).replace(/[_-]/g, "");
}
