const NEWLINE = 0x0a;

/**
 * The lines in each chunk of a stream. A line over `maxBytes` is given as null, and never held in
 * memory whole, which `readline` would do.
 */
export async function* linesOf(
  input: AsyncIterable<Buffer>,
  maxBytes: number,
): AsyncGenerator<(Buffer | null)[]> {
  let pieces: Buffer[] = [];
  let bytes = 0;
  const append = (piece: Buffer): void => {
    bytes += piece.length;
    if (bytes <= maxBytes) pieces.push(piece);
  };
  const finish = (): Buffer | null => {
    const line = bytes > maxBytes ? null : Buffer.concat(pieces);
    [pieces, bytes] = [[], 0];
    return line;
  };
  for await (const chunk of input) {
    const lines = [];
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
      append(chunk.subarray(start, end));
      lines.push(finish());
    }
    append(chunk.subarray(start));
    yield lines;
  }
  if (bytes > 0) yield [finish()];
}
