import { fail, sign } from "./values.js";

const ten = (power) => 10n ** BigInt(power);
const magnitude = (n) => (n < 0n ? -n : n);
const length = (n) => String(magnitude(n)).length;

/** `units` times ten to the `power`, with no trailing zero in `units`. */
export class Decimal {
  constructor(units, power = 0) {
    this.units = BigInt(units);
    this.power = this.units === 0n ? 0 : power;
    while (this.units !== 0n && this.units % 10n === 0n) {
      this.units /= 10n;
      this.power++;
    }
    const order = length(this.units) + this.power - 1;
    if (length(this.units) > 1000 || order > 308 || order < -324) fail();
  }

  static parse(text) {
    const [, minus, whole, fraction = "", power = 0] =
      /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? fail();
    return new Decimal(minus + whole + fraction, Number(power) - fraction.length);
  }

  #aligned(other) {
    const power = Math.min(this.power, other.power);
    return [this.units * ten(this.power - power), other.units * ten(other.power - power), power];
  }

  compare(other) {
    return sign(...this.#aligned(other));
  }

  negated() {
    return new Decimal(-this.units, this.power);
  }

  abs() {
    return new Decimal(magnitude(this.units), this.power);
  }

  plus(other) {
    const [a, b, power] = this.#aligned(other);
    return new Decimal(a + b, power);
  }

  times(other) {
    return new Decimal(this.units * other.units, this.power + other.power);
  }

  remainder(other) {
    const [a, b, power] = this.#aligned(other);
    return b === 0n ? fail() : new Decimal(a % b, power);
  }

  over(other) {
    if (other.units === 0n) fail();
    const extra = 40 + length(other.units);
    const long = (this.units * ten(extra)) / other.units;
    const dropped = Math.max(0, length(long) - 34);
    return new Decimal(shorten(long, dropped), this.power - other.power - extra + dropped);
  }

  rounded(places, halfToEven = false) {
    const dropped = -places - this.power;
    return dropped <= 0 ? this : new Decimal(shorten(this.units, dropped, halfToEven), -places);
  }

  truncated() {
    return this.power >= 0 ? this.units * ten(this.power) : this.units / ten(-this.power);
  }

  /** As a position or a count, which must be whole. */
  whole() {
    return this.power < 0 ? fail() : Number(this.truncated());
  }

  toString(places = Math.max(0, -this.power)) {
    const digits = String(magnitude(this.units) * ten(this.power + places)).padStart(
      places + 1,
      "0",
    );
    const point = digits.length - places;
    return `${this.units < 0n ? "-" : ""}${digits.slice(0, point)}${places ? "." : ""}${digits.slice(point)}`;
  }
}

function shorten(units, dropped, halfToEven) {
  const kept = units / ten(dropped);
  const half = sign(magnitude(units % ten(dropped)) * 2n, ten(dropped));
  const away = half > 0 || (half === 0 && !(halfToEven && kept % 2n === 0n));
  return away ? kept + (units < 0n ? -1n : 1n) : kept;
}
